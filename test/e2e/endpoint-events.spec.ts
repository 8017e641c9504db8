import { afterAll, expect, test } from '@jest/globals';
import { FailureMonitorService } from '../../src/modules/webhooks/endpoints/failure-monitor.service.js';
import { startReceiver } from '../support/receiver.js';
import { createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';
import { createEndpoint } from '../support/webhooks.js';

const testApp = useTestApp();
const receiver = await startReceiver();
afterAll(() => receiver.close());

async function createFixture(status: number) {
  const { secret } = await createTenant(testApp.admin);
  const endpoint = await createEndpoint(secret, receiver.createEndpoint(status));
  const { hook } = await createEndpoint(secret, receiver.createEndpoint(), {
    events: ['endpoint.*'],
  });
  return {
    endpoint,
    monitorHook: hook,
    data: { endpoint_id: endpoint.id, url: endpoint.hook.url },
  };
}

test('other endpoints get endpoint.failing once after 10 minutes, and then endpoint.recovered', async () => {
  const { endpoint, monitorHook, data } = await createFixture(500);
  const checkFailures = () => testApp.server.app.get(FailureMonitorService).announceFailures();
  await endpoint.ping();
  await waitUntil(async () => (await endpoint.read()).failing_since);
  await testApp.advanceClock(599_000);
  await checkFailures();
  await testApp.advanceClock(1000);
  const [failing] = await monitorHook.waitFor(1);
  expect(failing.body).toMatchObject({ event: 'endpoint.failing', data, timestamp: testApp.nowMs });

  await endpoint.ping();
  await checkFailures();
  endpoint.hook.respondWith(200);
  await endpoint.ping();
  expect((await monitorHook.waitFor(1, 'endpoint.recovered'))[0].body.data).toEqual(data);
  expect(monitorHook.received).toHaveLength(2);
  expect((await endpoint.listDeliveries()).map(({ event }) => event)).toEqual([
    'ping',
    'ping',
    'ping',
  ]);
});

test('endpoint.disabled has the reason, and is emitted once for each disabling', async () => {
  const { endpoint, monitorHook, data } = await createFixture(410);
  await endpoint.ping();
  await monitorHook.waitFor(1);
  for (const enabled of [false, true, false]) await endpoint.patch({ enabled });
  expect((await monitorHook.waitFor(2)).map(({ body }) => [body.event, body.data])).toEqual([
    ['endpoint.disabled', { ...data, reason: 'gone' }],
    ['endpoint.disabled', { ...data, reason: 'manual' }],
  ]);
});
