import { setTimeout as delay } from 'node:timers/promises';
import { join } from 'node:path';
import Sqlite from 'libsql';
import { request } from 'undici';
import { expectSuccess } from '../test/support/api.js';
import type { BenchmarkEnvironment } from './harness/environment.js';
import {
  computeQuantile,
  formatMs,
  measureMs,
  type Results,
  runInterleaved,
} from './harness/measurements.js';
import { readResourceUsage } from './harness/resource-usage.js';
import { measurePagination } from './lists.js';
import { populateQueue } from './seats/queue-fixture.js';

const TICKET_COUNT = Number(process.env['SUPPORT_TICKETS'] ?? 1_000_000);
const [WORKSPACE_COUNT, DAY_COUNT, DAY_MS] = [1000, 365, 86_400_000];

/** Measures a lookup in a long queue, polls during its drain, the resulting history, and an export. */
export async function measureSupport(environment: BenchmarkEnvironment): Promise<Results> {
  const exportResult = await measureExport(environment);
  const { fleet } = await populateQueue(environment, {
    seats: 0,
    waiting: TICKET_COUNT - 1,
    body: { subject: 'crowd' },
  });
  await fleet.join({ subject: 'ann' });
  const { lookupMs } = await runInterleaved(31, {
    lookupMs: () =>
      measureMs(() => expectSuccess(fleet.secret.get('/api/v1/sessions/queue?subject=ann'))),
  });

  const neighbour = await fleet.addTenant();
  const ticket = await neighbour.join();
  await neighbour.getStatus(ticket);
  const latenciesMs: number[] = [];
  let isDrained = false;
  const drainMs = measureMs(() =>
    fleet.drain({ workspace_id: (fleet.workspace as { id: string }).id }),
  ).finally(() => (isDrained = true));
  const hasPendingHistory = async (): Promise<boolean> =>
    (await environment.redis.keys('*:visit-schedule')).length > 0;
  const copyMs = await measureMs(async () => {
    while (!isDrained || (await hasPendingHistory())) {
      latenciesMs.push(await measureMs(() => neighbour.getStatus(ticket)));
      await delay(5);
    }
  });

  return {
    [`A lookup by subject among ${TICKET_COUNT.toLocaleString('en-US')} tickets`]:
      formatMs(lookupMs),
    'Draining them; until their history is stored': `${formatMs(await drainMs)}; ${formatMs(copyMs)}`,
    'A concurrent poll: p99; slowest': `${formatMs(computeQuantile(latenciesMs, 0.99))}; ${formatMs(Math.max(...latenciesMs))}`,
    'A page of the history': await measurePagination(fleet.secret, '/api/v1/history'),
    "A year's daily usage of 1,000 workspaces as CSV": exportResult,
  };
}

async function measureExport(environment: BenchmarkEnvironment): Promise<string> {
  const { server, dataDir } = environment;
  const todayMs = Date.now() - (Date.now() % DAY_MS);
  const sqlite = new Sqlite(join(dataDir, 'anteroom.sqlite'), { timeout: 5000 });
  sqlite.exec(`
    WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT ${WORKSPACE_COUNT * DAY_COUNT})
    INSERT INTO usage_intervals SELECT 'workspace:day', ${todayMs} - (${DAY_COUNT} - n / ${WORKSPACE_COUNT}) * ${DAY_MS},
      printf('ws_%021d', n % ${WORKSPACE_COUNT}), 'fleet_0', 90, 5, 5, 9000000, 10, 20, '{"0":40,"12":30,"95":10}'
    FROM numbers`);
  sqlite.close();

  const { serverBytes: initialBytes } = await readResourceUsage(environment);
  let [lineCount, peakBytes, isDone] = [0, initialBytes, false];
  const exportMs = measureMs(async () => {
    const { body } = await request(`${server.url}/api/v1/admin/usage?interval=day&format=csv`, {
      headers: { authorization: `Bearer ${server.admin.credential}` },
    });
    for await (const chunk of body) lineCount += String(chunk).split('\n').length - 1;
  }).finally(() => (isDone = true));
  for (; !isDone; await delay(250)) {
    peakBytes = Math.max(peakBytes, (await readResourceUsage(environment)).serverBytes);
  }
  const [initialMb, peakMb] = [initialBytes, peakBytes].map((bytes) => Math.round(bytes / 2 ** 20));
  return `${(lineCount - 1).toLocaleString('en-US')} rows in ${formatMs(await exportMs)}, memory from ${initialMb} to ${peakMb} MB`;
}
