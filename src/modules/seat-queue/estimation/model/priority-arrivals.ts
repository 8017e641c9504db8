import { bisectRight } from 'd3-array';
import {
  createCompetitionTest,
  type FleetSnapshot,
  HISTORY_LIMITS,
  type PriorityJoin,
} from './fleet-snapshot.js';

/** The maximum ratio of the lookback window to the forecast window. */
const MAX_LOOKBACK_RATIO = 8;

/**
 * Returns a function that forecasts the number of higher-priority joins within `withinMs`. A
 * history shorter than that is not extrapolated: a burst of three joins in one second is not a rate
 * of 3/s.
 */
export function createPriorityArrivalForecast(
  joins: PriorityJoin[],
  priority: number,
  snapshot: FleetSnapshot,
): (withinMs: number) => number {
  const { nowMs } = snapshot;
  const isCompeting = createCompetitionTest(snapshot);
  const agesMs = joins
    .filter((join) => join.priority > priority && isCompeting(join))
    .map((join) => nowMs - join.atMs);
  const historySpanMs = nowMs - (joins.at(-1)?.atMs ?? nowMs);
  const isHistoryFull = joins.length >= HISTORY_LIMITS.priorityJoins;
  return (withinMs) => {
    const minLookbackMs = isHistoryFull ? withinMs / MAX_LOOKBACK_RATIO : withinMs;
    const lookbackMs = Math.max(
      1,
      minLookbackMs,
      Math.min(historySpanMs, MAX_LOOKBACK_RATIO * withinMs),
    );
    return (bisectRight(agesMs, lookbackMs) * withinMs) / lookbackMs;
  };
}
