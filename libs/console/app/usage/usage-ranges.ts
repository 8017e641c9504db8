import type { UsageResponseDto } from '../../../../src/modules/usage/metering/dto/usage.dto.js';

const TIME_FORMAT = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const DATE_FORMAT = { month: 'short', day: 'numeric' } as const;

/** The API's days start at midnight UTC, so they are labelled in UTC. */
const INTERVALS = {
  minute: { durationMs: 60_000, formats: [TIME_FORMAT] },
  hour: { durationMs: 3_600_000, formats: [DATE_FORMAT, TIME_FORMAT] },
  day: { durationMs: 86_400_000, formats: [{ ...DATE_FORMAT, timeZone: 'UTC' }] },
};

export interface UsageRange {
  label: string;
  interval: keyof typeof INTERVALS;
  intervalCount: number;
}

export const DEFAULT_RANGE: UsageRange = { label: 'Hour', interval: 'minute', intervalCount: 60 };

/** By the value of the `range` route parameter. */
export const RANGES = new Map<string, UsageRange>([
  ['', DEFAULT_RANGE],
  ['day', { label: 'Day', interval: 'hour', intervalCount: 24 }],
  ['week', { label: 'Week', interval: 'hour', intervalCount: 7 * 24 }],
  ['month', { label: 'Month', interval: 'day', intervalCount: 31 }],
  ['year', { label: 'Year', interval: 'day', intervalCount: 365 }],
]);

export interface UsagePoint {
  label: string;
  /** Undefined for an interval with no usage, which the API omits. */
  row?: UsageResponseDto;
}

/** The start of the range whose last interval contains `nowMs`. */
export function getRangeStartMs({ interval, intervalCount }: UsageRange, nowMs: number): number {
  const { durationMs } = INTERVALS[interval];
  return (Math.floor(nowMs / durationMs) - intervalCount + 1) * durationMs;
}

/** One point for each interval of `range`. `rows` are oldest first. */
export function toPoints(range: UsageRange, rows: UsageResponseDto[], nowMs: number): UsagePoint[] {
  const { durationMs, formats } = INTERVALS[range.interval];
  const formatters = formats.map((options) => new Intl.DateTimeFormat(undefined, options));
  const rowsByStartMs = new Map(rows.map((row) => [Date.parse(row.start), row]));
  // The server's clock can be ahead of the browser's.
  const fromMs = getRangeStartMs(range, Math.max(nowMs, ...rowsByStartMs.keys()));
  return Array.from({ length: range.intervalCount }, (_, index) => {
    const startMs = fromMs + index * durationMs;
    // A chart breaks a label at its spaces.
    const parts = formatters.map((formatter) =>
      formatter.format(startMs).replaceAll(' ', '\u00A0'),
    );
    return { label: parts.join(' '), row: rowsByStartMs.get(startMs) };
  });
}
