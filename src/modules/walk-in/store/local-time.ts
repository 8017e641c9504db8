/** The UTC offset of `timeZone` at `atMs`. */
export function getUtcOffsetMs(timeZone: string, atMs: number): number {
  const time = Temporal.Instant.fromEpochMilliseconds(atMs).toZonedDateTimeISO(timeZone);
  return time.offsetNanoseconds / 1e6;
}

/** When the calendar day that contains `atMs` began in `timeZone`. */
export function getStartOfDayMs(timeZone: string, atMs: number): number {
  const time = Temporal.Instant.fromEpochMilliseconds(atMs).toZonedDateTimeISO(timeZone);
  return time.startOfDay().epochMilliseconds;
}

/** A UTC offset changes only at a multiple of this. */
const OFFSET_RESOLUTION_MS = 15 * 60_000;

/** Returns a function whose result has the local time in its UTC fields. It memoises offsets. */
export function createWallClock(timeZone: string): (atMs: number) => Date {
  const offsetsMs = new Map<number, number>();
  return (atMs) => {
    const interval = Math.floor(atMs / OFFSET_RESOLUTION_MS);
    const offsetMs = offsetsMs.getOrInsertComputed(interval, () => getUtcOffsetMs(timeZone, atMs));
    return new Date(atMs + offsetMs);
  };
}
