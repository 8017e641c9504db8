const QUEUED_STATES = ['waiting', 'confirmation_required', 'confirmed'] as const;
const FINISHED_STATES = ['dequeued', 'expired', 'left', 'transferred'] as const;
export const ENTRY_STATES = [...QUEUED_STATES, ...FINISHED_STATES] as const;
export const EXPIRY_REASONS = ['ttl', 'heartbeat', 'confirmation_timeout'] as const;
export const CALL_OUTCOMES = ['served', 'no_show'] as const;
export const REMOVERS = ['customer', 'staff'] as const;
export const QUEUE_SIDES = ['front', 'back'] as const;

export type EntryState = (typeof ENTRY_STATES)[number];
export type FinishedState = (typeof FINISHED_STATES)[number];
export type ExpiryReason = (typeof EXPIRY_REASONS)[number];
export type CallOutcome = (typeof CALL_OUTCOMES)[number];
export type Remover = (typeof REMOVERS)[number];
export type QueueSide = (typeof QUEUE_SIDES)[number];

export interface EntryRef {
  queueId: string;
  entryId: string;
}

/** An entry as it is stored. */
export interface EntryRecord {
  id: string;
  number: number;
  /** Absent if it is the number alone. */
  label?: string;
  /** Absent if it is 0. */
  priority?: number;
  isInPerson?: true;
  state: EntryState;
  /** Counts changes; absent is 0. A confirmation or a heartbeat is not a change. */
  revision?: number;
  createdMs: number;
  confirmByMs?: number;
  finishedMs?: number;
  counter?: string;
  reason?: ExpiryReason;
  removedBy?: Remover;
  recalledMs?: number;
  recallCount?: number;
  outcome?: CallOutcome;
  completedMs?: number;
  /** Of a transferred entry that had been dequeued. See `getCalledMs`. */
  calledMs?: number;
  /** The target entry. `isPending` and `to` are set until the target has accepted it. */
  transfer?: EntryRef & { isPending?: true; to?: QueueSide };
  transferredFrom?: EntryRef;
}

export interface Entry extends EntryRecord {
  /** JSON text, never parsed here: a double would lose the digits of a 64-bit id. */
  metadata: string;
  position?: number;
  waitS?: number;
}

export interface QueueOverview {
  length: number;
  /** The estimated wait of an entry that joined now. */
  waitS: number;
  /** The latest dequeued or recalled entries, newest first. */
  dequeued: EntryRecord[];
  next: EntryRecord[];
  /** Each counter's current entry, newest first. */
  serving: EntryRecord[];
}

export function isFinished(state: EntryState | undefined): state is FinishedState {
  return FINISHED_STATES.includes(state as FinishedState);
}

export function getLabel({ label, number }: EntryRecord): string {
  return label ?? String(number);
}

export function getCalledMs(entry: EntryRecord): number | undefined {
  return entry.state === 'dequeued' ? entry.finishedMs : entry.calledMs;
}
