import type { History } from '../history.js';
import { checkNoOutageDrops } from './drops.js';
import { checkSingleTerminalState, checkDequeueIdempotency } from './terminal-states.js';
import { checkEventCompleteness, checkDeliveryLog } from './events.js';
import { IndexedHistory } from './indexed-history.js';
import { checkQueueOrder } from './order.js';
import { checkSeatCapacity, checkSeatCaps } from './seats.js';
import { checkTransfers } from './transfers.js';
import { checkUsage } from './usage.js';

/**
 * During a fault a request may get 503 or no response (status 0). An entry may have finished (410)
 * or been lost (404).
 */
function* checkResponseStatuses(indexedHistory: IndexedHistory) {
  const dataLossRunIds = new Set(
    indexedHistory.acknowledgedRuns
      .filter(({ spansDataLoss }) => spansDataLoss)
      .map(({ id }) => id),
  );
  for (const { id, kind, requests } of indexedHistory.history.clientRuns) {
    const expectedStatuses = [
      0,
      200,
      201,
      202,
      204,
      503,
      ...(kind === 'entry' || kind === 'transfer' ? [404, 410] : []),
    ];
    // Redis may have lost the entry's `confirmation_required` state.
    if (kind === 'entry' && dataLossRunIds.has(id)) expectedStatuses.push(409);
    for (const { action, status, body } of requests) {
      if (!expectedStatuses.includes(status))
        yield `${id} ${action}: ${status} ${body.error?.code}`;
    }
  }
}

const INVARIANTS = [
  checkSeatCapacity,
  checkSeatCaps,
  checkSingleTerminalState,
  checkDequeueIdempotency,
  checkTransfers,
  checkQueueOrder,
  checkNoOutageDrops,
  checkEventCompleteness,
  checkDeliveryLog,
  checkUsage,
  checkResponseStatuses,
];

/**
 * Checks every invariant on `history`. The checker shares no code with the server, and reads no
 * store.
 */
export function checkHistory(history: History) {
  const indexedHistory = new IndexedHistory(history);
  return {
    violations: INVARIANTS.flatMap((invariant) =>
      [...invariant(indexedHistory)].map((text) => `${invariant.name}: ${text}`),
    ),
    runCount: indexedHistory.acknowledgedRuns.length,
    dataLossRunCount: indexedHistory.acknowledgedRuns.filter(({ spansDataLoss }) => spansDataLoss)
      .length,
    eventCount: indexedHistory.events.length,
  };
}
