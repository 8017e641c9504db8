import { group, mean, sum } from 'd3-array';
import type { DurationSample } from './fleet-snapshot.js';

/** The least variance of the true ratios: a workspace with enough samples always gets its own. */
const MIN_RATIO_VARIANCE = 0.01;
/** At this sample count a workspace's own mean counts at most half, however even its sessions. */
const HALF_WEIGHT_SAMPLE_COUNT = 2;
/** A mean within this many standard errors of the fleet's is attributed to chance. */
const MIN_Z_SCORE = 2;

/**
 * Each workspace's mean session length divided by the fleet's, shrunk towards 1 by empirical Bayes:
 * the less that workspaces differ beyond chance, the more samples one needs to depart from 1.
 */
export function fitSessionLengthRatios(sessions: DurationSample[]): Map<string, number> {
  const samples = sessions.filter((session) => session.workspaceId !== undefined);
  const fleetMeanMs = mean(samples, (sample) => sample.lengthMs);
  if (!fleetMeanMs) return new Map();
  const workspaces = Array.from(
    group(samples, (sample) => sample.workspaceId as string),
    ([id, ownSamples]) => {
      const ratios = ownSamples.map((sample) => sample.lengthMs / fleetMeanMs);
      const ratio = mean(ratios) ?? 1;
      return { id, ratio, count: ratios.length, squares: sum(ratios, (x) => (x - ratio) ** 2) };
    },
  );
  const withinVariance =
    sum(workspaces, ({ squares }) => squares) / Math.max(1, samples.length - workspaces.length);
  const betweenSquares = sum(workspaces, ({ count, ratio }) => count * (ratio - 1) ** 2);
  const betweenVariance = Math.max(
    MIN_RATIO_VARIANCE,
    (betweenSquares - (workspaces.length - 1) * withinVariance) / samples.length,
  );
  return new Map(
    workspaces.map(({ id, ratio, count }) => {
      const weight = Math.min(
        count / (count + withinVariance / betweenVariance),
        count ** 2 / (count ** 2 + HALF_WEIGHT_SAMPLE_COUNT ** 2),
      );
      const squaredZScore = (count * (ratio - 1) ** 2) / withinVariance;
      return [id, squaredZScore < MIN_Z_SCORE ** 2 ? 1 : 1 + weight * (ratio - 1)];
    }),
  );
}
