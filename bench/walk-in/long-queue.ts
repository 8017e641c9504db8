import type { Redis } from 'ioredis';
import pLimit from 'p-limit';
import { SHARDS } from '../../src/infrastructure/redis/shards.js';
import type { MockEndpoint } from '../../test/support/receiver.js';
import { createTenant } from '../../test/support/tenants.js';
import { waitUntil } from '../../test/support/wait-until.js';
import { createQueue, type WalkInQueue } from '../../test/support/walk-in.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { type Results, computeMedian, formatMs, measureMs } from '../harness/measurements.js';

const METADATA = { name: 'A. Patient', phone: '+6500000000' };
const WARM_UP_DEQUEUES = 300;
const ROUND_COUNT = 9;

interface WalkInFixture {
  queue: WalkInQueue;
  endpoint: MockEndpoint;
  entryIds: string[];
}

type RoundResult = {
  dequeueMs: number;
  dequeuedEventMs: number;
  lastEventMs: number;
  correctCount: number;
};

/** Dequeues from a short and a long queue alternately, with every event signed, sent and logged. */
export async function measureLongQueue(environment: BenchmarkEnvironment): Promise<Results> {
  const [short, long] = [
    await createFixture(environment, 10),
    await createFixture(environment, 10_000),
  ];
  for (let index = 0; index < WARM_UP_DEQUEUES; index++) await dequeueAndRefill(short);

  await environment.redis.config('SET', 'slowlog-log-slower-than', 200, 'slowlog-max-len', 100_000);
  await environment.redis.slowlog('RESET');
  const [shortResults, longResults]: [RoundResult[], RoundResult[]] = [[], []];
  for (let round = 0; round < ROUND_COUNT; round++) {
    for (const [fixture, results] of [
      [short, shortResults],
      [long, longResults],
    ] as const) {
      await waitForEmptyOutboxes(environment.redis);
      results.push(await dequeueAndRefill(fixture));
    }
  }
  const slowlog = (await environment.redis.slowlog('GET', -1)) as [
    number,
    number,
    micros: number,
  ][];

  const getMedian = (rounds: RoundResult[], key: keyof RoundResult): number =>
    computeMedian(rounds.map((round) => round[key]));
  const [shortMs, longMs] = [
    getMedian(shortResults, 'dequeueMs'),
    getMedian(longResults, 'dequeueMs'),
  ];
  const receivedCount = longResults.reduce((sum, round) => sum + round.correctCount, 0);
  return {
    'Dequeue from a queue of 10': formatMs(shortMs),
    'Dequeue from a queue of 10,000': `${formatMs(longMs)}, ${(longMs / shortMs).toFixed(2)} times that`,
    'Its dequeued event is received after': formatMs(getMedian(longResults, 'dequeuedEventMs')),
    'Its last position event is received after': formatMs(getMedian(longResults, 'lastEventMs')),
    'Correct position events received': `${receivedCount} of ${ROUND_COUNT * (long.entryIds.length - 1)}`,
    'The slowest Redis script or command': formatMs(
      Math.max(...slowlog.map(([, , micros]) => micros)) / 1000,
    ),
  };
}

async function createFixture(
  { server, receiver }: BenchmarkEnvironment,
  length: number,
): Promise<WalkInFixture> {
  const [{ secret }, endpoint] = [await createTenant(server.admin), receiver.createEndpoint()];
  const settings = { webhook_url: endpoint.url, webhook_secret: 'bench', max_entries: length };
  const fixture: WalkInFixture = {
    queue: await createQueue(secret, settings),
    endpoint,
    entryIds: [],
  };
  await pLimit(32).map(Array(length).keys(), () => joinQueue(fixture));
  return fixture;
}

async function joinQueue({ queue, entryIds }: WalkInFixture): Promise<void> {
  const { id, position } = (await queue.join(METADATA)) as { id: string; position: number };
  entryIds[position - 1] = id;
}

async function dequeueAndRefill(fixture: WalkInFixture): Promise<RoundResult> {
  const { queue, endpoint, entryIds } = fixture;
  const startMs = performance.now();
  const dequeueMs = await measureMs(() => queue.dequeue());
  await waitUntil(() => endpoint.received.length >= entryIds.length, 60_000);

  const received = endpoint.received.splice(0);
  const events = received.map(({ body }) => body as { entry_id: string; position?: number });
  const correctEvents = events.filter(
    ({ entry_id, position }) => position && entryIds[position] === entry_id,
  );
  const dequeuedEvent = received[events.findIndex(({ position }) => !position)];
  entryIds.shift();
  await joinQueue(fixture);
  return {
    dequeueMs,
    dequeuedEventMs: (dequeuedEvent?.atMs ?? NaN) - startMs,
    lastEventMs: (received.at(-1)?.atMs ?? NaN) - startMs,
    correctCount: new Set(correctEvents.map(({ entry_id }) => entry_id)).size,
  };
}

/** An outbox is empty once its events are logged, so each dequeue starts on an idle server. */
async function waitForEmptyOutboxes(redis: Redis): Promise<void> {
  const getLengths = (): Promise<number[]> =>
    Promise.all(SHARDS.map((shard) => redis.xlen(`${shard}outbox`)));
  await waitUntil(async () => (await getLengths()).every((length) => length === 0));
}
