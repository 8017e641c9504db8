import type { ParameterObject, PathItemObject, SchemaObject } from '@nestjs/swagger';
import type {
  DropReason,
  EndReason,
  SeatEvent,
} from '../../modules/seat-queue/events/seat-event.js';
import type { EndpointEvent } from '../../modules/webhooks/endpoints/endpoint-event.js';
import { DISABLED_REASONS } from '../../modules/webhooks/endpoints/endpoint.entity.js';
import type { WalkInEvent } from '../../modules/walk-in/events/walk-in-event.js';
import { EXPIRY_REASONS } from '../../modules/walk-in/store/entry.js';
import { METADATA_SCHEMA } from '../../common/raw-json.js';

type Fields = Record<string, object>;
type EventDescription = [summary: string, fields: Fields, optional?: Fields];

const STRING_SCHEMA = { type: 'string' };
const DATE_TIME_SCHEMA = { type: 'string', format: 'date-time' };
const createIntegerSchema = (description: string): object => ({ type: 'integer', description });
const createEnumSchema = <T extends string>(...choices: T[]): object => ({
  type: 'string',
  enum: choices,
});
const ticket = { type: 'string', format: 'uuid' };
const position = createIntegerSchema('From 1.');
const endpoint = { endpoint_id: STRING_SCHEMA, url: STRING_SCHEMA };
const session = {
  session_id: STRING_SCHEMA,
  pod_host: STRING_SCHEMA,
  persona: { type: ['string', 'null'] },
};
const user = { subject: STRING_SCHEMA, metadata: METADATA_SCHEMA };

/** `ticket`, `wait_s` and `duration_s` are optional: a replayed session event of 0.1.0 lacks them. */
const SEAT_EVENTS: Record<SeatEvent['type'] | EndpointEvent['type'] | 'ping', EventDescription> = {
  'queue.claimable': [
    'A seat is reserved for the ticket: mint again to claim it',
    {
      ticket,
      position,
      claim_deadline: createIntegerSchema('Epoch seconds.'),
      pod_host: STRING_SCHEMA,
    },
  ],
  'queue.position': [
    'The ticket has moved',
    { ticket, position, eta_seconds: { type: ['integer', 'null'] } },
  ],
  'queue.dropped': [
    'The ticket has left the queue with no seat',
    { ticket, reason: createEnumSchema<DropReason>('lapsed', 'idle', 'drained') },
  ],
  'session.started': [
    'A seat was taken (endpoints only)',
    session,
    {
      ...user,
      ticket: { type: ['string', 'null'], format: 'uuid', description: 'Null if it never waited.' },
      wait_s: createIntegerSchema('From the join to the claim.'),
    },
  ],
  'session.ended': [
    'A seat was freed (endpoints only)',
    {
      ...session,
      reason: createEnumSchema<EndReason>('released', 'max_duration', 'idle', 'pod_lost'),
    },
    { ...user, duration_s: createIntegerSchema('From the start to the end of the session.') },
  ],
  'endpoint.failing': [
    'Another endpoint has had no success for 10 minutes (endpoints only)',
    endpoint,
    {},
  ],
  'endpoint.recovered': ['A failing endpoint has had a success (endpoints only)', endpoint, {}],
  'endpoint.disabled': [
    'Another endpoint was disabled (endpoints only)',
    { ...endpoint, reason: createEnumSchema(...DISABLED_REASONS) },
    {},
  ],
  ping: ['A test event, sent on request (endpoints only)', { endpoint_id: STRING_SCHEMA }, {}],
};

const WALK_IN_EVENTS: Record<WalkInEvent['type'], EventDescription> = {
  joined: [
    'An entry has joined or was transferred in (only if `on_events` names it)',
    { position, estimated_wait_seconds: { type: 'integer' } },
  ],
  position_changed: [
    'The entry has moved forward',
    { position, estimated_wait_seconds: { type: 'integer' } },
  ],
  confirmation_required: ['The entry is first, and must confirm', { confirm_by: DATE_TIME_SCHEMA }],
  expired: ['The entry has timed out', { reason: createEnumSchema(...EXPIRY_REASONS) }],
  dequeued: [
    'Staff have called the entry',
    {},
    { counter: STRING_SCHEMA, recall: { type: 'boolean' } },
  ],
};

const BODY_SIGNATURE = '`sha256=` and the hex HMAC-SHA256 of the body, if there is a secret.';
const DELIVERY_ID = 'The same on every attempt.';

const SEAT_HEADERS = [
  createHeader('webhook-id', DELIVERY_ID, true),
  createHeader('x-signature-256', BODY_SIGNATURE),
  createHeader('webhook-timestamp', 'Standard Webhooks; endpoints only.'),
  createHeader('webhook-signature', 'Standard Webhooks; endpoints only.'),
];
const WALK_IN_HEADERS = [
  createHeader('X-Linie-Delivery-Id', DELIVERY_ID, true),
  createHeader('X-Linie-Signature', BODY_SIGNATURE),
  createHeader('X-Anteroom-Timestamp', 'The time of this attempt, in epoch seconds.'),
  createHeader(
    'X-Anteroom-Signature',
    'As `X-Linie-Signature`, of `<X-Anteroom-Timestamp>.<raw body>`.',
  ),
];

/** The document's `webhooks`: the requests that Anteroom sends, by event type. */
export const WEBHOOKS: Record<string, PathItemObject> = Object.fromEntries([
  ...Object.entries(SEAT_EVENTS).map(([name, [summary, data, optional = user]]) => {
    const payload = createObjectSchema({
      event: createEnumSchema(name),
      workspace_id: STRING_SCHEMA,
      data: createObjectSchema(data, optional),
      timestamp: createIntegerSchema('Epoch milliseconds.'),
    });
    return createWebhook(name, summary, SEAT_HEADERS, payload);
  }),
  ...Object.entries(WALK_IN_EVENTS).map(([name, [summary, fields, optional]]) => {
    const payload = createObjectSchema(
      {
        event: createEnumSchema(name),
        queue_id: STRING_SCHEMA,
        entry_id: STRING_SCHEMA,
        ...fields,
        metadata: METADATA_SCHEMA,
        occurred_at: DATE_TIME_SCHEMA,
      },
      {
        ...optional,
        number: createIntegerSchema('With `include_links`, as is `status_url`.'),
        label: STRING_SCHEMA,
        status_url: STRING_SCHEMA,
      },
    );
    return createWebhook(name, summary, WALK_IN_HEADERS, payload);
  }),
  createWebhook(
    'walk_in_ping',
    "A test event, sent to a walk-in queue's webhook on request",
    WALK_IN_HEADERS,
    createObjectSchema({
      event: createEnumSchema('ping'),
      queue_id: STRING_SCHEMA,
      occurred_at: DATE_TIME_SCHEMA,
    }),
  ),
]);

function createObjectSchema(required: Fields, optional?: Fields): SchemaObject {
  const properties = { ...required, ...optional };
  return { type: 'object', properties, required: Object.keys(required) };
}

function createHeader(name: string, description: string, required = false): ParameterObject {
  return { name, in: 'header', description, required, schema: STRING_SCHEMA };
}

function createWebhook(
  name: string,
  summary: string,
  parameters: ParameterObject[],
  schema: SchemaObject,
): [string, PathItemObject] {
  const requestBody = { required: true, content: { 'application/json': { schema } } };
  const responses = { '2XX': { description: 'Within 5 s. Anything else is a failed attempt.' } };
  return [name, { post: { summary, security: [], parameters, requestBody, responses } }];
}
