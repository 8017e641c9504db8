import type { RecordedRequest, ClientRun } from '../history.js';
import type { ObservedEvent, IndexedHistory } from './indexed-history.js';

/** A client counts as active while the gaps between its requests are at most this long. */
const MAX_REQUEST_GAP_MS = 1500;
const MISSED_DEADLINE_REASONS = ['lapsed', 'confirmation_timeout'];

/** No active client is dropped, whether or not its requests were served. */
export function* checkNoOutageDrops(indexedHistory: IndexedHistory) {
  const { windowS, clientRuns } = indexedHistory.history;
  const wasActiveBefore = ({ requests }: ClientRun, { atMs }: ObservedEvent) =>
    wasActiveThroughout(requests, atMs - windowS * 1000, atMs);

  for (const run of indexedHistory.intactRuns) {
    const drop = run.events.find(({ type }) => type === 'queue.dropped' || type === 'expired');
    if (!drop || (run.behavior === 'stall' && MISSED_DEADLINE_REASONS.includes(drop.data.reason)))
      continue;
    if (wasActiveBefore(run, drop))
      yield `${run.id} was dropped (${drop.data.reason}) at ${drop.atMs}`;
  }

  for (const event of indexedHistory.events.filter(({ data }) => data.reason === 'pod_lost')) {
    const podRun = clientRuns.find(({ queueKey }) => queueKey === event.data.pod_host);
    if (!podRun || wasActiveBefore(podRun, event))
      yield `${event.data.pod_host} was lost at ${event.atMs}`;
  }
}

function wasActiveThroughout(requests: RecordedRequest[], fromMs: number, toMs: number) {
  let activeUntilMs = fromMs;
  for (const { action, sentMs, doneMs, body } of requests) {
    if (sentMs > activeUntilMs + MAX_REQUEST_GAP_MS || sentMs > toMs) break;
    // After a claim or a cancel, a drop concerns a ticket that a delayed request made rejoin.
    if (body?.session_id || action === 'cancel') return false;
    activeUntilMs = Math.max(activeUntilMs, doneMs);
  }
  return activeUntilMs + MAX_REQUEST_GAP_MS >= toMs;
}
