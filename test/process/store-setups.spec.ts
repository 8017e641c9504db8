// Production configurations of Redis and SQLite, and their failure modes.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { type AddressInfo, connect } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { expect, jest, test } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { DatabaseService } from '../../src/infrastructure/database/database.service.js';
import { getShard } from '../../src/infrastructure/redis/shards.js';
import { TestApp } from '../support/test-app.js';
import { expectSuccess, getErrorSummary } from '../support/api.js';
import { createTrustedIdentity } from '../support/certificates.js';
import { createTestEnvironment } from '../support/environment.js';
import { openEventStream } from '../support/event-stream.js';
import { createFleet, SESSIONS_PATH } from '../support/fleet.js';
import { startProcess } from '../support/process.js';
import { startRedis, startRedisCluster } from '../support/redis.js';
import { useCleanupStack } from '../support/cleanup-stack.js';
import { waitUntil } from '../support/wait-until.js';

const ACCOUNTS_PATH = '/api/v1/admin/accounts';

const cleanup = useCleanupStack();
const logError = jest.spyOn(Logger.prototype, 'error').mockReturnValue();

async function removeAfterTest<T extends { remove(): Promise<unknown> }>(
  pendingResource: Promise<T>,
) {
  const resource = await pendingResource;
  cleanup.defer(() => resource.remove());
  return resource;
}

function startServerOn(env: Record<string, string | undefined>) {
  return removeAfterTest(new TestApp({ env, clock: 'real' }).start());
}

async function startProcessOn(stores: object) {
  const env = await createTestEnvironment();
  const server = await startProcess({ ...env, ...stores });
  cleanup.defer(() => server.stop().then(() => rmSync(env.DATA_DIR!, { recursive: true })));
  return server;
}

test('after SQLite has been full once, acknowledged writes are still committed', async () => {
  const testApp = await startServerOn({ DATABASE_URL: undefined });
  const { admin } = testApp;
  const limitPages = (count: number) =>
    testApp.server.app
      .get(DatabaseService)
      .write((sql) => sql.query(`PRAGMA max_page_count = ${count}`));
  const createAccount = (name: string) => admin.post(ACCOUNTS_PATH, { name });

  await limitPages(1);
  await waitUntil(async () => (await createAccount('x'.repeat(128))).status === 503);
  await limitPages(1e9);
  expect(await getErrorSummary(admin.patch(`${ACCOUNTS_PATH}/acct_none`, { name: 'x' }))).toBe(
    '404 not_found',
  );
  const { id } = await expectSuccess(createAccount('Kept'));
  await testApp.restart();
  expect(await expectSuccess(admin.get(`${ACCOUNTS_PATH}/${id}`))).toMatchObject({ name: 'Kept' });
});

test('while a cluster migrates a slot, its fleets respond with 503, and assign no seat twice', async () => {
  const cluster = await removeAfterTest(startRedisCluster({ nodeTimeoutMs: 15_000 }));
  const fleet = await createFleet(
    (await startServerOn({ REDIS_CLUSTER_URLS: cluster.urls })).admin,
  );
  const [, ticket] = [await fleet.mint(), await fleet.join()];

  const slot = await cluster.nodes[0]!.client.cluster('KEYSLOT', getShard(fleet.id));
  const owner = Math.floor((slot * 3) / 16_384);
  const [from, to] = [cluster.nodes[owner]!, cluster.nodes[(owner + 1) % 3]!];
  const toId = await to.client.cluster('MYID');
  await to.client.cluster('SETSLOT', slot, 'IMPORTING', await from.client.cluster('MYID'));
  await from.client.cluster('SETSLOT', slot, 'MIGRATING', toId);
  expect(await getErrorSummary(fleet.secret.post(SESSIONS_PATH))).toBe('503 unavailable');

  const keys = await from.client.cluster('GETKEYSINSLOT', slot, 1000);
  await from.client.call('MIGRATE', '127.0.0.1', to.port, '', 0, 5000, 'KEYS', ...keys);
  for (const { client } of [to, from]) await client.cluster('SETSLOT', slot, 'NODE', toId);
  expect(await waitUntil(() => fleet.getStatus(ticket))).toMatchObject({
    state: 'waiting',
    position: 1,
  });
  expect(await fleet.getStats()).toMatchObject({ seated: 1, waiting: 1 });
});

test('a Redis user without channel permissions is logged, and the queue keeps working', async () => {
  const redis = await removeAfterTest(startRedis());
  await redis.client.acl('SETUSER', 'app', 'on', '>secret', '~*', '+@all');
  const server = await startServerOn({ REDIS_URL: redis.url.replace('//', '//app:secret@') });
  const fleet = await createFleet(server.admin);
  const [session, ticket] = [await fleet.mint(), await fleet.join()];
  const stream = await openEventStream(fleet.secret, `${SESSIONS_PATH}/queue/${ticket}/events`);

  await fleet.endSession(session);
  expect(await fleet.poll(ticket)).toMatchObject({ status: 'ready' });
  await waitUntil(() => logError.mock.calls.join().includes('&anteroom:*'));
  stream.close();
});

test('a TLS connection to Redis sends SNI, and reconnects when its master is demoted', async () => {
  const [first, second] = [
    await removeAfterTest(startRedis()),
    await removeAfterTest(startRedis()),
  ];
  let master = first;
  const router = createServer(createTrustedIdentity(), (clientSocket) => {
    if ((clientSocket as { servername?: string }).servername !== 'localhost')
      return void clientSocket.destroy();
    pipeline(clientSocket, connect(master.port, '127.0.0.1'), clientSocket, () => undefined);
  });
  await once(router.listen(0, '127.0.0.1'), 'listening');
  cleanup.defer(() => router.close());
  const { port } = router.address() as AddressInfo;
  const fleet = await createFleet(
    (await startServerOn({ REDIS_URL: `rediss://localhost:${port}` })).admin,
  );

  master = second;
  await first.client.replicaof('127.0.0.1', second.port);
  expect(await waitUntil(() => fleet.mint())).toMatchObject({ status: 'ready' });
});

test('a node that starts on a full Redis backs off its BullMQ requests', async () => {
  const redis = await removeAfterTest(startRedis({ maxmemory: 1 }));
  await startServerOn({ REDIS_URL: redis.url });
  const readInfoField = async (name: string) =>
    Number(new RegExp(`${name}(\\d+)`).exec(await redis.client.info('everything'))?.[1] ?? 0);

  const firstErrorCount = await waitUntil(() => readInfoField('errorstat_OOM:count='));
  const startS = await readInfoField('uptime_in_seconds:');
  await waitUntil(async () => (await readInfoField('uptime_in_seconds:')) >= startS + 2);
  const oomErrorsPerS =
    ((await readInfoField('errorstat_OOM:count=')) - firstErrorCount) /
    ((await readInfoField('uptime_in_seconds:')) - startS);
  expect(oomErrorsPerS).toBeGreaterThan(0);
  expect(oomErrorsPerS).toBeLessThan(100);
});

test('a Redis user without dangerous commands can run the queue and its jobs', async () => {
  const redis = await removeAfterTest(startRedis());
  const rules = ['~anteroom:*', '&anteroom:*', '+@all', '-@dangerous'];
  await redis.client.acl('SETUSER', 'app', 'on', '>secret', ...rules);
  const server = await startProcessOn({ REDIS_URL: redis.url.replace('//', '//app:secret@') });
  const fleet = await createFleet(server.admin, {
    pods: {},
    settings: { idle_s: 2, retry_after_s: 1 },
  });
  await fleet.join();
  await waitUntil(async () => (await fleet.getStats()).waiting === 0);

  const stats = await redis.client.info('everything');
  expect(stats).toContain('cmdstat_bzpopmin');
  // Each connection tries INFO once.
  expect(Number(/errorstat_NOPERM:count=(\d+)/.exec(stats)?.[1])).toBeLessThan(50);
  expect(await server.stop()).toBe(0);
});
