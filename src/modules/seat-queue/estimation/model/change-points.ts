/** A time interval: its observed event count, and the count expected at a constant rate. */
export interface Period {
  observed: number;
  expected: number;
}

/** The prior probability of a change point between two adjacent periods. */
const CHANGE_PROBABILITY = 0.004;
/**
 * The shape of the Gamma prior on a rate relative to the overall rate. It admits a tenfold change.
 */
const PRIOR_EVENTS = 0.5;
const FIRST_PERIOD_RECORDS = 4;
const PERIOD_GROWTH = 1.4;

/** The end indexes that split a newest-first list into periods, which grow longer with age. */
export function findPeriodEnds(recordCount: number): number[] {
  const ends: number[] = [];
  for (
    let end = FIRST_PERIOD_RECORDS;
    end * 1.25 < recordCount;
    end = Math.ceil(end * PERIOD_GROWTH)
  ) {
    ends.push(end);
  }
  return [...ends, recordCount];
}

/**
 * For each period, newest first, the probability that the current regime began in it. This is
 * Bayesian change-point detection, summed over every partition of the periods into constant-rate
 * runs.
 */
function computeRegimeStartProbabilities(periods: Period[]): number[] {
  const logOddsOfChange = Math.log(CHANGE_PROBABILITY / (1 - CHANGE_PROBABILITY));
  const logEvidenceFrom: number[] = [];
  let logRuns: number[] = [];
  for (let newest = periods.length - 1; newest >= 0; newest--) {
    let observed = 0;
    let expected = 0;
    logRuns = periods.slice(newest).map((period, offset) => {
      observed += period.observed;
      expected += period.expected;
      const earlierLogEvidence = logEvidenceFrom[newest + offset + 1];
      return (
        computeLogEvidence(observed, expected) +
        (earlierLogEvidence === undefined ? 0 : earlierLogEvidence + logOddsOfChange)
      );
    });
    logEvidenceFrom[newest] = logSumExp(logRuns);
  }
  return logRuns.map((logRun) => Math.exp(logRun - (logEvidenceFrom[0] ?? 0)));
}

/**
 * The weight of each period, newest first, averaged over all possible regime starts. Weights are
 * scaled so that the weighted event count equals the effective sample size.
 */
export function computePeriodWeights(periods: Period[]): number[] {
  const probabilities = computeRegimeStartProbabilities(periods);
  let eventCount = 1;
  const weightsPerEvent = periods.map(({ observed, expected }, index) => {
    eventCount += Math.max(observed, expected);
    return (probabilities[index] ?? 0) / eventCount;
  });
  let weight = 0;
  const weights = weightsPerEvent.toReversed().map((increment) => (weight += increment));
  return weights.reverse().map((value) => value / weight);
}

/**
 * The Gamma-Poisson log likelihood of one constant-rate run, omitting terms common to all
 * partitions.
 */
function computeLogEvidence(observed: number, expected: number): number {
  const computeLogIntegral = (shape: number, rate: number): number =>
    (shape - 0.5) * Math.log(shape) - shape - shape * Math.log(rate);
  return (
    computeLogIntegral(PRIOR_EVENTS + observed, PRIOR_EVENTS + expected) -
    computeLogIntegral(PRIOR_EVENTS, PRIOR_EVENTS)
  );
}

function logSumExp(logs: number[]): number {
  const largest = Math.max(...logs);
  return largest + Math.log(logs.reduce((sum, log) => sum + Math.exp(log - largest), 0));
}
