import type { IndexedHistory } from './indexed-history.js';

const MINUTE_MS = 60_000;
/** A lost session may have been counted for this long after the loss: `max_session_s`, rounded up. */
const MAX_SESSION_MS = 9000;

/**
 * In each minute, a workspace's usage has exactly the sessions of its events, and their seat time
 * within a second a session. A minute in which Redis lost acknowledged writes is exempt.
 */
export function* checkUsage(indexedHistory: IndexedHistory) {
  for (const { label, field, actual, expected } of listUsageDifferences(indexedHistory))
    yield `${label} has ${field} ${actual}, expected ${expected}`;
}

export function* listUsageDifferences(indexedHistory: IndexedHistory) {
  for (const [workspaceId, rows] of Object.entries(indexedHistory.history.usageByWorkspace)) {
    const sessions = listSessions(indexedHistory, workspaceId);
    const rowsByStartMs = new Map(rows.map((row) => [Date.parse(row.start), row]));
    const timesMs = [
      ...rowsByStartMs.keys(),
      ...sessions.flatMap(({ fromMs, toMs }) => [fromMs, toMs]),
    ];
    for (const startMs of new Set(timesMs.map((atMs) => atMs - (atMs % MINUTE_MS)))) {
      const endMs = startMs + MINUTE_MS;
      if (indexedHistory.mayHaveLostEvents(startMs - MAX_SESSION_MS, endMs)) continue;
      const { sessions_started = 0, seat_seconds = 0 } = rowsByStartMs.get(startMs) ?? {};
      const liveSessions = sessions.filter(({ fromMs, toMs }) => fromMs < endMs && toMs >= startMs);
      const expectedCount = liveSessions.filter(({ fromMs }) => fromMs >= startMs).length;
      const expectedMs = liveSessions.reduce(
        (sum, { fromMs, toMs }) => sum + Math.min(toMs, endMs) - Math.max(fromMs, startMs),
        0,
      );
      const label = `${workspaceId} at ${new Date(startMs).toISOString()}`;
      if (sessions_started !== expectedCount)
        yield {
          label,
          field: 'sessions_started',
          actual: sessions_started,
          expected: expectedCount,
        };
      if (Math.abs(seat_seconds - expectedMs / 1000) > Math.max(1, liveSessions.length))
        yield { label, field: 'seat_seconds', actual: seat_seconds, expected: expectedMs / 1000 };
    }
  }
}

function listSessions(indexedHistory: IndexedHistory, workspaceId: string) {
  return indexedHistory.events
    .filter((event) => event.type === 'session.started' && event.workspaceId === workspaceId)
    .map(({ resourceId, atMs: fromMs }) => {
      const endEvent = indexedHistory.getEvents(resourceId, 'session.ended').at(-1);
      // After an outage, the event is later than the session's expiry. `duration_s` is rounded.
      const maxEndMs = fromMs + (endEvent?.data.duration_s ?? 0) * 1000 + 500;
      return { fromMs, toMs: Math.min(endEvent?.atMs ?? fromMs, maxEndMs) };
    });
}
