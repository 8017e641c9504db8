import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { expectSuccess } from '../support/api.js';
import { createFleet, SESSIONS_PATH } from '../support/fleet.js';
import { type RedisServer, startRedis } from '../support/redis.js';
import { TestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';
import { createQueue } from '../support/walk-in.js';
import { DeadlineWatchdogService } from '../../src/modules/deadlines/deadline-watchdog.service.js';

let redis: RedisServer;
let testApp: TestApp;
beforeAll(async () => {
  redis = await startRedis({ appendfsync: 'always' });
  const env = { REDIS_URL: redis.url, REDIS_CLUSTER_URLS: undefined };
  testApp = await new TestApp({ env, clock: Math.floor(Date.now() / 60_000) * 60_000 }).start();
});
afterAll(() => testApp.remove().then(() => redis.remove()));

const scanShards = () => testApp.server.app.get(DeadlineWatchdogService).scanShards();

/** Unlike `advanceClock`, which writes uptime durably, this records it as a running node does. */
async function runFor(durationMs: number) {
  for (let elapsedMs = 0; elapsedMs < durationMs; elapsedMs += 1000) {
    await testApp.simulateOutage(1000);
  }
}

async function readInfoField(name: string) {
  return Number(new RegExp(`${name}:(\\d+)`).exec(await redis.client.info('persistence'))?.[1]);
}

async function restartRedis() {
  await redis.stop('SIGKILL');
  await redis.start();
  await waitUntil(() => testApp.advanceClock(0).then(() => true));
}

test('polls, heartbeats and uptime records are not written to the append-only file', async () => {
  const fleet = await createFleet(testApp.admin, { settings: { idle_s: 600 } });
  const [session, ticket] = [await fleet.mint(), await fleet.join()];
  const sendHeartbeat = () =>
    expectSuccess(fleet.secret.post(`${SESSIONS_PATH}/${session.session_id}/heartbeat`));
  await sendHeartbeat();

  // An attempt fails if it coincides with background work, such as acknowledging an event.
  await waitUntil(async () => {
    const sizeBefore = await readInfoField('aof_current_size');
    await testApp.simulateOutage(1);
    await Promise.all([fleet.poll(ticket), fleet.getStatus(ticket), sendHeartbeat(), scanShards()]);
    return (await readInfoField('aof_current_size')) === sizeBefore;
  }, 5000);
  await fleet.cancel(ticket);
});

test.each([false, true])(
  'a Redis restart renews idle windows (append-only file rewritten: %s)',
  async (isRewritten) => {
    const fleet = await createFleet(testApp.admin, { pods: {}, settings: { idle_s: 10 } });
    const ticket = await fleet.join();
    await runFor(7000);
    if (isRewritten) {
      await redis.client.bgrewriteaof();
      await waitUntil(async () => (await readInfoField('aof_rewrite_in_progress')) === 0);
    }
    await runFor(2000);
    await fleet.poll(ticket);
    await restartRedis();

    await runFor(9000);
    expect(await fleet.getStats()).toMatchObject({ waiting: 1 });
    await runFor(2000);
    expect(await fleet.getStats()).toMatchObject({ waiting: 0 });
  },
);

test("a Redis restart extends an entry's TTL by at most one checkpoint interval", async () => {
  const queue = await createQueue((await createFleet(testApp.admin)).secret, { entry_ttl: 60 });
  const entry = await queue.join();
  await runFor(30_000);
  await restartRedis();
  await runFor(29_000);
  expect(await queue.getEntry(entry)).toMatchObject({ state: 'waiting' });
  await runFor(3000);
  expect(await queue.getEntry(entry)).toMatchObject({ state: 'expired' });
});

test('polls reach a replica', async () => {
  const fleet = await createFleet(testApp.admin, { pods: {} });
  const ticket = await fleet.join();
  await redis.client.config('SET', 'repl-diskless-sync-delay', 0);
  const replica = await startRedis({ replicaof: `127.0.0.1 ${redis.port}` });
  try {
    const [key] = await redis.client.keys(`*${fleet.id}:tickets`);
    const readTickets = ({ client }: RedisServer) => client.hvalsBuffer(key!);
    const [recordBefore] = await waitUntil(async () => {
      const records = await readTickets(replica);
      return records.length > 0 ? records : undefined;
    });
    await runFor(1000);
    await fleet.poll(ticket);
    await waitUntil(async () => !(await readTickets(replica))[0]!.equals(recordBefore!));
    expect(await readTickets(replica)).toEqual(await readTickets(redis));
  } finally {
    await replica.remove();
  }
});
