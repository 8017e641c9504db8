const RECENT_WINDOW_COUNT = 3;
const LONG_RUN_WINDOW_COUNT = 24;
/** The Poisson standard deviations by which the recent rate may differ from the long-run rate. */
const MAX_DEVIATION = 2;

/**
 * The rate per ms of the `events` that `isCounted` accepts. The recent rate is the median over three
 * consecutive windows, so that one burst is not extrapolated; where it agrees with the more precise
 * long-run rate, that is returned. `events` is newest first; once it has `maxLength` items, the
 * windows shrink to fit its time span.
 */
export function estimateRatePerMs<Event extends { atMs: number; weight: number }>(
  events: Event[],
  { nowMs, lengthMs, maxLength }: { nowMs: number; lengthMs: number; maxLength: number },
  isCounted: (event: Event) => boolean,
): number {
  const spanMs = nowMs - (events.at(-1)?.atMs ?? nowMs);
  const maxWindowMs = events.length < maxLength ? Infinity : spanMs / RECENT_WINDOW_COUNT;
  const windowMs = Math.max(1, Math.min(lengthMs, maxWindowMs));
  const recentCounts = new Float64Array(RECENT_WINDOW_COUNT);
  let totalCount = 0;
  for (const event of events) {
    const index = Math.floor(Math.max(0, nowMs - event.atMs) / windowMs);
    if (index >= LONG_RUN_WINDOW_COUNT) break;
    if (!isCounted(event)) continue;
    totalCount += event.weight;
    if (index < RECENT_WINDOW_COUNT)
      recentCounts[index] = (recentCounts[index] ?? 0) + event.weight;
  }
  const [, recentCount = 0] = recentCounts.sort();
  const windowCount = Math.min(LONG_RUN_WINDOW_COUNT, spanMs / windowMs);
  const longRunCount = totalCount / windowCount;
  const isSteady =
    windowCount > RECENT_WINDOW_COUNT &&
    Math.abs(recentCount - longRunCount) <= MAX_DEVIATION * Math.sqrt(longRunCount);
  return (isSteady ? longRunCount : recentCount) / windowMs;
}
