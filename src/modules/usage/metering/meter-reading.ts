import { isDeepStrictEqual } from 'node:util';
import { range } from 'd3-array';
import { toArray } from '../../../infrastructure/redis/script.js';
import type { MeterReading, UsageBucket } from '../../seat-queue/store/usage-scripts.js';
import { addFigures, EMPTY_FIGURES, type UsageFigures } from './usage-figures.js';
import { INTERVALS } from './usage.entity.js';

const MINUTE_MS = INTERVALS.minute.durationMs;

export interface MinuteUsage {
  fleetId: string;
  ownerId: string;
  startMs: number;
  figures: UsageFigures;
}

/**
 * Returns the totals of each minute of `reading` that had any usage. The current minute's are lower
 * bounds, so a later reading never has to reduce them. A merged bucket's minutes count as its first.
 */
export function toMinuteUsages(reading: MeterReading): MinuteUsage[] {
  const { fromMinute, toMinute, unsettledMs } = reading;
  const [fleetId, ownerId] = reading.id.split(' ') as [string, string];
  const bucketsByMinute = Map.groupBy(toArray(reading.buckets), ({ minute }) => minute);
  const lastMinute = unsettledMs === undefined ? toMinute - 1 : toMinute;
  const usages: MinuteUsage[] = [];
  let { seats, waiting } = reading.cursor;

  for (let minute = fromMinute, endMinute; minute <= lastMinute; minute = endMinute) {
    endMinute = Math.max(minute + 1, ...(bucketsByMinute.get(minute) ?? []).map(getEndMinute));
    let figures = {
      ...EMPTY_FIGURES,
      seatMs: seats * (endMinute - minute) * MINUTE_MS,
      peakSeats: seats,
      peakWaiting: waiting,
    };
    for (const bucket of range(minute, endMinute).flatMap(
      (key) => bucketsByMinute.get(key) ?? [],
    )) {
      const { seatDelta = 0, seatMsDelta = 0, waitingDelta = 0 } = bucket;
      const seatMs = seatMsDelta + seatDelta * (endMinute - getEndMinute(bucket)) * MINUTE_MS;
      figures = addFigures(figures, { ...EMPTY_FIGURES, ...bucket, seatMs });
      seats += seatDelta;
      waiting += waitingDelta;
    }
    if (minute === toMinute) figures.seatMs -= seats * (unsettledMs ?? 0);
    if (isDeepStrictEqual(figures, EMPTY_FIGURES)) continue;
    usages.push({ fleetId, ownerId, startMs: minute * MINUTE_MS, figures });
  }
  return usages;
}

function getEndMinute({ minute, minuteCount = 1 }: UsageBucket): number {
  return minute + minuteCount;
}
