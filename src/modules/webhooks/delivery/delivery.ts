import { EMPTY_METADATA, METADATA_PLACEHOLDER, type OutboxEvent } from './channel.js';
import type { AttemptResponseDto, DeliveryStatus } from './dto/delivery.dto.js';

/** At this backlog, a destination receives only the newest `canCoalesce` event of each subject. */
export const COALESCE_BACKLOG_SIZE = 10_000;
/** Above this backlog, a destination's oldest deliveries fail. */
export const MAX_BACKLOG_SIZE = 100_000;

/**
 * One event for one destination. It is stored in retry jobs, so its field names must not change,
 * and it holds no plaintext secret and no metadata.
 */
export interface Delivery {
  id: string;
  workspaceId: string;
  destinationId: string;
  type: string;
  subject: string;
  attemptsMade: number;
  /** Absent when the delivery is replayed or restored from the log. */
  event?: OutboxEvent;
  /** Set by `recover`, which skips a stale event. A replay of one delivery sends it regardless. */
  isRecovered?: boolean;
  /** The body of a test ping, which has no event and no retry. */
  pingBody?: string;
}

export interface DeliveryContent {
  body: string;
  metadata: string | null;
}

export interface DeliveryOutcome {
  /**
   * `discarded`: the destination or the log row was deleted. `released`: this node gives the
   * delivery up unfinished, to be attempted later by any node.
   */
  status: DeliveryStatus | 'discarded' | 'released';
  attempt?: AttemptResponseDto;
  content?: DeliveryContent;
  /** Set when the status is `pending`. */
  retryInMs?: number;
}

const DELIVERY_ID_PREFIX = 'dl_';
const TIME_DIGITS = 9;

const toBase36 = (value: number, digits: number): string =>
  value.toString(36).padStart(digits, '0');

/** Returns a lower bound of the ids created at or after `timeMs`. Ids sort by creation time. */
export function getMinIdAt(timeMs: number): string {
  return DELIVERY_ID_PREFIX + toBase36(Math.max(0, timeMs), TIME_DIGITS);
}

export function parseCreatedMs(id: string): number {
  return parseInt(id.slice(DELIVERY_ID_PREFIX.length, DELIVERY_ID_PREFIX.length + TIME_DIGITS), 36);
}

/** Returns the id prefix of an outbox entry's deliveries, which is the same on every node. */
export function buildIdPrefix(shardIndex: number, entryId: string): string {
  const [timeMs = 0, sequence = 0] = entryId.split('-').map(Number);
  return getMinIdAt(timeMs) + toBase36(sequence, 3) + toBase36(shardIndex, 1);
}

export function buildDeliveryId(
  idPrefix: string,
  eventIndex: number,
  destinationId: string,
): string {
  return idPrefix + toBase36(eventIndex, 2) + destinationId.slice(-8);
}

/** Returns the body that is sent, with the metadata in place of its placeholder. */
export function renderBody({ body, metadata }: DeliveryContent): string {
  return body.replace(METADATA_PLACEHOLDER, () => metadata ?? EMPTY_METADATA);
}
