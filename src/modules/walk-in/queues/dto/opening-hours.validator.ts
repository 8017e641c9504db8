import { type Weekday, WEEKDAYS } from '../../store/opening-hours.js';

const MAX_RANGES_PER_DAY = 12;
const TIME_PATTERN = /^(([01]\d|2[0-3]):[0-5]\d|24:00)$/;

const timeSchema = { type: 'string', pattern: TIME_PATTERN.source };
const daySchema = {
  type: 'array',
  maxItems: MAX_RANGES_PER_DAY,
  items: { type: 'array', minItems: 2, maxItems: 2, items: timeSchema },
};

export const OPENING_HOURS_SCHEMA = {
  type: 'object',
  properties: Object.fromEntries(WEEKDAYS.map((day) => [day, daySchema])),
} as const;

/** Why `value` is not valid `OpeningHours`, or undefined if it is. */
export function findOpeningHoursError(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    return 'must be an object such as {"mon": [["09:00", "12:00"]]}';
  }
  for (const [day, ranges] of Object.entries(value)) {
    if (!WEEKDAYS.includes(day as Weekday)) {
      return `has the day ${quoteValue(day)}, which is not one of ${WEEKDAYS.join(', ')}`;
    }
    const error = findRangesError(ranges);
    if (error) return `for ${day} ${error}`;
  }
  return undefined;
}

function findRangesError(ranges: unknown): string | undefined {
  const isPair = (range: unknown): range is unknown[] => Array.isArray(range) && range.length === 2;
  if (!Array.isArray(ranges) || ranges.length > MAX_RANGES_PER_DAY || !ranges.every(isPair)) {
    return `must be an array of up to ${MAX_RANGES_PER_DAY} [start, end] pairs, such as [["09:00", "12:00"]]`;
  }
  for (const time of ranges.flat()) {
    if (typeof time !== 'string' || !TIME_PATTERN.test(time)) {
      return `has the time ${quoteValue(time)}, which is not HH:MM from 00:00 to 24:00`;
    }
  }
  let previousEnd = '';
  for (const [start, end] of (ranges as [string, string][]).toSorted()) {
    if (start >= end) {
      return `has the range ${start} to ${end}, which does not end after it starts. To pass midnight, end at 24:00 and start the next day at 00:00`;
    }
    if (start < previousEnd) return `has ranges that overlap at ${start}`;
    previousEnd = end;
  }
  return undefined;
}

function quoteValue(value: unknown): string {
  return JSON.stringify(value).slice(0, 32);
}
