// Prints the scores of shortened scenarios as JSON. It runs as a child process, because numeric code
// is about ten times slower in Jest's sandbox.
import { createScenarios, type Scenario } from '../../bench/eta/scenarios.js';
import { computeErrorRatio, computeOracleRatio } from '../../bench/eta/scores.js';
import { loadSessionDurations } from '../../bench/eta/session-durations.js';
import { createSharedScenarios } from '../../bench/eta/shared-scenarios.js';
import { runTrial } from '../../bench/eta/trial.js';

const TRIALS: [name: string, overrides: Partial<Scenario>, sampleSize: number][] = [
  ['high abandonment', { durationS: 6 * 3600, getSeatCount: () => 15 }, 60],
  ['capped workspace', { durationS: 12 * 3600 }, 40],
  ['unequal weights', { durationS: 6 * 3600 }, 40],
  ['200 small workspaces', { durationS: 4 * 3600 }, 40],
  ['rate-limited launch', { runCount: 1 }, 40],
];

const { steady, core } = createScenarios(loadSessionDurations(undefined));
const scenarios = [...core, ...createSharedScenarios(steady)];
const scores = TRIALS.map(([name, overrides, sampleSize]) => {
  const scenario = scenarios.find((each) => each.name === name) as Scenario;
  const outcomes = runTrial({ ...scenario, ...overrides }, 1, sampleSize);
  return [
    name,
    { errorRatio: computeErrorRatio(outcomes), oracleRatio: computeOracleRatio(outcomes) },
  ];
});
console.log(JSON.stringify(Object.fromEntries(scores)));
