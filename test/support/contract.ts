import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { request } from 'undici';

type Schema = Record<string, unknown>;
type Content = Record<string, { schema: Schema }>;

interface Operation {
  parameters: { name: string; required?: boolean }[];
  requestBody: { content: Content };
  responses: Record<string, { description: string; headers?: object; content?: Content }>;
}

interface Document {
  paths: Record<string, Record<string, Operation>>;
  webhooks: Record<string, { post: Operation }>;
  components: object;
}

interface Message {
  headers: Record<string, unknown>;
  body: unknown;
  text: string;
}

/**
 * Validates strictly against an OpenAPI document: an undeclared field, status or error code is a
 * violation.
 */
export class Contract {
  private readonly document: Document;
  private readonly ajv = new Ajv2020({ strict: false, meta: false, validateSchema: false });
  private readonly routes: { pattern: RegExp; path: string }[];

  constructor(documentText: string) {
    this.document = JSON.parse(documentText, (key, value) => {
      if (key === '$ref') return `api${value}`;
      return value?.properties ? { additionalProperties: false, ...value } : value;
    });
    formats.default(this.ajv).addSchema({ components: this.document.components }, 'api');
    this.routes = Object.keys(this.document.paths)
      // `{` sorts last, so that a fixed segment is preferred to a parameter, as in the router.
      .sort()
      .map((path) => ({ path, pattern: new RegExp(`^${path.replace(/{\w+}/g, '[^/]+')}/?$`) }));
  }

  /** Ignores pages and unknown routes. openapi.spec.ts checks that every route is documented. */
  checkReply(method: string, url: string, reply: Message & { status: number }) {
    const operation = this.routes
      .filter(({ pattern }) => pattern.test(url.split('?')[0]!))
      .map(({ path }) => this.document.paths[path]![method.toLowerCase()])
      .find(Boolean);
    const violation = operation && this.findReplyViolation(operation, reply);
    if (!violation) return;
    const summary = `${method} ${url} returned ${reply.status} ${reply.text.slice(0, 500)}`;
    throw new Error(`${summary}\nThis violates /openapi.json: ${violation}`);
  }

  findWebhookViolation(message: Message) {
    const { event, queue_id } = message.body as { event: string; queue_id?: string };
    const operation =
      this.document.webhooks[event === 'ping' && queue_id ? 'walk_in_ping' : event]?.post;
    const headers = operation?.parameters.filter((p) => p.required).map((p) => p.name) ?? [];
    const violation = operation
      ? this.findMessageViolation(message, headers, operation.requestBody.content)
      : 'the event is not in src/bootstrap/openapi/webhook-schemas.ts';
    return violation && `The webhook ${message.text} violates /openapi.json: ${violation}`;
  }

  private findReplyViolation({ responses }: Operation, reply: Message & { status: number }) {
    const response = responses[reply.status];
    const code = (reply.body as { error?: { code?: string } } | undefined)?.error?.code;
    if (code && !response?.description.includes(`\`${code}\``)) {
      return `the route lacks @ApiErrors('${code}')`;
    }
    if (!response) return 'the status is not declared';
    return this.findMessageViolation(reply, Object.keys(response.headers ?? {}), response.content);
  }

  private findMessageViolation(
    { headers, body, text }: Message,
    required: string[],
    content?: Content,
  ) {
    const missing = required.find((name) => !(name.toLowerCase() in headers));
    if (missing) return `the header ${missing} is missing`;
    if (!content) return text === '' ? undefined : 'no body is declared';
    const type = String(headers['content-type']).split(';')[0]!;
    if (!content[type]) return `the content type ${type} is not declared`;

    const validate = this.ajv.compile(content[type].schema);
    const events = text.match(/(?<=^data: ).*/gm) ?? [];
    const values = type === 'text/event-stream' ? events.map((e) => JSON.parse(e)) : [body ?? text];
    if (values.every((value) => validate(value))) return undefined;
    return validate.errors
      ?.map((e) => `body${e.instancePath} ${e.message} ${JSON.stringify(e.params)}`)
      .join('; ');
  }
}

let contract: Contract | undefined;
let isEnabled = true;

/** Loads the document of the first server that a spec file calls. Does nothing outside Jest. */
export async function loadContract(serverUrl: string) {
  if (!isEnabled) return undefined;
  if (!contract && process.env.JEST_WORKER_ID) {
    const { statusCode, body } = await request(`${serverUrl}/openapi.json`);
    const text = await body.text();
    if (statusCode === 200) contract ??= new Contract(text);
  }
  return contract;
}

export function getLoadedContract() {
  return isEnabled ? contract : undefined;
}

/** Runs `action` against a released build, which the current build's document does not describe. */
export async function withoutContractChecks<T>(action: () => Promise<T>) {
  isEnabled = false;
  try {
    return await action();
  } finally {
    isEnabled = true;
  }
}
