// Compares the wait estimate with other waiting rooms' formulas on simulated fleets.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { mean, min } from 'd3-array';
import { loadSessionDurations } from './session-durations.js';
import { parseOptionsOrExit, parseIntegerOption } from './options.js';
import { CLINIC_METHODS, measureClinicErrors } from './clinic-day.js';
import { BASELINES } from './baselines.js';
import { renderPlot } from './plot.js';
import { type Scenario, createScenarios } from './scenarios.js';
import {
  computeErrorRatio,
  computeMeanErrorS,
  computeOracleRatio,
  type Outcome,
} from './scores.js';
import { createSharedScenarios } from './shared-scenarios.js';
import { runTrial } from './trial.js';

const USAGE =
  'npm run bench:eta -- [--lengths FILE] [--seed N] [--waiters N] [--only TEXT] [--plot FILE.svg]';
const METHODS = ['Anteroom', ...BASELINES, 'oracle'] as const;
const PLOTTED_SCENARIOS = ['steady', 'high abandonment', 'launch'];

const options = parseOptionsOrExit(USAGE, () => {
  const { values } = parseArgs({
    options: {
      lengths: { type: 'string' },
      seed: { type: 'string', default: '1' },
      waiters: { type: 'string', default: '1000' },
      only: { type: 'string', default: '' },
      plot: { type: 'string' },
    },
  });
  const { steady, core, variants } = createScenarios(loadSessionDurations(values.lengths));
  const groups = [core, variants, createSharedScenarios(steady)].map((scenarios) =>
    scenarios.filter(({ name }) => name.includes(values.only)),
  );
  const hasClinic = 'clinic'.includes(values.only);
  if (groups.flat().length === 0 && !hasClinic)
    throw new Error(`--only "${values.only}" matches no scenario name`);
  return {
    groups,
    hasClinic,
    isComplete: values.only === '',
    seed: parseIntegerOption('seed', values.seed, 0, 2 ** 31 - 1),
    waiters: parseIntegerOption('waiters', values.waiters, 50, 100_000),
    plotFile: values.plot,
  };
});

function printRow(name: string, cells: readonly string[]): void {
  console.log(name.padEnd(24) + cells.map((cell) => cell.padStart(11)).join(''));
}

function runScenario(scenario: Scenario): { name: string; outcomes: Outcome[] } {
  const outcomes = runTrial(scenario, options.seed, options.waiters);
  printRow(scenario.name, [
    (mean(outcomes, (outcome) => outcome.waitedS) ?? 0).toFixed(0),
    ...METHODS.map((method) => computeMeanErrorS(outcomes, method).toFixed(1)),
    `${computeErrorRatio(outcomes).toFixed(2)}x`,
    `${computeOracleRatio(outcomes).toFixed(2)}x`,
  ]);
  return { name: scenario.name, outcomes };
}

console.log('Mean absolute error, in seconds, of the estimate given on joining.');
console.log(
  `About ${options.waiters} queued and admitted clients in each fleet scenario, seed ${options.seed}.\n`,
);
const hasFleets = options.groups.flat().length > 0;
if (hasFleets) printRow('scenario', ['mean wait', ...METHODS, 'ratio', 'vs oracle']);
const [coreResults = [], ...otherResults] = options.groups.map((scenarios) => {
  const groupResults = scenarios.map(runScenario);
  if (scenarios.length > 0) console.log();
  return groupResults;
});
const results = [coreResults, ...otherResults].flat();

if (hasFleets) {
  console.log(`The ratio is the best baseline's error divided by Anteroom's.`);
  console.log(`"vs oracle" is Anteroom's error divided by the oracle's.`);
}
if (options.isComplete) {
  const coreRatio = Math.exp(
    mean(coreResults, ({ outcomes }) => Math.log(computeErrorRatio(outcomes))) ?? 0,
  );
  const minRatio = min(results, ({ outcomes }) => computeErrorRatio(outcomes)) ?? 0;
  console.log(
    `Geometric mean ratio over the first ${coreResults.length}: ${coreRatio.toFixed(2)}x`,
  );
  console.log(`Minimum ratio over all scenarios: ${minRatio.toFixed(2)}x`);
}

if (options.hasClinic) {
  console.log('\nA walk-in queue. The baseline is position times the mean interval between calls.');
  printRow('scenario', ['mean wait', ...CLINIC_METHODS, '÷ baseline']);
  for (const { name, meanWaitS, errorS } of await measureClinicErrors(options.seed)) {
    printRow(name, [
      meanWaitS.toFixed(0),
      ...CLINIC_METHODS.map((method) => errorS[method].toFixed(1)),
      (errorS.Anteroom / errorS.baseline).toFixed(2),
    ]);
  }
  console.log(
    'The oracle knows the service-time distributions, and when an absent counter returns.',
  );
  console.log('"scheduled" is an oracle that also knows the hours of later breaks and closings.');
  console.log(`"÷ baseline" is Anteroom's error divided by the baseline's.`);
}

if (options.plotFile) {
  writeFileSync(
    options.plotFile,
    renderPlot(results.filter(({ name }) => PLOTTED_SCENARIOS.includes(name))),
  );
}
