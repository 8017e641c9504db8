// The scripts through which modules/usage copies meters and finished visits from Redis to SQL.
import { createCommandLoader, type LuaList } from '../../../infrastructure/redis/script.js';

/** The changes in one minute. An absent field is 0. A minute may have several buckets. */
export interface UsageBucket {
  /** Minutes since the epoch. */
  minute: number;
  /** Set on a merged bucket, which has the changes of this many minutes from `minute`. */
  minuteCount?: number;
  joined?: number;
  cancelled?: number;
  dropped?: number;
  /** The count of started sessions, by their wait in seconds. */
  waits?: Record<string, number>;
  seatDelta?: number;
  /** The sum of each seat change times the time from it to the end of the bucket's last minute. */
  seatMsDelta?: number;
  waitingDelta?: number;
  peakSeats?: number;
  peakWaiting?: number;
}

export interface MeterReading {
  /** `<fleet id> <owner id>`. The owner is a workspace, or the fleet for its total. */
  id: string;
  /** The counts at the start of `fromMinute`. */
  cursor: { seats: number; waiting: number };
  /** The minutes from `fromMinute` and before `toMinute` are final. */
  fromMinute: number;
  toMinute: number;
  buckets: LuaList<UsageBucket>;
  /** Set if `toMinute` is the current one: the time up to its end that must not be counted yet. */
  unsettledMs?: number;
  /** Whether final minutes remain after these. */
  hasMore: boolean;
}

/** A finished wait or session. An array, because a drain encodes a million. */
export type LoggedVisit = [
  fleetId: string,
  outcome: string,
  endedMs: number,
  joinedMs: number,
  ticketKey: string | false,
  sessionId: string | false,
  seatedMs: number | false,
  subject: string | false,
  persona: string | false,
];

export interface VisitBatch {
  workspace: string;
  /** Each entry's stream id, and its `LoggedVisit` as JSON text. */
  entries: LuaList<[id: string, row: string]>;
}

const loadCommand = createCommandLoader(import.meta.url);

export const readUsage = loadCommand<object, { readings: LuaList<MeterReading>; hasMore: boolean }>(
  'read-usage',
);
export const ackUsage = loadCommand<
  { acks: Pick<MeterReading, 'id' | 'toMinute' | 'hasMore'>[] },
  true
>('ack-usage');
export const readVisits = loadCommand<
  { workspace?: string },
  { redisMs: number; batches: LuaList<VisitBatch>; hasMore: boolean }
>('read-visits');
export const ackVisits = loadCommand<{ acks: { workspace: string; ids: string[] }[] }, true>(
  'ack-visits',
);
export const listVisitStreams = loadCommand<object, LuaList<string>>('list-visit-streams');
