import {
  createCommandLoader,
  type LuaList,
  withOomRejection,
} from '../../../infrastructure/redis/script.js';
import type { QueueConfig } from './queue-config.js';
import type {
  CallOutcome,
  Entry,
  EntryRecord,
  EntryRef,
  FinishedState,
  QueueSide,
  Remover,
} from './entry.js';

export type ScriptErrorCode =
  | 'no_queue'
  | 'no_entry'
  | 'gone'
  | 'not_confirmable'
  | 'queue_closed'
  | 'queue_full'
  | 'storage_full';

/** `repeated` means that an entry with the join's `entryId` already exists. */
export type ScriptResult<T = Entry> = {
  /** The workspace's bytes on the shard, if the script changed them. */
  shardByteCount?: number;
} & (
  | { outcome: 'done' | 'repeated'; entry: T }
  | { outcome: 'conflict' | 'invalid_state'; entry: Entry }
  | { outcome: ScriptErrorCode; entry?: Entry }
);

/** What decides whether a queue takes a new entry. See `arrival.lua`. */
export interface Arrival {
  metadata: string;
  isWithinHours: boolean;
  maxShardBytes: number;
  utcOffsetMs: number;
}

/** The input common to all scripts that act on one queue. */
export interface QueueInput {
  queueId: string;
  settings: object;
}

export interface IdempotencyRecord {
  id: string;
  /** How long a repeat of `id` returns the original entry. */
  ttlMs: number;
  /** If set, the workspace's oldest such records on the shard are deleted beyond this count. */
  maxCount?: number;
}

export function toQueueInput({ id, workspaceId, revisedMs, settings }: QueueConfig): QueueInput {
  return {
    queueId: id,
    settings: {
      revisedMs,
      workspace: workspaceId,
      events: Object.fromEntries(settings.on_events.map((type) => [type, true])),
      hasWebhook: settings.webhook_url !== null,
      open: settings.open,
      includeLinks: settings.include_links,
      numberPrefix: settings.number_prefix || undefined,
      maxEntries: settings.max_entries,
      ttlS: settings.entry_ttl,
      typicalServiceS: settings.typical_service_s,
      heartbeatS: settings.heartbeat_timeout ?? undefined,
      confirmationS: settings.confirmation_window ?? undefined,
      positionsWithin: settings.position_events_within ?? undefined,
    },
  };
}

const loadCommand = createCommandLoader(import.meta.url);

export type GuardedInput = QueueInput & {
  idempotency?: IdempotencyRecord;
  expectedVersions?: readonly string[];
};
type EntryInput = GuardedInput & { entryId: string };
type NewEntry = Pick<EntryRecord, 'priority' | 'isInPerson'>;
export type JoinInput = EntryInput & NewEntry & { arrival: Arrival };
export type DequeueInput = GuardedInput & { entryId?: string; counter?: string };
export type DequeueResult = ScriptResult<Entry | undefined> | { outcome: 'retry' };

export const scripts = {
  join: withOomRejection(loadCommand<JoinInput[], ScriptResult[]>('join')),
  dequeue: loadCommand<DequeueInput[], DequeueResult[]>('dequeue'),
  requeue: loadCommand<EntryInput & { to: QueueSide; utcOffsetMs: number }, ScriptResult>(
    'requeue',
  ),
  recall: loadCommand<EntryInput, ScriptResult>('recall'),
  complete: loadCommand<EntryInput & { outcome: CallOutcome }, ScriptResult>('complete'),
  heartbeat: loadCommand<EntryInput, ScriptResult>('heartbeat'),
  confirm: loadCommand<EntryInput, ScriptResult>('confirm'),
  leave: loadCommand<EntryInput & { removedBy: Remover; erase?: boolean }, ScriptResult>('leave'),
  beginTransfer: loadCommand<
    EntryInput & { transfer: EntryRef & { to: QueueSide }; rejection?: ScriptErrorCode },
    ScriptResult
  >('begin-transfer'),
  acceptTransfer: loadCommand<
    QueueInput & { entry: Partial<EntryRecord>; to: QueueSide; arrival: Arrival },
    ScriptResult
  >('accept-transfer'),
  endTransfer: loadCommand<
    EntryInput & {
      targetEntryId: string;
      isAccepted: boolean;
      targetTtlS: number;
      utcOffsetMs: number;
    },
    ScriptResult
  >('end-transfer'),
  claimDueTransfers: loadCommand<
    object,
    { transfers: LuaList<EntryRef & { workspaceId: string }>; nextDueMs: number | false }
  >('claim-due-transfers'),
  claimDueReports: loadCommand<
    object,
    { queues: LuaList<{ id: string; workspaceId: string }>; nextDueMs: number | false }
  >('claim-due-reports'),
  scanUnreported: loadCommand<
    { queueId: string; cursor?: string; written: Pick<EntryRecord, 'id' | 'revision'>[] },
    { cursor: string; entries: LuaList<EntryRecord> }
  >('scan-unreported'),
  applySettings: loadCommand<QueueInput, unknown>('apply-settings'),
  getEntry: loadCommand<EntryInput, Entry | false>('get-entry'),
  listEntries: loadCommand<
    QueueInput & { list: 'queued' | FinishedState; count: number; after?: string },
    LuaList<Omit<Entry, 'metadata'> & { cursor: string }>
  >('list-entries'),
  getOverview: loadCommand<
    QueueInput & { count: number },
    { length: number; waitS: number } & Record<
      'dequeued' | 'next' | 'serving',
      LuaList<EntryRecord>
    >
  >('get-overview'),
  deleteQueues: loadCommand<{ workspace: string; queueId?: string }, LuaList<string>>(
    'delete-queues',
  ),
  processTimeouts: loadCommand<object, number | false>('process-timeouts'),
  emitPositionChanges: loadCommand<object, number | false>('emit-position-changes'),
};
