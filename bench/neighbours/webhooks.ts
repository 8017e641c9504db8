import { runConcurrently } from '../../test/support/fleet.js';
import { MockEndpoint } from '../../test/support/receiver.js';
import { createTenant } from '../../test/support/tenants.js';
import { createQueue } from '../../test/support/walk-in.js';
import { createEndpoint } from '../../test/support/webhooks.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { formatRate } from '../harness/measurements.js';
import { populateQueue } from '../seats/queue-fixture.js';
import { type Neighbour, repeatStep } from './neighbour.js';

const ENDPOINT_COUNT = 20;
const WAITING_COUNT = 50_000;
const WALK_IN = { queueCount: 4, entryCount: 1000, metadata: { notes: 'x'.repeat(8000) } };

/** 50,000 waiting, whose queue moves ten times a second, and 20 endpoints that respond with `status`. */
export async function createEndpointsNeighbour(
  environment: BenchmarkEnvironment,
  status: number,
): Promise<Neighbour> {
  const url = await startReceiver(environment, status);
  const { fleet, tickets } = await populateQueue(environment, { seats: 0, waiting: WAITING_COUNT });
  for (let index = 0; index < ENDPOINT_COUNT; index++)
    await createEndpoint(fleet.secret, new MockEndpoint(url), { events: ['queue.*'] });
  return {
    start: (signal) =>
      repeatStep(() => fleet.cancel(tickets.shift()?.ticket as string), 100, signal),
    describeWork: (elapsedS) => describeAttempts(environment, elapsedS),
  };
}

/** Long walk-in queues with 8 KiB of metadata per entry, each called twice a second. */
export async function createWalkInNeighbour(environment: BenchmarkEnvironment): Promise<Neighbour> {
  const settings = { webhook_url: await startReceiver(environment, 204), webhook_secret: 'bench' };
  const { secret } = await createTenant(environment.server.admin);
  const queues = await runConcurrently(WALK_IN.queueCount, () => createQueue(secret, settings));
  for (const queue of queues)
    await runConcurrently(WALK_IN.entryCount, () => queue.join(WALK_IN.metadata));
  return {
    start: (signal) =>
      repeatStep(() => Promise.all(queues.map((queue) => queue.dequeue())), 500, signal),
    describeWork: (elapsedS) => describeAttempts(environment, elapsedS),
  };
}

export async function startReceiver(
  environment: BenchmarkEnvironment,
  status: number,
): Promise<string> {
  const receiver = await environment.forkServer(new URL('status-receiver.ts', import.meta.url));
  return `${receiver.baseUrl().replace('http', 'https')}/${status}`;
}

async function describeAttempts(
  { server }: BenchmarkEnvironment,
  elapsedS: number,
): Promise<string> {
  const { text } = await server.admin.get('/metrics');
  return `attempts ${formatRate(Number(/_delivery_attempt_seconds_count (\d+)/.exec(text)?.[1]) / elapsedS)}`;
}
