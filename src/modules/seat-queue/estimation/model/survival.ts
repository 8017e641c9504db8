import { getBinIndex, getBinStartMs } from './age-bins.js';
import type { LifeTableRow } from './life-table.js';

/** The pseudo-count that the fitted curve contributes to each bin. */
const FITTED_CURVE_WEIGHT = 6;
/** Keeps a ratio of two survival values defined at an age beyond every observation. */
const MIN_SURVIVAL = 1e-200;
const EMPTY_ROW: LifeTableRow = { atRisk: 0, exitCount: 0, sumMs: 0, sumSquaresMs: 0 };

/**
 * A survival function. It follows the life table where that has data (Kaplan-Meier), and the fitted
 * curve at ages with few observations.
 */
export class Survival {
  // Per bin: the survival at its start, and the age range over which its exits are spread
  // uniformly. Parallel arrays, because a node caches thousands of instances and per-bin objects
  // use five times the memory.
  private readonly survivalByBin = [1];
  private readonly fromMs: number[] = [];
  private readonly toMs: number[] = [];

  /** `fittedHazards` holds the fitted curve's hazard for every bin. */
  constructor(rows: LifeTableRow[], fittedHazards: number[]) {
    let survival = 1;
    fittedHazards.forEach((fittedHazard, bin) => {
      const row = rows[bin] ?? EMPTY_ROW;
      const exitCount = row.exitCount + FITTED_CURVE_WEIGHT * fittedHazard;
      const atRisk = Math.max(row.atRisk, row.exitCount) + FITTED_CURVE_WEIGHT;
      survival = Math.max(MIN_SURVIVAL, survival * (1 - exitCount / atRisk));
      this.survivalByBin.push(survival);
      [this.fromMs[bin], this.toMs[bin]] = getExitAgeRange(bin, row);
    });
  }

  /** The probability that a duration exceeds `ageMs`. */
  getProbability(ageMs: number): number {
    const bin = Math.floor(getBinIndex(ageMs));
    const fromMs = this.fromMs[bin] ?? 0;
    const fraction = Math.min(1, Math.max(0, (ageMs - fromMs) / ((this.toMs[bin] ?? 0) - fromMs)));
    return (
      (this.survivalByBin[bin] ?? 0) * (1 - fraction) +
      (this.survivalByBin[bin + 1] ?? 0) * fraction
    );
  }

  /** The probability that a duration that has reached `ageMs` lasts `extraMs` longer. */
  getRetention(ageMs: number, extraMs: number): number {
    return this.getProbability(ageMs + extraMs) / this.getProbability(ageMs);
  }

  /** The mean duration, with each duration truncated to `capMs`. */
  getTruncatedMeanMs(capMs: number): number {
    let meanMs = capMs * this.getProbability(capMs);
    for (let bin = 0; (this.fromMs[bin] ?? capMs) < capMs; bin++) {
      const [fromMs, toMs] = [this.fromMs[bin] ?? 0, this.toMs[bin] ?? 0];
      const exitProbability = (this.survivalByBin[bin] ?? 0) - (this.survivalByBin[bin + 1] ?? 0);
      const endMs = Math.min(toMs, capMs);
      meanMs += (exitProbability * (endMs - fromMs) * (fromMs + endMs)) / (2 * (toMs - fromMs));
    }
    return meanMs;
  }
}

/**
 * The uniform range with the mean and variance of a bin's exits, so equal durations stay a step.
 */
function getExitAgeRange(
  bin: number,
  { exitCount, sumMs, sumSquaresMs }: LifeTableRow,
): [number, number] {
  const startMs = getBinStartMs(bin);
  const endMs = getBinStartMs(bin + 1);
  if (exitCount < 0.5) return [startMs, endMs];
  const meanMs = sumMs / exitCount;
  const observedHalfWidthMs = Math.sqrt(3 * Math.max(0, sumSquaresMs / exitCount - meanMs ** 2));
  const uncertaintyMs = (endMs - startMs) / (2 * (exitCount + 1));
  const halfWidthMs = Math.max(
    0.5,
    Math.min(observedHalfWidthMs + uncertaintyMs, meanMs - startMs, endMs - meanMs),
  );
  return [meanMs - halfWidthMs, meanMs + halfWidthMs];
}
