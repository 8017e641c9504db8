import { hasDefiniteResponse } from '../history.js';
import {
  type IndexedHistory,
  type AcknowledgedRun,
  getIndeterminateRequests,
} from './indexed-history.js';

/** Every acknowledged ticket and entry reaches exactly one terminal state. */
export function* checkSingleTerminalState(indexedHistory: IndexedHistory) {
  for (const run of indexedHistory.intactRuns) {
    const violation =
      run.kind === 'ticket' ? findTicketViolation(run) : findEntryViolation(run, indexedHistory);
    if (violation) yield `${run.id} (${run.resourceId}) ${violation}`;
  }
}

/** One dequeue, including its retries, removes at most one entry: the one in its response. */
export function* checkDequeueIdempotency(indexedHistory: IndexedHistory) {
  const entriesByDequeue = new Map<string, Set<string>>();
  const recordDequeue = (dequeueId: string, entry: string) =>
    entriesByDequeue.set(
      dequeueId,
      (entriesByDequeue.get(dequeueId) ?? new Set<string>()).add(entry),
    );
  for (const { type, data, resourceId } of indexedHistory.events) {
    if (type === 'dequeued') recordDequeue(data.counter, resourceId);
  }

  const dequeueByEntry = new Map<string, string>();
  const intactEntryIds = new Set(indexedHistory.intactRuns.map((run) => run.resourceId));
  for (const dequeueRun of indexedHistory.history.clientRuns.filter(
    ({ kind }) => kind === 'dequeue',
  )) {
    const returnedEntryId = dequeueRun.requests.at(-1)?.body?.id;
    if (returnedEntryId) recordDequeue(dequeueRun.id, returnedEntryId);
    const entries = [...(entriesByDequeue.get(dequeueRun.id) ?? [])].filter((entry) =>
      intactEntryIds.has(entry),
    );
    const maxEntryCount =
      returnedEntryId || getIndeterminateRequests(dequeueRun, 'dequeue').length > 0 ? 1 : 0;
    if (entries.length > maxEntryCount) yield `${dequeueRun.id} dequeued ${entries}`;
    for (const entry of entries) {
      if (dequeueByEntry.has(entry))
        yield `${entry} was dequeued by ${dequeueByEntry.get(entry)} and ${dequeueRun.id}`;
      dequeueByEntry.set(entry, dequeueRun.id);
    }
  }
}

function findTicketViolation(run: AcknowledgedRun) {
  const { requests, grants } = run;
  const drops = run.events.filter(({ type }) => type === 'queue.dropped');
  const firstDropMs = drops[0]?.atMs ?? Infinity;
  const cancel = requests.find(
    (request) => request.action === 'cancel' && hasDefiniteResponse(request),
  );
  const terminalCount =
    grants.length + drops.length + Number(!!cancel && cancel.doneMs < firstDropMs);

  // A mint whose response was lost may have claimed, and a mint of an ended ticket rejoins.
  const indeterminateCount = getIndeterminateRequests(run, 'mint').length;
  const endedMs = Math.min(firstDropMs, (grants[0]?.body.expires_at ?? Infinity) * 1000);
  const rejoins = requests.filter(({ action, doneMs }) => action === 'mint' && doneMs >= endedMs);
  if (terminalCount > 1 + indeterminateCount + rejoins.length)
    return `ended ${terminalCount} times`;
  if (indeterminateCount > 0 || run.mayLackEvents) return undefined;
  if (terminalCount === 0) return 'never ended, or was lost';
  const expiredRead = requests.find(({ body }) => body?.state === 'expired');
  if (expiredRead && expiredRead.doneMs < firstDropMs)
    return 'read as expired, but had not been dropped';
}

function findEntryViolation(
  { requests, events, joinRequest }: AcknowledgedRun,
  indexedHistory: IndexedHistory,
) {
  const notFoundRequest = requests.find(({ status }) => status === 404);
  if (
    notFoundRequest &&
    !indexedHistory.overlapsDataLoss(joinRequest.sentMs, notFoundRequest.doneMs)
  )
    return 'was lost';
  const terminalEvents = events
    .map(({ type }) => type)
    .filter((type) => /^(dequeued|expired)$/.test(type));
  if (terminalEvents.length > 1) return `received the events ${terminalEvents}`;
  if (notFoundRequest) return undefined;

  const { body } = requests.at(-1)!;
  if (body.position) return 'never ended';
  if (body.state === 'left' && !requests.some(({ action }) => action === 'cancel')) {
    return 'has state left, but never cancelled';
  }
  if (terminalEvents[0] && terminalEvents[0] !== body.state)
    return `is ${body.state}, but received the events ${terminalEvents}`;
}
