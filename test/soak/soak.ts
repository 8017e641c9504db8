// Ten minutes of mixed traffic against the built server, or `SOAK_MINUTES` of it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { randomLcg } from 'd3-random';
import { DataSource } from 'typeorm';
import { buildDataSourceOptions } from '../../src/infrastructure/database/data-source.js';
import { createTestEnvironment } from '../support/environment.js';
import { type ServerProcess, startProcess } from '../support/process.js';
import { type Receiver, startReceiver } from '../support/receiver.js';
import { type RedisServer, startRedis } from '../support/redis.js';
import { readTables, getKeySizes } from '../support/stores.js';
import { waitUntil } from '../support/wait-until.js';
import { createWorkloads } from './workloads.js';

const TRAFFIC_MS = Number(process.env.SOAK_MINUTES ?? 10) * 60_000;
const CLIENT_COUNT = 24;
/** Longer than the retention of finished entries and logged deliveries. */
const RETENTION_MS = 8 * 86_400_000;
/** The JIT compiler keeps optimizing after the warm-up, and its code counts toward the heap. */
const HEAP_TOLERANCE_MB = 4;
/** Keys that are never deleted, and the maximum member count of each. */
const PERMANENT_KEYS: [RegExp, number][] = [
  [/:history:\w+$/, 2048],
  [/:routes$/, 1],
  [/:(uptime|swept|relay:\w+)$/, 4],
  [/{jobs}:[\w-]+:(events|meta|id|pc|marker|stalled-check)$/, 200],
  [/{jobs}:ticks:/, 20],
];

const env = await createTestEnvironment();
const database = env.DATABASE_URL
  ? { url: env.DATABASE_URL }
  : { file: join(env.DATA_DIR!, 'anteroom.sqlite') };
const sql = new DataSource(buildDataSourceOptions(database));
let redis: RedisServer;
let receiver: Receiver;
let server: ServerProcess;

beforeAll(async () => {
  [redis, receiver] = await Promise.all([startRedis(), startReceiver()]);
  server = await startProcess(
    { ...env, REDIS_URL: redis.url, WEBHOOK_RETRY_SCHEDULE_S: '1,2' },
    { nodeArgs: ['--expose-gc', '--import', new URL('probe.js', import.meta.url).href] },
  );
  await sql.initialize();
}, 120_000);

afterAll(async () => {
  await Promise.all([sql.destroy(), server.stop()]);
  await Promise.all([receiver.close(), redis.remove()]);
  rmSync(env.DATA_DIR!, { recursive: true });
});

async function measureHeapMb({ advanceMs = 0 } = {}) {
  const getReadings = () => [...server.output().matchAll(/^heap (\d+)$/gm)];
  const readingIndex = getReadings().length;
  server.child.stdin.write(`${advanceMs}\n`);
  return Number((await waitUntil(() => getReadings()[readingIndex]))[1]) / 2 ** 20;
}

/** The size of every table, and of every Redis key except PERMANENT_KEYS within their limits. */
async function getStoreSizes() {
  // These outlast RETENTION_MS.
  // The usage, history and audit-log specs in test/e2e check their retention.
  const { usage_intervals, history_rows, history_logs, audit_entries, ...tables } =
    await readTables((text) => sql.query(text), 'url' in database);
  const keys = Object.entries(await getKeySizes(redis.client)).filter(
    ([key, size]) =>
      !PERMANENT_KEYS.some(([pattern, maxSize]) => pattern.test(key) && size <= maxSize),
  );
  return Object.fromEntries([
    ...Object.entries(tables).map(([name, rows]) => [name, rows.length]),
    ...keys,
  ]);
}

/** Waits until there is no ticket, session, queued entry or pending delivery. */
function waitUntilIdle() {
  return waitUntil(async () => {
    await delay(1000);
    const outboxes = await redis.client.keys('*:outbox');
    const lengths = await Promise.all(outboxes.map((key) => redis.client.xlen(key)));
    const activeKeyPattern = /(?<!:history):(tickets|sessions|line)$|retries:dl_/;
    expect((await redis.client.keys('*')).filter((key) => activeKeyPattern.test(key))).toEqual([]);
    expect(outboxes.filter((_key, index) => lengths[index])).toEqual([]);
    return true;
  }, 300_000);
}

/**
 * Advances the server's clocks by RETENTION_MS. Redis's clock cannot be advanced, so the TTLs that
 * would have elapsed are set to 1 ms.
 */
async function advancePastRetention() {
  await measureHeapMb({ advanceMs: RETENTION_MS });
  for (const key of await redis.client.keys('*')) {
    const ttlMs = await redis.client.pttl(key);
    if (ttlMs > 0 && ttlMs < RETENTION_MS) await redis.client.pexpire(key, 1);
  }
}

test(
  'once traffic and its retention have passed, store sizes and the heap return to their baseline',
  async () => {
    const workloads = createWorkloads(server.admin, receiver, randomLcg(0.7));
    const [healthyEndpoint, , , failingEndpoint] = workloads.endpoints;
    const tenants = [
      await workloads.createTenantFixture(healthyEndpoint),
      await workloads.createTenantFixture(failingEndpoint),
    ];
    let runCount = 0;
    async function runTraffic(durationMs: number) {
      const endMs = Date.now() + durationMs;
      const runClientLoop = async () => {
        for (; Date.now() < endMs; runCount++) {
          await workloads.runClient(tenants);
          await delay(100);
        }
      };
      await Promise.all(Array.from({ length: CLIENT_COUNT }, runClientLoop));
    }

    // A walk-in queue is first stored in Redis when it is used or changed.
    for (const { queue } of tenants) await queue.updateSettings({});
    const baseline = await getStoreSizes();
    await runTraffic(TRAFFIC_MS / 10);
    await waitUntilIdle();
    const baselineMb = await measureHeapMb();

    await runTraffic(TRAFFIC_MS);
    const peak = {
      mb: await measureHeapMb(),
      keyCount: await redis.client.dbsize(),
      ...(await getStoreSizes()),
    };
    await waitUntilIdle();
    await advancePastRetention();

    const getChangedSizes = async () => {
      const sizes = Object.entries(await getStoreSizes());
      return Object.fromEntries(sizes.filter(([name, size]) => size !== (baseline[name] ?? 0)));
    };
    const isAtBaseline = async () => {
      await delay(2000);
      const isHeapAtBaseline = (await measureHeapMb()) < baselineMb + HEAP_TOLERANCE_MB;
      return isHeapAtBaseline && Object.keys(await getChangedSizes()).length === 0;
    };
    await waitUntil(isAtBaseline, 90_000).catch(() => undefined);

    const endMb = await measureHeapMb();
    const webhookCount = workloads.endpoints.reduce(
      (sum, endpoint) => sum + endpoint.received.length,
      0,
    );
    process.stdout.write(
      `${runCount} client runs, ${webhookCount} webhooks, statuses ${[...workloads.statusCounts].join(' ')}\n` +
        `Redis keys: ${peak.keyCount} under traffic, ${await redis.client.dbsize()} after\n` +
        `Logged deliveries: ${peak.deliveries} under traffic\n` +
        `Heap, MB: ${[baselineMb, peak.mb, endMb].map((mb) => mb.toFixed(1)).join(' → ')}\n`,
    );
    expect(peak.deliveries).toBeGreaterThan(0);
    expect(workloads.statusCounts.get(500)).toBeUndefined();
    expect(await getChangedSizes()).toEqual({});
    expect(endMb).toBeLessThan(baselineMb + HEAP_TOLERANCE_MB);
    expect(server.output()).not.toContain('"level":"error"');
  },
  TRAFFIC_MS * 1.1 + 900_000,
);
