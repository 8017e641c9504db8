import { bisectRight, mean } from 'd3-array';
import { randomExponential, randomLcg, randomLogNormal } from 'd3-random';

/** Returns a number in [0, 1). */
export type Random = () => number;

const SAMPLE_SIZE = 20_000;

/**
 * A duration distribution, stored as a sample so that measured and synthetic data share one type.
 */
export class DurationDistribution {
  private readonly sortedS: Float64Array;

  constructor(valuesS: Iterable<number>) {
    this.sortedS = Float64Array.from(valuesS).sort();
  }

  get meanS(): number {
    return mean(this.sortedS) ?? 0;
  }

  /** Draws a duration conditional on it exceeding `elapsedS`. */
  drawS(random: Random, elapsedS = -1): number {
    const firstIndex = bisectRight(this.sortedS, elapsedS);
    return (
      this.sortedS[firstIndex + Math.floor(random() * (this.sortedS.length - firstIndex))] ??
      elapsedS
    );
  }

  map(transform: (seconds: number) => number): DurationDistribution {
    return new DurationDistribution(this.sortedS.map(transform));
  }
}

/** Samples a distribution with a fixed seed, so the result does not depend on `--seed`. */
export function sampleDistribution(
  createSampler: (random: Random) => () => number,
): DurationDistribution {
  return new DurationDistribution(Array.from({ length: SAMPLE_SIZE }, createSampler(randomLcg(1))));
}

export const createConstantDistribution = (seconds: number): DurationDistribution =>
  new DurationDistribution([seconds]);

export const createExponentialDistribution = (meanS: number): DurationDistribution =>
  sampleDistribution((random) => randomExponential.source(random)(1 / meanS));

export const createLogNormalDistribution = (medianS: number, sigma: number): DurationDistribution =>
  sampleDistribution((random) => randomLogNormal.source(random)(Math.log(medianS), sigma));
