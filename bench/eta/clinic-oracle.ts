import { least, median } from 'd3-array';
import {
  BREAK_JITTER_MINUTES,
  type Counter,
  createServiceSampler,
  HANDOVER_MS,
  MINUTE_MS,
} from './clinic-schedule.js';
import type { Random } from './distributions.js';

const SIMULATION_COUNT = 61;
/** Bounds the rejection sampling of a service that has already run long. */
const MAX_DRAW_COUNT = 200;

export interface CounterState {
  counter: Counter;
  /** The start of the service in progress. */
  startedMs?: number;
  /** The end of the current or last break; Infinity after closing. */
  returnMs: number;
  takenBreakCount: number;
}

interface ClinicState {
  nowMs: number;
  counters: CounterState[];
  toMs: (hour: number) => number;
}

/**
 * The median wait at `position` over `SIMULATION_COUNT` simulations. The oracle knows each counter's
 * service-time distribution and state, and when an absent one returns. It knows the hours of the
 * later breaks and closings only with `knowsSchedule`.
 */
export function estimateClinicWaitS(
  state: ClinicState,
  position: number,
  knowsSchedule: boolean,
  random: Random,
): number {
  const waitsMs = Array.from({ length: SIMULATION_COUNT }, () =>
    simulateWaitMs(state, position, knowsSchedule, random),
  );
  return (median(waitsMs) ?? NaN) / 1000;
}

function simulateWaitMs(
  { nowMs, counters, toMs }: ClinicState,
  position: number,
  knowsSchedule: boolean,
  random: Random,
): number {
  const futures = counters.map(({ counter, startedMs, returnMs, takenBreakCount }) => {
    const drawServiceMs = createServiceSampler(counter, random);
    let endMs = nowMs;
    for (let count = 0; startedMs && endMs === nowMs && count < MAX_DRAW_COUNT; count++) {
      endMs = Math.max(nowMs, startedMs + drawServiceMs());
    }
    const breaks = counter.breaks.slice(takenBreakCount).map(([hour, minutes]) => ({
      startMs: toMs(hour) + (random() * 2 - 1) * BREAK_JITTER_MINUTES * MINUTE_MS,
      durationMs: minutes * MINUTE_MS,
    }));
    const absences = [...breaks, { startMs: toMs(counter.closingHour), durationMs: Infinity }];
    return {
      drawServiceMs,
      nextCallMs: Math.max(returnMs, endMs + HANDOVER_MS),
      absences: knowsSchedule ? absences : [],
    };
  });
  for (let aheadCount = position - 1; ;) {
    const future = least(futures, ({ nextCallMs }) => nextCallMs) as (typeof futures)[number];
    const [absence] = future.absences;
    if (absence && absence.startMs <= future.nextCallMs) {
      future.absences.shift();
      future.nextCallMs += absence.durationMs;
    } else if (aheadCount-- === 0) return future.nextCallMs - nowMs;
    else future.nextCallMs += future.drawServiceMs() + HANDOVER_MS;
  }
}
