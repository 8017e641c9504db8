import { BIN_COUNT, getBinStartMs } from './age-bins.js';
import type { LifeTableRow } from './life-table.js';

/**
 * A log-logistic distribution. Its tail is heavy: the expected remaining duration grows with age.
 */
interface LogLogisticCurve {
  logMedianMs: number;
  logShape: number;
}

/** The prior distribution: a curve, and the scale of the uncertainty in its log median. */
export interface Prior extends LogLogisticCurve {
  logMedianSpread: number;
}

const LOG_SHAPE_SPREAD = 0.5;
const MIN_SEARCH_STEP = 0.03;
const LOG_EDGES = Array.from({ length: BIN_COUNT + 1 }, (_, bin) => Math.log(getBinStartMs(bin)));

/**
 * The hazard of each of the first `binCount` bins: the probability of exit within it, given entry.
 */
function computeHazards(curve: LogLogisticCurve, binCount: number): number[] {
  const shape = Math.exp(curve.logShape);
  const hazards: number[] = [];
  let exitOdds = 0;
  for (let bin = 1; bin <= binCount; bin++) {
    const nextExitOdds = Math.exp(
      Math.min(600, shape * ((LOG_EDGES[bin] ?? 0) - curve.logMedianMs)),
    );
    hazards.push((nextExitOdds - exitOdds) / (1 + nextExitOdds));
    exitOdds = nextExitOdds;
  }
  return hazards;
}

/** The per-bin hazards of the maximum a posteriori curve, found by compass search. */
export function fitHazards(rows: LifeTableRow[], prior: Prior): number[] {
  let best: LogLogisticCurve = prior;
  let bestScore = computeLogPosterior(best, rows, prior);
  for (let step = 1; step > MIN_SEARCH_STEP;) {
    const { logMedianMs, logShape } = best;
    const previousScore = bestScore;
    for (const curve of [
      { logMedianMs: logMedianMs + step, logShape },
      { logMedianMs: logMedianMs - step, logShape },
      { logMedianMs, logShape: logShape + step / 2 },
      { logMedianMs, logShape: logShape - step / 2 },
    ]) {
      const score = computeLogPosterior(curve, rows, prior);
      if (score > bestScore + 0.01) [best, bestScore] = [curve, score];
    }
    if (bestScore === previousScore) step /= 2;
  }
  return computeHazards(best, BIN_COUNT);
}

function computeLogPosterior(curve: LogLogisticCurve, rows: LifeTableRow[], prior: Prior): number {
  // A Cauchy prior on the median lets a few samples override a prior that is off by a factor of
  // 100.
  const medianDeviation = (curve.logMedianMs - prior.logMedianMs) / prior.logMedianSpread;
  const shapeDeviation = (curve.logShape - prior.logShape) / LOG_SHAPE_SPREAD;
  let score = -Math.log1p(medianDeviation ** 2) - shapeDeviation ** 2 / 2;
  const hazards = computeHazards(curve, rows.length);
  rows.forEach(({ atRisk, exitCount }, bin) => {
    const hazard = hazards[bin] ?? 0;
    if (exitCount > 0) score += exitCount * Math.log(hazard + Number.MIN_VALUE);
    if (atRisk > exitCount) score += (atRisk - exitCount) * Math.log1p(-hazard);
  });
  return score;
}
