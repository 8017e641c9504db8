import { getUtcOffsetMs } from './local-time.js';

export const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;

export type Weekday = (typeof WEEKDAYS)[number];
/** Ranges of `HH:MM` wall-clock times. A range includes its start and excludes its end. */
export type OpeningHours = Partial<Record<Weekday, [start: string, end: string][]>>;

interface Schedule {
  opening_hours: OpeningHours | null;
  timezone: string;
}

/** A daylight-saving change can skip a week's only range, so the search covers two weeks. */
const SEARCH_DAY_COUNT = 15;

/** Compares the wall clock, so a time that a daylight-saving change repeats is open both times. */
export function isWithinHours({ opening_hours, timezone }: Schedule, atMs: number): boolean {
  if (!opening_hours) return true;
  const wallClock = new Date(atMs + getUtcOffsetMs(timezone, atMs));
  const time = wallClock.toISOString().slice(11, 16);
  const ranges = opening_hours[WEEKDAYS.at(wallClock.getUTCDay() - 1) as Weekday] ?? [];
  return ranges.some(([start, end]) => start <= time && time < end);
}

/** The first instant after `afterMs` that is within the hours, or null if there is none. */
export function findNextOpeningMs(schedule: Schedule, afterMs: number): number | null {
  const { opening_hours, timezone } = schedule;
  const now = Temporal.Instant.fromEpochMilliseconds(afterMs).toZonedDateTimeISO(timezone);
  for (let days = 0; days < SEARCH_DAY_COUNT; days++) {
    const date = now.toPlainDate().add({ days });
    const ranges = opening_hours?.[WEEKDAYS[date.dayOfWeek - 1] as Weekday] ?? [];
    const candidatesMs = ranges.flatMap(([start]) => {
      const wallClock = date.toPlainDateTime(start);
      const earlier = wallClock.toZonedDateTime(timezone, { disambiguation: 'earlier' });
      const later = wallClock.toZonedDateTime(timezone, { disambiguation: 'later' });
      // A daylight-saving change can itself move the wall clock into the range.
      const transition = earlier.getTimeZoneTransition('next');
      const isNearTransition = transition && transition.toPlainDate().equals(date);
      return [earlier, later, ...(isNearTransition ? [transition] : [])].map(
        ({ epochMilliseconds }) => epochMilliseconds,
      );
    });
    const openingsMs = candidatesMs.filter((ms) => ms > afterMs && isWithinHours(schedule, ms));
    if (openingsMs.length > 0) return Math.min(...openingsMs);
  }
  return null;
}

/** Whether a queue takes joins. `opensAt` is set if only its `opening_hours` close it. */
export function getOpenStatus(
  settings: Schedule & { open: boolean },
  nowMs: number,
): { isOpen: boolean; opensAt: string | null } {
  const isOpen = settings.open && isWithinHours(settings, nowMs);
  const opensMs = settings.open && !isOpen ? findNextOpeningMs(settings, nowMs) : null;
  return { isOpen, opensAt: opensMs === null ? null : new Date(opensMs).toISOString() };
}
