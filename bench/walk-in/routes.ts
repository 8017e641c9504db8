import type { Api } from '../../test/support/api.js';
import { createTenant } from '../../test/support/tenants.js';
import { createQueue, type WalkInQueue } from '../../test/support/walk-in.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { type Results, formatRate } from '../harness/measurements.js';
import { hasStatus, formatRequest, runLoad, type Workload } from '../harness/load.js';
import { measurePagination } from '../lists.js';

const QUEUE_LENGTH = 10_000;

interface WalkInFixture {
  secret: Api;
  queue: WalkInQueue;
  joins: Workload;
  dequeues: Workload;
}

/** A new tenant's empty queue for 10,000 entries, with no webhook. */
export async function createWalkInFixture({
  server,
}: BenchmarkEnvironment): Promise<WalkInFixture> {
  const { secret } = await createTenant(server.admin);
  const queue = await createQueue(secret, { max_entries: QUEUE_LENGTH });
  function createWorkload(route: string, body: object, status: number): Workload {
    const text = formatRequest('POST', `${queue.path}/${route}`, secret.credential, body);
    const isCorrect = (response: string): boolean => hasStatus(response, status);
    return { url: server.url, buildRequest: () => text, isCorrect };
  }
  const joins = createWorkload('entries', { metadata: { name: 'A. Patient' } }, 201);
  return { secret, queue, joins, dequeues: createWorkload('dequeue', {}, 200) };
}

/** Fills a queue, pages through it, and empties it. */
export async function measureWalkInRoutes(environment: BenchmarkEnvironment): Promise<Results> {
  const { secret, queue, joins, dequeues } = await createWalkInFixture(environment);
  const joinRate = await runLoad(joins, { count: QUEUE_LENGTH });
  const pages = await measurePagination(secret, `${queue.path}/entries`);
  const dequeueRate = await runLoad(dequeues, { count: QUEUE_LENGTH });

  return {
    Joins: formatRate(joinRate),
    Dequeues: formatRate(dequeueRate),
    'A page of the entries': pages,
  };
}
