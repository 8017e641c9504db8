import type { IndexedHistory } from './indexed-history.js';

/**
 * After its transfers, a client is queued in the last target, and nowhere else: once it has removed
 * that entry, it has none left.
 */
export function* checkTransfers(indexedHistory: IndexedHistory) {
  const { clientRuns, remainingTransferEntries } = indexedHistory.history;
  for (const { id, kind, requests } of clientRuns) {
    if (kind !== 'transfer') continue;
    const remaining = remainingTransferEntries.filter(({ clientRun }) => clientRun === id);
    if (indexedHistory.overlapsDataLoss(requests[0].sentMs, requests.at(-1)!.doneMs)) continue;

    const lastRead = requests.findLast(({ action }) => action === 'read')?.body;
    if (lastRead?.state !== 'waiting' || lastRead.metadata.clientRun !== id) yield `${id} was lost`;
    if (remaining.length > 0) yield `${id} was doubled as ${remaining.map((entry) => entry.id)}`;
  }
}
