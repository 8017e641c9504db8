import { METADATA_PLACEHOLDER, type OutboxEvent } from '../../webhooks/delivery/channel.js';
import {
  DEFAULT_EVENT_POLICY,
  type EventPolicy,
  POSITION_EVENT_POLICY,
} from '../../webhooks/delivery/event-policy.js';
import type { Entry, ExpiryReason } from '../store/entry.js';
import { serializeWithMetadata } from '../raw-json.js';
import { formatIsoSeconds } from '../time-format.js';

/** An outbox event in the format that `events.lua` writes. `subject` is the entry id. */
export type WalkInEvent = OutboxEvent & {
  queue: string;
  /** The entry's number. Present only if `include_links` was set when the event was emitted. */
  number?: number;
  /** Like `number`, if the entry has a label other than its number. */
  label?: string;
} & (
    | { type: 'position_changed' | 'joined'; data: { position: number; waitS: number } }
    | { type: 'confirmation_required'; data: { confirmByMs: number } }
    | { type: 'expired'; data: { reason: ExpiryReason } }
    | { type: 'dequeued'; data: { counter?: string; recall?: true } }
  );

export const WALK_IN_EVENT_POLICIES: Record<WalkInEvent['type'], EventPolicy> = {
  joined: DEFAULT_EVENT_POLICY,
  position_changed: POSITION_EVENT_POLICY,
  confirmation_required: { priority: 'high', canExpire: true, canCoalesce: false },
  expired: DEFAULT_EVENT_POLICY,
  dequeued: { priority: 'high', canExpire: false, canCoalesce: false },
};

function getTypeSpecificFields({ type, data }: WalkInEvent): object {
  switch (type) {
    case 'joined':
    case 'position_changed':
      return { position: data.position, estimated_wait_seconds: data.waitS };
    case 'confirmation_required':
      return { confirm_by: formatIsoSeconds(data.confirmByMs) };
    default:
      return data;
  }
}

export function serializeWalkInEvent(event: WalkInEvent, statusUrl: string | undefined): string {
  const leadingFields = {
    event: event.type,
    queue_id: event.queue,
    entry_id: event.subject,
    ...getTypeSpecificFields(event),
    number: event.number,
    label: event.label,
    status_url: statusUrl,
  };
  return serializeWithMetadata(leadingFields, METADATA_PLACEHOLDER, {
    occurred_at: formatIsoSeconds(event.atMs),
  });
}

/** Whether the event still matches the current state of the entry. */
export function isEventCurrent({ type, data }: WalkInEvent, entry: Entry, nowMs: number): boolean {
  switch (type) {
    case 'position_changed':
      return entry.position === data.position;
    case 'confirmation_required':
      // An event that is rebuilt from the log has its deadline in whole seconds.
      return (
        nowMs < (entry.confirmByMs ?? 0) &&
        formatIsoSeconds(entry.confirmByMs ?? 0) === formatIsoSeconds(data.confirmByMs)
      );
    default:
      return true;
  }
}
