import pLimit from 'p-limit';
import { buildRelease, RELEASED_COMMIT } from '../../test/support/released-build.js';
import { type BenchmarkEnvironment, withEnvironment } from '../harness/environment.js';
import { runLoad, type Workload } from '../harness/load.js';
import { computeMedian, formatRate, type Results } from '../harness/measurements.js';
import { measureCpuTime } from '../harness/resource-usage.js';
import { selectScenarios } from '../harness/select-scenarios.js';
import { createWalkInFixture } from '../walk-in/routes.js';
import {
  createJoinWorkload,
  createMintWorkload,
  createStatusWorkload,
  populateQueue,
} from './queue-fixture.js';

const ROUND_COUNT = Number(process.env['RELEASED_ROUNDS'] ?? 15);
const FLEET_COUNT = Number(process.env['RELEASED_FLEETS'] ?? 1000);
const WARM_UP_ROUND_COUNT = 2;
/** Short rounds, so that both builds of a pair see the same machine noise. */
const REQUESTS_PER_ROUND = 10_000;
const WALK_IN_REQUESTS_PER_ROUND = 2000;
const WAITING_COUNT = 10_000;

/** Prepares a server, and returns a function that prepares each of its rounds. */
type Scenario = (environment: BenchmarkEnvironment) => Promise<RoundFactory> | RoundFactory;
type RoundFactory = () => Promise<{ workload: Workload; count: number }>;
type Round = Record<'rate' | 'serverUs' | 'redisUs', number>;

/** A scenario that uses one workload for all of its rounds. */
function repeatWorkload(
  createWorkload: (environment: BenchmarkEnvironment) => Promise<Workload>,
): Scenario {
  return async (environment) => {
    const workload = await createWorkload(environment);
    return () => Promise.resolve({ workload, count: REQUESTS_PER_ROUND });
  };
}

const SCENARIOS: Record<string, Scenario> = {
  status: repeatWorkload(async (environment) => {
    const { tickets } = await populateQueue(environment, { waiting: WAITING_COUNT });
    return createStatusWorkload(environment, tickets);
  }),
  mint: repeatWorkload(async (environment) => {
    const { tickets } = await populateQueue(environment, { waiting: WAITING_COUNT });
    return createMintWorkload(environment, tickets);
  }),
  join: repeatWorkload(async (environment) =>
    createJoinWorkload(environment, await populateQueue(environment, { waiting: 100 })),
  ),
  fleets: repeatWorkload(async (environment) => {
    const fixtures = await pLimit(8).map(Array(FLEET_COUNT).keys(), () =>
      populateQueue(environment, { seats: 1, waiting: 10 }),
    );
    return createStatusWorkload(
      environment,
      fixtures.flatMap(({ tickets }) => tickets),
    );
  }),
  'walk-in-join': (environment) => async () => {
    const { joins } = await createWalkInFixture(environment);
    return { workload: joins, count: WALK_IN_REQUESTS_PER_ROUND };
  },
  'walk-in-call': (environment) => async () => {
    const { joins, dequeues } = await createWalkInFixture(environment);
    await runLoad(joins, { count: WALK_IN_REQUESTS_PER_ROUND });
    return { workload: dequeues, count: WALK_IN_REQUESTS_PER_ROUND };
  },
};

/** Compares this build with `RELEASED_COMMIT`, in alternating rounds. Ratios are medians of pairs. */
export async function measureAgainstRelease(): Promise<Results> {
  const releasedPath = await buildRelease();
  const results: Results = {};
  for (const [name, scenario] of selectScenarios(SCENARIOS, 'RELEASED_SCENARIOS')) {
    const pairs = await withEnvironment((current) =>
      withEnvironment((released) => runPairs(current, released, scenario), [], releasedPath),
    );
    function describeField(field: keyof Round, format: (value: number) => string): string {
      const value = computeMedian(pairs.map(([round]) => round[field]));
      const ratio = computeMedian(pairs.map(([round, baseline]) => round[field] / baseline[field]));
      return `${format(value)}, ${ratio.toFixed(2)} of ${RELEASED_COMMIT}`;
    }
    const formatUs = (value: number): string => `${value.toFixed(1)} µs`;
    results[name] = describeField('rate', formatRate);
    results[`${name}: Node time`] = describeField('serverUs', formatUs);
    results[`${name}: Redis time`] = describeField('redisUs', formatUs);
  }
  return results;
}

async function runPairs(
  current: BenchmarkEnvironment,
  released: BenchmarkEnvironment,
  scenario: Scenario,
): Promise<[current: Round, released: Round][]> {
  const [currentRounds, releasedRounds] = [await scenario(current), await scenario(released)];
  const pairs: [Round, Round][] = [];
  for (let index = 0; index < WARM_UP_ROUND_COUNT + ROUND_COUNT; index++) {
    const earlyRound = index % 2 === 0 ? await runRound(released, releasedRounds) : undefined;
    const currentRound = await runRound(current, currentRounds);
    pairs.push([currentRound, earlyRound ?? (await runRound(released, releasedRounds))]);
  }
  return pairs.slice(WARM_UP_ROUND_COUNT);
}

async function runRound(
  environment: BenchmarkEnvironment,
  prepareRound: RoundFactory,
): Promise<Round> {
  const { workload, count } = await prepareRound();
  let rate = 0;
  const { serverS, redisS } = await measureCpuTime(environment, async () => {
    rate = await runLoad(workload, { count });
  });
  const toUsPerRequest = (seconds: number): number => (seconds * 1e6) / count;
  return { rate, serverUs: toUsPerRequest(serverS), redisUs: toUsPerRequest(redisS) };
}
