import { randomLogNormal } from 'd3-random';
import type { Random } from './distributions.js';

export const MINUTE_MS = 60_000;
/** The delay from the end of a service, or an arrival at an idle counter, to the next call. */
export const HANDOVER_MS = 5000;
const SERVICE_SIGMA = 0.4;
/** Each day, a break starts up to this much earlier or later than its hour. */
export const BREAK_JITTER_MINUTES = 5;

/** Times are hours of the day. All counters open at 08:00, and the last one empties the queue. */
export const OPENING_HOUR = 8;
export const COUNTERS = [
  {
    name: 'A',
    meanMinutes: 5,
    closingHour: 24,
    breaks: [
      [10, 15],
      [12, 45],
    ],
  },
  {
    name: 'B',
    meanMinutes: 6,
    closingHour: 16,
    breaks: [
      [10.5, 15],
      [12.75, 45],
    ],
  },
  { name: 'C', meanMinutes: 7, closingHour: 14, breaks: [[11, 15]] },
] as const;
/** Patients who are at the door at the opening, and then arrivals an hour until 17:00. */
export const OPENING_PATIENT_COUNT = 15;
export const HOURLY_ARRIVALS = [32, 30, 26, 24, 18, 20, 18, 16, 10];

export type Counter = (typeof COUNTERS)[number];

/** Returns a function that draws one of the counter's service times, in ms. */
export function createServiceSampler({ meanMinutes }: Counter, random: Random): () => number {
  const logMedianMs = Math.log(meanMinutes * MINUTE_MS) - SERVICE_SIGMA ** 2 / 2;
  return randomLogNormal.source(random)(logMedianMs, SERVICE_SIGMA);
}
