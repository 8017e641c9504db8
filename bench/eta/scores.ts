import { mean } from 'd3-array';
import { type BaselineEstimates, BASELINES } from './baselines.js';

/** A queued client's actual wait, and each method's estimate at join time. */
export interface Outcome {
  waitedS: number;
  estimatedS: BaselineEstimates & { Anteroom: number; oracle?: number };
}

export type Method = keyof Outcome['estimatedS'];

export function computeMeanErrorS(outcomes: Outcome[], method: Method): number {
  return (
    mean(outcomes, (outcome) => Math.abs((outcome.estimatedS[method] ?? NaN) - outcome.waitedS)) ??
    NaN
  );
}

export function findBestBaseline(outcomes: Outcome[]): Method {
  return BASELINES.reduce((best, baseline) =>
    computeMeanErrorS(outcomes, baseline) < computeMeanErrorS(outcomes, best) ? baseline : best,
  );
}

/** The best baseline's error divided by Anteroom's. Above 1, Anteroom is more accurate. */
export function computeErrorRatio(outcomes: Outcome[]): number {
  return (
    computeMeanErrorS(outcomes, findBestBaseline(outcomes)) /
    computeMeanErrorS(outcomes, 'Anteroom')
  );
}

/** Anteroom's error divided by the oracle's. */
export function computeOracleRatio(outcomes: Outcome[]): number {
  return computeMeanErrorS(outcomes, 'Anteroom') / computeMeanErrorS(outcomes, 'oracle');
}
