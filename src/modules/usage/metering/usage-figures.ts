import type { UsageEntity } from './usage.entity.js';

export type UsageFigures = Omit<UsageEntity, 'series' | 'startMs' | 'ownerId' | 'fleetId'>;

export const EMPTY_FIGURES: Readonly<UsageFigures> = {
  joined: 0,
  cancelled: 0,
  dropped: 0,
  seatMs: 0,
  peakSeats: 0,
  peakWaiting: 0,
  waits: {},
};

/** Applies `combine` to each pair of counters. Peaks always take the maximum. */
function combineFigures(
  left: UsageFigures,
  right: UsageFigures,
  combine: (left: number, right: number) => number,
): UsageFigures {
  const waits: UsageFigures['waits'] = {};
  for (const bin of Object.keys({ ...left.waits, ...right.waits })) {
    waits[bin] = combine(left.waits[bin] ?? 0, right.waits[bin] ?? 0);
  }
  return {
    joined: combine(left.joined, right.joined),
    cancelled: combine(left.cancelled, right.cancelled),
    dropped: combine(left.dropped, right.dropped),
    seatMs: combine(left.seatMs, right.seatMs),
    peakSeats: Math.max(left.peakSeats, right.peakSeats),
    peakWaiting: Math.max(left.peakWaiting, right.peakWaiting),
    waits,
  };
}

export function addFigures(left: UsageFigures, right: UsageFigures): UsageFigures {
  return combineFigures(left, right, (leftCount, rightCount) => leftCount + rightCount);
}

/** What `reading` adds to `stored`, an earlier or later reading of the same minute. */
export function getIncrease(stored: UsageFigures, reading: UsageFigures): UsageFigures {
  return combineFigures(stored, reading, (storedCount, count) => Math.max(0, count - storedCount));
}

export function countSessions({ waits }: UsageFigures): number {
  return Object.values(waits).reduce((sum, count) => sum + count, 0);
}

/** The nearest-rank percentile of the waits, in seconds, or null if no session started. */
export function getWaitPercentile(figures: UsageFigures, percent: number): number | null {
  let remainingCount = Math.ceil((countSessions(figures) * percent) / 100);
  // An object's integer keys are enumerated in ascending order.
  for (const [waitS, count] of Object.entries(figures.waits)) {
    remainingCount -= count;
    if (remainingCount <= 0) return Number(waitS);
  }
  return null;
}
