import type { OutboxEvent } from '../delivery/channel.js';
import { DEFAULT_EVENT_POLICY } from '../delivery/event-policy.js';
import type { DisabledReason } from './endpoint.entity.js';
import { serializeEnvelope } from './envelope.js';

export const ENDPOINT_EVENT_TYPES = [
  'endpoint.failing',
  'endpoint.recovered',
  'endpoint.disabled',
] as const;

export const ENDPOINT_EVENT_POLICIES = Object.fromEntries(
  ENDPOINT_EVENT_TYPES.map((type) => [type, DEFAULT_EVENT_POLICY]),
);

/** A change of an endpoint's health. `subject` is the endpoint's id. */
export interface EndpointEvent extends OutboxEvent {
  type: (typeof ENDPOINT_EVENT_TYPES)[number];
  data: { url: string; reason?: DisabledReason };
}

/** A pending task, so that an event is appended to the outbox if its change commits. */
export class EndpointEventTask {
  static readonly taskType = 'webhook-endpoints.event';

  constructor(
    /** Makes a repeated run of the task a no-op. */
    readonly id: string,
    readonly event: EndpointEvent,
  ) {}
}

export function isEndpointEvent(event: OutboxEvent): event is EndpointEvent {
  return event.type.startsWith('endpoint.');
}

export function serializeEndpointEvent({
  type,
  workspace,
  subject,
  data,
  atMs,
}: EndpointEvent): string {
  return serializeEnvelope(
    type,
    workspace,
    { endpoint_id: subject, url: data.url, reason: data.reason },
    atMs,
  );
}
