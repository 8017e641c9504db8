import { afterAll, expect, test } from '@jest/globals';
import { DeliveryRetryProcessor } from '../../src/modules/webhooks/delivery/retry/delivery-retry.processor.js';
import { RedisService } from '../../src/infrastructure/redis/redis.service.js';
import { SHARDS } from '../../src/infrastructure/redis/shards.js';
import { TestApp } from '../support/test-app.js';
import { createFleet } from '../support/fleet.js';
import { startPostgres } from '../support/postgres.js';
import { neverRespond, startReceiver } from '../support/receiver.js';
import { startSecondNode } from '../support/second-node.js';
import { useCleanupStack } from '../support/cleanup-stack.js';
import { waitUntil } from '../support/wait-until.js';
import { createEndpoint } from '../support/webhooks.js';

const receiver = await startReceiver();
const cleanups = useCleanupStack();
afterAll(() => receiver.close());

async function startFixture(env = {}) {
  const testApp = await new TestApp({
    env: { WEBHOOK_RETRY_SCHEDULE_S: '3600', ...env },
  }).start();
  cleanups.defer(() => testApp.remove());
  const fleet = await createFleet(testApp.admin, { pods: { 'pod-a': { seats: 50 } } });
  const redis: RedisService['sendCommand'] = (send) =>
    testApp.server.app.get(RedisService).sendCommand(send);
  const isOutboxEmpty = async () => {
    const lengths = await redis((client) =>
      Promise.all(SHARDS.map((s) => client.xlen(`${s}outbox`))),
    );
    return lengths.every((length) => length === 0);
  };
  return { testApp, fleet, redis, isOutboxEmpty };
}

test('a restart resends interrupted deliveries, and does not repeat completed ones', async () => {
  const { testApp, fleet, isOutboxEmpty } = await startFixture();
  const slow = await createEndpoint(fleet.secret, receiver.createEndpoint(neverRespond, 200));
  const quick = await createEndpoint(fleet.secret, receiver.createEndpoint());
  await fleet.mint();
  await slow.hook.waitFor(1);
  await testApp.restart();

  const [before, after] = await slow.hook.waitFor(2);
  expect([after!.text, after!.headers['webhook-id']]).toEqual([
    before.text,
    before.headers['webhook-id'],
  ]);
  await waitUntil(isOutboxEmpty);
  expect(await slow.listDeliveries()).toMatchObject([
    { status: 'succeeded', attempts: [{ status_code: 200 }] },
  ]);
  expect(quick.hook.received).toHaveLength(1);
  expect(await testApp.sendToRedisMasters((client) => client.keys('*outbox:settled*'))).toEqual([]);
});

test('nodes share the outboxes, and either takes over when the other stops', async () => {
  const { testApp, fleet, redis, isOutboxEmpty } = await startFixture();
  const { hook } = await createEndpoint(fleet.secret, receiver.createEndpoint());
  const getLeaseHolders = () =>
    redis((client) => Promise.all(SHARDS.map((s) => client.get(`${s}relay:lease`))));
  const second = await startSecondNode(testApp);
  await waitUntil(async () => {
    const nodes = await getLeaseHolders();
    return nodes.every(Boolean) && new Set(nodes).size === testApp.nodes.length + 1;
  });
  const ids = [(await fleet.mint()).session_id];
  await hook.waitFor(1);
  await second.stop();
  ids.push((await fleet.mint()).session_id);
  await waitUntil(isOutboxEmpty);
  expect(hook.filterByEvent().map(({ body }) => body.data.session_id)).toEqual(ids);
});

test('when Redis loses its data, new events flow and pending retries come back from the log', async () => {
  const { testApp, fleet } = await startFixture();
  const endpoint = await createEndpoint(fleet.secret, receiver.createEndpoint(500, 200));
  await fleet.mint();
  await waitUntil(async () => (await endpoint.listDeliveries('pending'))[0].attempts.length === 1);
  await testApp.sendToRedisMasters((client) => client.flushall());

  await fleet.mint();
  const [, restored] = await endpoint.waitForDeliveries('succeeded', 2);
  expect(restored.attempts).toMatchObject([{ status_code: 500 }, { status_code: 200 }]);
});

test('a retry that Redis lost in an outage comes back from the log within seconds', async () => {
  const { testApp, fleet, isOutboxEmpty } = await startFixture();
  const endpoint = await createEndpoint(fleet.secret, receiver.createEndpoint(500, 200));
  await fleet.mint();
  const [{ id }] = await endpoint.waitForDeliveries('pending');
  await waitUntil(isOutboxEmpty);
  expect(await testApp.server.app.get(DeliveryRetryProcessor).cancel(id)).toBe(true);

  await testApp.restart();
  expect(await endpoint.waitForDeliveries('succeeded')).toMatchObject([{ id }]);
});

const onPostgres = process.env.TEST_POSTGRES_URL ? test : test.skip;

onPostgres('while PostgreSQL is down deliveries go on, and are logged afterwards', async () => {
  const postgres = await startPostgres();
  cleanups.defer(() => postgres.remove());
  const { fleet, isOutboxEmpty } = await startFixture({
    DATABASE_URL: postgres.url,
    WEBHOOK_RETRY_SCHEDULE_S: '1',
  });
  const endpoint = await createEndpoint(fleet.secret, receiver.createEndpoint(200, 500, 200));
  await fleet.mint();
  await endpoint.waitForDeliveries('succeeded');

  await postgres.stop();
  await fleet.mint();
  await endpoint.hook.waitFor(3);
  await waitUntil(isOutboxEmpty);
  await postgres.start();
  await waitUntil(
    async () => (await endpoint.listDeliveries('succeeded'))[0].attempts.length === 2,
  );
});
