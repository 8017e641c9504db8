// `npm run test:faults`. docs/operations.md describes the options.
import { randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { createAuthority } from '../support/certificates.js';
import { createTempDirectory } from '../support/temp-resources.js';
import { hasDefiniteResponse } from './history.js';
import { FAULTS } from './injections/registry.js';
import { type Topology, TOPOLOGIES } from './deployment/test-deployment.js';
import { runFaultTest } from './run.js';

const MAX_PRINTED_VIOLATIONS = 20;

const { values: options } = parseArgs({
  options: {
    seed: { type: 'string', default: randomBytes(4).toString('hex') },
    on: { type: 'string', default: TOPOLOGIES.join() },
    only: { type: 'string', default: Object.keys(FAULTS).join() },
    count: { type: 'string' },
  },
});

function parseNameList(option: 'on' | 'only', validNames: readonly string[]) {
  const names = options[option].split(',');
  if (names.every((name) => validNames.includes(name))) return names;
  console.error(`--${option} must be a comma-separated list of: ${validNames.join()}`);
  process.exit(2);
}

const [topologies, faults] = [
  parseNameList('on', TOPOLOGIES) as Topology[],
  parseNameList('only', Object.keys(FAULTS)),
];
const { seed } = options;
const count = options.count === undefined ? undefined : Number(options.count);
const interrupted = new Promise<never>((_resolve, reject) => {
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => reject(new Error(signal)));
});
const certificateDirectory = createTempDirectory();
process.on('exit', () => rmSync(certificateDirectory, { recursive: true }));
process.env.NODE_EXTRA_CA_CERTS = await createAuthority(certificateDirectory);

for (const topology of topologies) {
  console.log(`${topology}, seed ${seed}`);
  const testOptions = {
    topology,
    seed,
    faults,
    count,
    report: (line: string) => console.log(`  ${line}`),
  };
  await using cleanup = new AsyncDisposableStack();
  const result = await Promise.race([runFaultTest(testOptions, cleanup), interrupted]);
  const { violations, history, runCount, dataLossRunCount, eventCount } = result;
  const requests = history.clientRuns.flatMap(({ requests }) => requests);
  const responseCount = requests.filter(hasDefiniteResponse).length;
  const sessionCount = Object.values(history.usageByWorkspace)
    .flat()
    .reduce((sum, row) => sum + row.sessions_started, 0);
  console.log(
    `${result.faults.length} faults, ${requests.length} requests (${responseCount} with a status below 500), ` +
      `${runCount} client runs (${dataLossRunCount} spanning a data loss), ${eventCount} events, ` +
      `${sessionCount} sessions in usage: ${violations.length} violations`,
  );
  if (violations.length === 0) continue;

  const resultPath = join(createTempDirectory(), 'run.json');
  writeFileSync(resultPath, JSON.stringify(result));
  const rerunArgs = Object.entries({ ...options, on: topology }).map(
    ([name, value]) => `--${name} ${value}`,
  );
  console.log(violations.slice(0, MAX_PRINTED_VIOLATIONS).join('\n'));
  console.log(`Seed ${seed} failed. The history and the servers' output are in ${resultPath}`);
  console.log(`npm run test:faults -- ${rerunArgs.join(' ')}`);
  process.exitCode = 1;
}
process.exit();
