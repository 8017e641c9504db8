import { ApiError, type ErrorCode } from '../../../common/errors/api-error.js';
import { type Entry, getLabel } from '../store/entry.js';
import type { QueueConfig } from '../store/queue-config.js';
import type { ScriptResult } from '../store/walk-in-scripts.js';

/** A 409 `conflict`. The controller's `EntryConflictFilter` adds `details.current`. */
export class EntryConflictError extends ApiError {
  constructor(
    readonly queueId: string,
    readonly entry: Entry,
    cause: string,
  ) {
    super('conflict', `${cause}: entry ${getLabel(entry)} ${describeState(entry)}.`);
  }
}

function describeState(entry: Entry): string {
  switch (entry.state) {
    case 'dequeued':
      return `was called${entry.counter ? ` to ${entry.counter}` : ''}${entry.outcome ? ` and completed as ${entry.outcome}` : ''}`;
    case 'expired':
      return `has expired (${entry.reason})`;
    case 'left':
      return entry.removedBy === 'staff' ? 'was removed by staff' : 'has left';
    case 'transferred':
      return `was transferred to queue ${entry.transfer?.queueId}`;
    default:
      return `is queued at position ${entry.position}`;
  }
}

const ERRORS = {
  no_queue: ['not_found', 'No such queue.'],
  no_entry: ['not_found', 'No such entry.'],
  gone: ['gone', 'This entry is no longer queued.'],
  not_confirmable: ['not_confirmable', 'This entry has no pending confirmation request.'],
  queue_closed: ['queue_closed', 'This queue is closed to new entries.'],
  storage_full: [
    'quota_exceeded',
    "The size of the workspace's entries, finished ones included, has reached WALK_IN_MAX_MIB.",
  ],
} satisfies Record<string, [ErrorCode, string]>;

/** Returns the result's entry, or throws the `ApiError` for the script's error outcome. */
export function unwrapResult<T>(result: ScriptResult<T>, { id, settings }: QueueConfig): T {
  switch (result.outcome) {
    case 'done':
    case 'repeated':
      return result.entry;
    case 'conflict':
      throw new EntryConflictError(id, result.entry, 'If-Match does not name the current version');
    case 'invalid_state':
      throw new EntryConflictError(
        id,
        result.entry,
        "The entry's state does not allow this action",
      );
    case 'queue_full':
      throw new ApiError(
        'queue_full',
        `The queue's length has reached max_entries (${settings.max_entries}).`,
      );
    default:
      throw new ApiError(...(ERRORS[result.outcome] as [ErrorCode, string]));
  }
}
