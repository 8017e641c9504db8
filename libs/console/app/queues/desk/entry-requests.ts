import type { ActionRequest } from '../../api.js';
import { QUEUES_PATH } from '../../paths.js';
import type { Entry } from './desk-data.js';

export const EXPIRY_LABELS: Record<string, string> = {
  ttl: 'waited past the longest stay',
  heartbeat: 'their page was closed or asleep',
  confirmation_timeout: 'did not confirm in time',
};

export const OUTCOME_LABELS: Record<string, string> = { served: 'Served', no_show: 'No-show' };

/** What became of an entry since the desk showed it. */
function describeEntryChange(entry: Entry): string {
  const { label, counter, outcome, position } = entry;
  switch (entry.state) {
    case 'dequeued':
      if (outcome) return `Number ${label} was marked “${OUTCOME_LABELS[outcome]}” meanwhile.`;
      return `Number ${label} was called${counter ? ` to "${counter}"` : ''} meanwhile.`;
    case 'expired':
      return `Number ${label} has expired: ${EXPIRY_LABELS[entry.reason ?? '']}.`;
    case 'left':
      return `Number ${label} ${entry.removed_by === 'staff' ? 'was removed' : 'left the line'} meanwhile.`;
    case 'transferred':
      return `Number ${label} was transferred meanwhile.`;
    default:
      return `Number ${label} was changed meanwhile, and is in line at place ${position}.`;
  }
}

export function getEntryPath({ queue_id: queueId, id }: Entry): string {
  return `${QUEUES_PATH}/${queueId}/entries/${id}`;
}

/** The fields of a request that is refused if `entry` has changed since the desk showed it. */
export function createPrecondition(
  entry: Entry,
): Pick<ActionRequest, 'basedOn' | 'describeConflict'> {
  return { basedOn: entry, describeConflict: describeEntryChange };
}

export function createEntryRequest(
  entry: Entry,
  action: 'recall' | 'complete' | 'transfer' | 'requeue' | 'confirm',
  body?: object,
): ActionRequest {
  return {
    method: 'POST',
    path: `${getEntryPath(entry)}/${action}`,
    body,
    ...createPrecondition(entry),
  };
}

/** This desk's counter, and the entry that it is serving. */
export interface Counter {
  name: string;
  current?: Entry;
}

/** Calls `entry`, or else the first in the queue. The counter's current call ends as served. */
export function createCallRequest(
  { name, current }: Counter,
  queueId: string,
  entry?: Entry,
): ActionRequest {
  // The API completes the previous call only within one queue.
  const isInOtherQueue = current && current.queue_id !== queueId;
  return {
    method: 'POST',
    path: `${QUEUES_PATH}/${queueId}/dequeue`,
    body: { entry_id: entry?.id, counter: name },
    ...(entry && createPrecondition(entry)),
    precededBy: isInOtherQueue
      ? createEntryRequest(current, 'complete', { outcome: 'served' })
      : undefined,
  };
}
