// `npm run bench` runs every part; `npm run bench -- polls scale` runs those named.
import { cpus } from 'node:os';
import { type BenchmarkEnvironment, withEnvironment } from './harness/environment.js';
import type { Results } from './harness/measurements.js';
import { measureLists } from './lists.js';
import { measureNeighbours } from './neighbours/neighbours.js';
import { measureCredentials } from './seats/credentials.js';
import { measureExpiry } from './seats/expiry.js';
import { measurePersonas, measureWorkspaces } from './seats/fair-shares.js';
import { measureGate } from './seats/gate.js';
import { measureIdle } from './seats/idle.js';
import { measureLaunch } from './seats/launch.js';
import { measureOperations } from './seats/operations.js';
import { measurePolls } from './seats/polls.js';
import { measureAgainstRelease } from './seats/released.js';
import { measureScale } from './seats/scale.js';
import { measureStreams } from './seats/streams.js';
import { measureBurst, measureWaiters } from './seats/waiters.js';
import { measureSupport } from './support.js';
import { measureLongQueue } from './walk-in/long-queue.js';
import { measureWalkInRoutes } from './walk-in/routes.js';
import { measureClaimable, measureIsolation } from './webhooks/claimable.js';
import { measureThroughput } from './webhooks/throughput.js';

/** Each part runs against a new server. */
const PARTS: Record<string, (environment: BenchmarkEnvironment) => Promise<Results>> = {
  polls: measurePolls,
  released: measureAgainstRelease,
  waiters: measureWaiters,
  burst: measureBurst,
  credentials: measureCredentials,
  gate: measureGate,
  scale: measureScale,
  workspaces: measureWorkspaces,
  personas: measurePersonas,
  operations: measureOperations,
  expiry: measureExpiry,
  launch: measureLaunch,
  streams: measureStreams,
  claimable: measureClaimable,
  deliveries: measureThroughput,
  isolation: measureIsolation,
  neighbours: measureNeighbours,
  lists: measureLists,
  support: measureSupport,
  'walk-in': measureWalkInRoutes,
  'long-queue': measureLongQueue,
  idle: measureIdle,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const parts = names.map((name) => {
  const measure = PARTS[name];
  if (measure) return { name, measure };
  console.error(
    `Unknown benchmark part "${name}". Expected one of: ${Object.keys(PARTS).join(', ')}.`,
  );
  process.exit(1);
});

console.log(`Node ${process.versions.node} on ${cpus().length} cores of ${cpus()[0]?.model}`);
for (const { name, measure } of parts) {
  console.log(`\n${name}`);
  for (const [label, value] of Object.entries(await withEnvironment(measure))) {
    console.log(`  ${label.padEnd(56)} ${value}`);
  }
}
