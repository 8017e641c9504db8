import { BIN_COUNT, getBinIndex } from './age-bins.js';
import { findPeriodEnds, computePeriodWeights } from './change-points.js';
import {
  type PopulationSample,
  HISTORY_LIMITS,
  sampleStartTimes,
  type DurationSample,
} from './fleet-snapshot.js';

/** One age bin: the weighted count at risk in it, and the count of uncensored exits. */
export interface LifeTableRow {
  atRisk: number;
  exitCount: number;
  /** The sum of the exit ages, and the sum of their squares. */
  sumMs: number;
  sumSquaresMs: number;
}

const MAX_POPULATION_SAMPLES = 256;

/** The exposure and exits by age bin within one period. */
class PeriodExposure {
  /** At-risk counts as a difference array over bins, so that adding a duration is O(1). */
  private readonly atRiskDeltas = new Array<number>(BIN_COUNT + 1).fill(0);
  readonly exits: { bin: number; sample: DurationSample }[] = [];

  constructor(
    readonly fromMs: number,
    readonly meanWeight: number,
  ) {}

  addExposure(fromBinIndex: number, toBinIndex: number, weight: number): void {
    this.addDelta(fromBinIndex, weight);
    this.addDelta(toBinIndex, -weight);
  }

  addToRows(rows: LifeTableRow[], periodWeight: number): void {
    let atRisk = 0;
    rows.forEach((row, bin) => {
      atRisk += this.atRiskDeltas[bin] ?? 0;
      row.atRisk += periodWeight * Math.max(0, atRisk);
    });
    for (const { bin, sample } of this.exits) {
      const row = rows[bin];
      if (!row) continue;
      const weight = periodWeight * sample.weight;
      row.exitCount += weight;
      row.sumMs += weight * sample.lengthMs;
      row.sumSquaresMs += weight * sample.lengthMs ** 2;
    }
  }

  /** The observed exits and the exits that `pooled` predicts, both as unweighted record counts. */
  compareWith(pooled: LifeTableRow[]): { observed: number; expected: number } {
    let atRisk = 0;
    let expected = 0;
    pooled.forEach((row, bin) => {
      atRisk += this.atRiskDeltas[bin] ?? 0;
      if (row.exitCount > 0) expected += (Math.max(0, atRisk) * row.exitCount) / row.atRisk;
    });
    const observed = this.exits.reduce((sum, { sample }) => sum + sample.weight, 0);
    return { observed: observed / this.meanWeight, expected: expected / this.meanWeight };
  }

  private addDelta(binIndex: number, weight: number): void {
    const bin = Math.floor(binIndex);
    this.atRiskDeltas[bin] = (this.atRiskDeltas[bin] ?? 0) + weight * (bin + 1 - binIndex);
    this.atRiskDeltas[bin + 1] = (this.atRiskDeltas[bin + 1] ?? 0) + weight * (binIndex - bin);
  }
}

/**
 * Builds a life table from completed durations and the current population. Ongoing and censored
 * durations are at risk for as long as they were observed. Periods before a change point are
 * down-weighted.
 */
export function buildLifeTable(
  samples: DurationSample[],
  population: PopulationSample,
  asOfMs: number,
): LifeTableRow[] {
  const ends = findPeriodEnds(samples.length);
  const periods = ends.map((end, index) => {
    const periodSamples = samples.slice(ends[index - 1] ?? 0, end);
    const includesFirstRecord = end === samples.length && end < HISTORY_LIMITS.durations;
    return new PeriodExposure(
      includesFirstRecord ? -Infinity : (periodSamples.at(-1)?.endedAtMs ?? asOfMs),
      Math.max(
        1,
        periodSamples.reduce((sum, sample) => sum + sample.weight, 0) /
          Math.max(1, periodSamples.length),
      ),
    );
  });

  let maxBinIndex = 0;
  const addDuration = (
    firstPeriodIndex: number,
    sinceMs: number,
    endBinIndex: number,
    weight: number,
  ): void => {
    maxBinIndex = Math.max(maxBinIndex, endBinIndex);
    for (let index = firstPeriodIndex, toBinIndex = endBinIndex; toBinIndex > 0; index++) {
      const period = periods[index];
      if (!period) return;
      const fromBinIndex = Math.min(toBinIndex, getBinIndex(period.fromMs - sinceMs));
      period.addExposure(fromBinIndex, toBinIndex, weight);
      toBinIndex = fromBinIndex;
    }
  };

  const ongoingStartsMs = sampleStartTimes(population, MAX_POPULATION_SAMPLES);
  for (const sinceMs of ongoingStartsMs) {
    addDuration(
      0,
      sinceMs,
      getBinIndex(asOfMs - sinceMs),
      population.count / ongoingStartsMs.length,
    );
  }
  let period = 0;
  samples.forEach((sample, index) => {
    if (index === ends[period]) period++;
    const binIndex = getBinIndex(sample.lengthMs);
    const bin = Math.floor(binIndex);
    if (!sample.isCensored) periods[period]?.exits.push({ bin, sample });
    // An exit is at risk until the end of its bin, which makes exitCount / atRisk a probability.
    addDuration(
      period,
      sample.endedAtMs - sample.lengthMs,
      sample.isCensored ? binIndex : bin + 1,
      sample.weight,
    );
  });

  const combinePeriods = (periodWeights: number[]): LifeTableRow[] => {
    const rows = Array.from({ length: Math.ceil(maxBinIndex) }, () => ({
      atRisk: 0,
      exitCount: 0,
      sumMs: 0,
      sumSquaresMs: 0,
    }));
    periods.forEach((exposure, index) => exposure.addToRows(rows, periodWeights[index] ?? 0));
    return rows;
  };
  const pooled = combinePeriods(periods.map(() => 1));
  const weights = computePeriodWeights(periods.map((exposure) => exposure.compareWith(pooled)));
  return combinePeriods(
    periods.map((exposure, index) => (weights[index] ?? 0) / exposure.meanWeight),
  );
}
