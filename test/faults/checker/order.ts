import {
  type IndexedHistory,
  type AcknowledgedRun,
  getIndeterminateRequests,
} from './indexed-history.js';

/**
 * No client is served while one that joined earlier, with at least the same priority, still waits.
 */
export function* checkQueueOrder(indexedHistory: IndexedHistory) {
  const { intactRuns } = indexedHistory;
  const dequeuedMsByEntry = new Map<string, number>();
  for (const { kind, requests } of indexedHistory.history.clientRuns) {
    const lastRequest = requests.at(-1);
    if (kind === 'dequeue' && lastRequest?.body?.id)
      dequeuedMsByEntry.set(lastRequest.body.id, lastRequest.doneMs);
  }
  const getServedMs = ({ resourceId, requests }: AcknowledgedRun) =>
    requests.find(({ body }) => body?.session_id || body?.state === 'claimable')?.doneMs ??
    dequeuedMsByEntry.get(resourceId!) ??
    Infinity;

  // `intactRuns` is sorted by start time.
  for (const [index, earlier] of intactRuns.entries()) {
    const waitingMs = getLastObservedWaitingMs(earlier);
    for (
      let laterIndex = index + 1;
      intactRuns[laterIndex]?.requests[0].sentMs < waitingMs;
      laterIndex++
    ) {
      const later = intactRuns[laterIndex];
      const isBehind =
        later.queueKey === earlier.queueKey &&
        later.priority <= earlier.priority &&
        later.requests[0].sentMs > earlier.joinRequest.doneMs;
      if (isBehind && getServedMs(later) < waitingMs) yield `${later.id} overtook ${earlier.id}`;
    }
  }
}

/**
 * When the client was last known to be waiting. A ticket may be overtaken once it has been reserved
 * a seat or dropped.
 */
function getLastObservedWaitingMs(run: AcknowledgedRun) {
  const { kind, requests, events } = run;
  if (kind === 'entry') return requests.findLast(({ body }) => body?.position)?.sentMs ?? 0;
  const stoppedWaitingMs = Math.min(
    events.find(({ type }) => type !== 'queue.position')?.atMs ?? Infinity,
    requests.find(({ body }) => body?.session_id || body?.state === 'claimable')?.doneMs ??
      Infinity,
    // An indeterminate mint may have claimed, and its event may have been lost.
    run.mayLackEvents ? (getIndeterminateRequests(run, 'mint')[0]?.sentMs ?? Infinity) : Infinity,
  );
  const waitingReads = requests.filter(
    ({ body, doneMs }) => body?.state === 'waiting' && doneMs < stoppedWaitingMs,
  );
  return waitingReads.at(-1)?.sentMs ?? 0;
}
