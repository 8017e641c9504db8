import { STATUS_CODES } from 'node:http';
import type { INestApplication } from '@nestjs/common';
import {
  DocumentBuilder,
  type OpenAPIObject,
  type ReferenceObject,
  type RequestBodyObject,
  type SchemaObject,
  SwaggerModule,
} from '@nestjs/swagger';
import { Config } from '../../infrastructure/config/config.js';
import { getVersion } from '../../version.js';
import { buildErrorResponses, ErrorResponseDto } from './error-responses.js';
import type { Operation } from './operation.js';
import { REQUEST_EXAMPLES } from './request-examples.js';
import { WEBHOOKS } from './webhook-schemas.js';

const DESCRIPTION = `
Anteroom puts people in line for something scarce, and tells them when it is their turn. In the
**seat queue**, software waits for one of a fleet's seats. In a **walk-in queue**, people wait for
staff to call them.

Bodies are JSON, of at most 64 KiB. Times are ISO-8601 unless a field says otherwise. Another
workspace's resource is reported as not found. In an example, replace a value in angle brackets with
an id of your own.`;

const CREDENTIALS_DESCRIPTION = `
A key (\`sk_\`, \`pk_\`, \`dk_\`, \`st_\`, \`fk_\`, \`ok_\`), a browser session's token or a trusted issuer's
id_token. \`sessions:write\` includes \`session:connect\`, and \`queues:manage\` includes
\`queues:call\`. The scope \`operator\` is held by \`ADMIN_KEY\` and operator keys, \`fleet\` by a
fleet's key, and \`session:own\` by a session's own token.`;

/** In reading order. */
const TAGS = {
  'Seat queue': 'Request a seat, and read or cancel the ticket that waits for it.',
  Sessions: 'Read, heartbeat, extend and end sessions.',
  Lookups: 'Find, promote and remove live tickets and sessions.',
  'History and usage': 'Finished waits and sessions, and usage totals by interval.',
  Gate: 'Guard an existing website with a waiting page.',
  'Walk-in queues': 'Walk-in queues, their settings and their webhook logs.',
  'Walk-in entries': 'Join a queue, and dequeue the next entry.',
  'Walk-in public pages': 'What a customer and a wall screen can do with no key.',
  'Webhook endpoints': "Where a workspace's seat-queue events are sent.",
  Credentials: 'Tokens for browsers, and the keys that pods check tokens against.',
  Keys: 'Create and revoke keys.',
  'Audit log': 'Who changed what, and when.',
  Fleets: 'The seats that workspaces share.',
  Pods: 'The machines that hold the seats.',
  Accounts: 'The owners of workspaces.',
  Workspaces: 'Tenants, and their limits.',
  Issuers: 'Identity providers whose id_tokens may mint.',
  Monitoring: 'Health and metrics.',
};

export function buildDocument(app: INestApplication): OpenAPIObject {
  const { publicUrl } = app.get(Config);
  const builder = new DocumentBuilder()
    .setOpenAPIVersion('3.1.0')
    .setTitle('Anteroom')
    .setVersion(getVersion())
    .setDescription(DESCRIPTION.trim())
    // A relative URL comes first, so that `/docs` calls the origin that it was opened at.
    .addServer(new URL(publicUrl).pathname)
    .addServer(publicUrl)
    .addBearerAuth({
      type: 'http',
      bearerFormat: undefined,
      description: CREDENTIALS_DESCRIPTION.trim(),
    });
  for (const [name, description] of Object.entries(TAGS)) builder.addTag(name, description);

  const document = SwaggerModule.createDocument(app, builder.build(), {
    extraModels: [ErrorResponseDto],
    autoTagControllers: false,
  });
  for (const operations of Object.values(document.paths)) {
    for (const [method, operation] of Object.entries(operations)) {
      Object.assign(operations, {
        [method]: decorateOperation(method, operation as Operation, document),
      });
    }
  }
  return { ...document, webhooks: WEBHOOKS };
}

/** Adds what derives from the route's decorators: required scopes, errors and an example. */
function decorateOperation(
  method: string,
  operation: Operation,
  document: OpenAPIObject,
): Operation {
  const {
    'x-scopes': scopes,
    'x-error-codes': _codes,
    'x-never-not-found': _flag,
    'x-idempotent': _isIdempotent,
    ...rest
  } = operation;
  for (const [status, response = {}] of Object.entries(operation.responses)) {
    (response as { description?: string }).description ||= STATUS_CODES[status];
  }
  const body = operation.requestBody as RequestBodyObject | undefined;
  const json = body?.content['application/json'];
  if (json) json.example = REQUEST_EXAMPLES[operation.operationId ?? ''] ?? {};
  const scopeNote = scopes && `Requires the scope \`${scopes.join('` or `')}\`.`;
  return {
    ...rest,
    requestBody: body && { ...body, required: hasRequiredField(body, document) },
    description: [operation.description, scopeNote].filter(Boolean).join('\n\n') || undefined,
    security: scopes?.map((scope) => ({ bearer: [scope] })) ?? operation.security ?? [],
    responses: { ...operation.responses, ...buildErrorResponses(method, operation) },
  };
}

/** An empty body counts as `{}`, so one with no required field may be left out. */
function hasRequiredField({ content }: RequestBodyObject, { components }: OpenAPIObject): boolean {
  const { $ref } = content['application/json']?.schema as ReferenceObject;
  const schema = components?.schemas?.[$ref.slice($ref.lastIndexOf('/') + 1)] as SchemaObject;
  return Boolean(schema.required?.length);
}
