import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { SESSIONS_PATH } from '../../test/support/fleet.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import type { Results } from '../harness/measurements.js';
import { formatRequest } from '../harness/load.js';
import { measureCoreUsage, readResourceUsage } from '../harness/resource-usage.js';
import { type QueueFixture, populateQueue } from './queue-fixture.js';

const CLIENT_COUNT = 10_000;
const POLL_INTERVAL_MS = 3000;
const STEP_MS = 10;
const MEASUREMENT_MS = 12_000;

/** Opens one connection per request, sends the request, and waits for the first response bytes. */
export function connectAll(
  { server }: BenchmarkEnvironment,
  requests: string[],
): Promise<Socket[]> {
  return pLimit(64).map(requests, async (request) => {
    const socket = connect(Number(new URL(server.url).port), '127.0.0.1');
    socket.write(request);
    await once(socket, 'data');
    return socket.resume();
  });
}

/** Measures CPU usage while the queue advances by one position per second. */
function measureAdvancingQueue(
  environment: BenchmarkEnvironment,
  { fleet, tickets }: QueueFixture,
): Promise<number> {
  return measureCoreUsage(environment, async () => {
    for (const { ticket } of tickets.splice(0, MEASUREMENT_MS / 1000)) {
      await Promise.all([fleet.cancel(ticket), delay(1000)]);
    }
  });
}

/** 10,000 clients on event streams, and then the same clients polling at `retry_after`. */
export async function measureStreams(environment: BenchmarkEnvironment): Promise<Results> {
  const fixture = await populateQueue(environment, {
    waiting: CLIENT_COUNT + 100,
    settings: { max_retry_after_s: POLL_INTERVAL_MS / 1000 },
  });
  const buildRequests = (suffix: string): string[] =>
    fixture.tickets
      .slice(-CLIENT_COUNT)
      .map(({ key, ticket }) =>
        formatRequest('GET', `${SESSIONS_PATH}/queue/${ticket}${suffix}`, key),
      );

  const before = await readResourceUsage(environment);
  const streams = await connectAll(environment, buildRequests('/events'));
  await fixture.fleet.patch({ idle_s: 12 });
  await delay(POLL_INTERVAL_MS);
  const streamingCores = await measureAdvancingQueue(environment, fixture);
  const bytesPerStream =
    ((await readResourceUsage(environment)).serverBytes - before.serverBytes) / CLIENT_COUNT;
  for (const socket of streams) socket.destroy();

  const polls = buildRequests('');
  const pollers = await connectAll(environment, polls);
  const startMs = performance.now();
  let sentCount = 0;
  const pollTimer = setInterval(() => {
    const dueCount = ((performance.now() - startMs) / POLL_INTERVAL_MS) * CLIENT_COUNT;
    for (; sentCount < dueCount; sentCount++)
      pollers[sentCount % CLIENT_COUNT]?.write(polls[sentCount % CLIENT_COUNT] as string);
  }, STEP_MS);
  const pollingCores = await measureAdvancingQueue(environment, fixture);
  clearInterval(pollTimer);
  for (const socket of pollers) socket.destroy();

  const { waiting } = (await fixture.fleet.getStats()) as { waiting: number };
  if (waiting < CLIENT_COUNT)
    throw new Error(`Expected at least ${CLIENT_COUNT} waiting tickets, got ${waiting}.`);
  const formatCoreUsage = (cores: number): string => `${(cores * 100).toFixed(1)}% of a core`;
  return {
    '10,000 clients polling every 3 s': formatCoreUsage(pollingCores),
    'The same on event streams': `${formatCoreUsage(streamingCores)}, ${(streamingCores / pollingCores).toFixed(2)} of that`,
    'Memory for a stream': `${(bytesPerStream / 1000).toFixed(1)} KB`,
  };
}
