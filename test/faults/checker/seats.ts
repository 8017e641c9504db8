import type { TimeRange } from '../history.js';
import type { IndexedHistory } from './indexed-history.js';

type SeatUsage = TimeRange & { host: string; session: string };

/** Yields each moment at which `hosts` have more than `limit` sessions, by responses or by events. */
function* findExcessUsage(indexedHistory: IndexedHistory, hosts: string[], limit: number) {
  for (const getUsages of [getUsagesFromResponses, getUsagesFromEvents]) {
    const usages = getUsages(indexedHistory).filter(
      ({ host, fromMs, toMs }) =>
        hosts.includes(host) && toMs > fromMs && !indexedHistory.overlapsDataLoss(fromMs, toMs),
    );
    let activeUsages: SeatUsage[] = [];
    for (const usage of usages.sort((a, b) => a.fromMs - b.fromMs)) {
      activeUsages = [...activeUsages.filter(({ toMs }) => toMs > usage.fromMs), usage];
      if (activeUsages.length > limit)
        yield `${hosts} held ${activeUsages.map(({ session }) => session)} at ${usage.fromMs}`;
    }
  }
}

/** A workspace never holds more seats than its `max_seats`. */
export function* checkSeatCaps(indexedHistory: IndexedHistory) {
  for (const { hosts, maxSeats } of indexedHistory.history.seatCaps)
    yield* findExcessUsage(indexedHistory, hosts, maxSeats);
}

/** Seats in use never exceed a pod's seats, and no session is returned to two clients. */
export function* checkSeatCapacity(indexedHistory: IndexedHistory) {
  for (const [host, seats] of Object.entries(indexedHistory.history.seatsByHost))
    yield* findExcessUsage(indexedHistory, [host], seats);

  const runIdsBySession = new Map<string, string>();
  for (const { id, grants } of indexedHistory.acknowledgedRuns) {
    for (const { session_id: session } of grants.map(({ body }) => body)) {
      if (runIdsBySession.has(session))
        yield `${session} was returned to ${runIdsBySession.get(session)} and ${id}`;
      runIdsBySession.set(session, id);
    }
  }
}

/** A seat is certainly in use from its response until the request that ends it, or `expires_at`. */
function getUsagesFromResponses({ acknowledgedRuns }: IndexedHistory): SeatUsage[] {
  return acknowledgedRuns.flatMap(({ grants, requests }) => {
    const endMs = requests.find(({ action }) => action === 'end')?.sentMs ?? Infinity;
    return grants.map(({ body, doneMs }) => ({
      host: body.pod_host,
      session: body.session_id,
      fromMs: doneMs,
      toMs: Math.min(endMs, body.expires_at * 1000),
    }));
  });
}

function getUsagesFromEvents(indexedHistory: IndexedHistory): SeatUsage[] {
  const startEvents = indexedHistory.events.filter(({ type }) => type === 'session.started');
  return startEvents.map(({ resourceId: session, data, atMs: fromMs }) => {
    const toMs = indexedHistory.getEvents(session, 'session.ended')[0]?.atMs ?? fromMs;
    return { host: data.pod_host, session, fromMs, toMs };
  });
}
