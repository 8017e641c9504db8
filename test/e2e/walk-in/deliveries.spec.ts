import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { useTestApp } from '../../support/test-app.js';
import { type Api, type Json, expectSuccess, getErrorSummary } from '../../support/api.js';
import {
  type MockResponse,
  neverRespond,
  type Receiver,
  startReceiver,
} from '../../support/receiver.js';
import { createTenant } from '../../support/tenants.js';
import { waitUntil } from '../../support/wait-until.js';
import { createQueue, summarizeEvent, getEntryEvents } from '../../support/walk-in.js';

// The real clock: nothing here moves time, so timeouts are seen to fire by themselves.
const testApp = useTestApp({ clock: 'real', env: { WEBHOOK_RETRY_SCHEDULE_S: '1,1' } });
let api: Api;
let receiver: Receiver;
beforeAll(async () => {
  api = (await createTenant(testApp.admin)).secret;
  receiver = await startReceiver();
});
afterAll(() => receiver.close());

async function createQueueWithWebhook(settings: object, ...responses: MockResponse[]) {
  const hook = receiver.createEndpoint(...responses);
  const queue = await createQueue(api, { webhook_url: hook.url, ...settings });
  const listDeliveries = async (status = ''): Promise<Json[]> =>
    (await expectSuccess(api.get(`${queue.path}/deliveries?status=${status}`))).data;
  const waitForDeliveries = (status: string, count = 1) =>
    waitUntil(async () => {
      const deliveries = await listDeliveries(status);
      return deliveries.length >= count && deliveries;
    }) as Promise<Json[]>;
  return { hook, queue, listDeliveries, waitForDeliveries };
}

function deleteEntryKeys({ id }: { id: string }) {
  return testApp.sendToRedisMasters(async (redis) => {
    for (const key of await redis.keys(`*:walk-in:${id}:*`)) await redis.del(key);
  });
}

test('timeouts fire with no request to prompt them', async () => {
  const settings = [{ entry_ttl: 1 }, { heartbeat_timeout: 1 }, { confirmation_window: 1 }];
  const expiries = settings.map(async (setting) => {
    const { hook, queue } = await createQueueWithWebhook({ ...setting, on_events: ['expired'] });
    await queue.join();
    return (await hook.waitFor(1))[0].body.reason;
  });
  expect(await Promise.all(expiries)).toEqual(['ttl', 'heartbeat', 'confirmation_timeout']);
});

test('a failed delivery is retried with the same id and bytes, and logged', async () => {
  const { hook, queue, waitForDeliveries } = await createQueueWithWebhook({}, 500, 200);
  await queue.join({ name: 'Ann' });
  await queue.dequeue();
  const [first, second] = await hook.waitFor(2);
  expect(second).toMatchObject({ text: first.text, headers: first.headers });
  expect(await waitForDeliveries('succeeded')).toMatchObject([
    {
      id: first.headers['x-linie-delivery-id'],
      event: 'dequeued',
      payload: first.body,
      attempts: [{ status_code: 500 }, { status_code: 200 }],
    },
  ]);
});

test('a retry keeps its metadata after the entry itself is gone', async () => {
  const { hook, queue, waitForDeliveries } = await createQueueWithWebhook({}, 500, 500, 200);
  await queue.join({ name: 'Ann' });
  await queue.dequeue();
  await waitForDeliveries('pending');
  await deleteEntryKeys(queue);
  expect((await hook.waitFor(3))[2].body.metadata).toEqual({ name: 'Ann' });
});

test('past retry_for_s a delivery fails, and can then be replayed or recovered', async () => {
  const { hook, queue, waitForDeliveries } = await createQueueWithWebhook(
    { retry_for_s: 0 },
    500,
    500,
    200,
  );
  for (const count of [1, 2]) {
    await queue.join();
    await queue.dequeue();
    await waitForDeliveries('failed', count);
  }
  const [newer, older] = await waitForDeliveries('failed', 2);
  expect(newer.attempts).toHaveLength(1);

  expect((await api.post(`${queue.path}/deliveries/${newer.id}/replay`)).status).toBe(202);
  await waitForDeliveries('succeeded');
  const since = '2020-01-01T00:00:00Z';
  expect((await api.post(`${queue.path}/recover`, { since })).status).toBe(202);
  await waitForDeliveries('succeeded', 2);
  expect(hook.received.slice(2).map(({ body }) => body)).toEqual([newer.payload, older.payload]);
});

test("one queue's delivery cannot be replayed through another", async () => {
  const { queue, waitForDeliveries } = await createQueueWithWebhook({});
  await queue.join();
  await queue.dequeue();
  const [{ id }] = await waitForDeliveries('succeeded');
  const { path } = await createQueue(api);
  expect(await getErrorSummary(api.post(`${path}/deliveries/${id}/replay`))).toBe('404 not_found');
});

test('a position is retried until a later change supersedes it', async () => {
  const settings = { on_events: ['position_changed'] };
  const { hook, queue, waitForDeliveries } = await createQueueWithWebhook(
    settings,
    neverRespond,
    500,
    200,
  );
  const [, second, third] = await queue.addEntries(3);
  await queue.removeEntry(second);
  const [held] = await hook.waitFor(1);
  await queue.dequeue();
  held.response.writeHead(500).end();

  expect((await waitForDeliveries('superseded')).map(({ payload }) => payload.position)).toEqual([
    2,
  ]);
  await waitForDeliveries('succeeded');
  expect(getEntryEvents(hook, third)).toEqual([2, 1, 1].map((at) => `position_changed ${at}`));
});

test('confirmation_required is retried until the entry confirms', async () => {
  const { hook, queue, waitForDeliveries } = await createQueueWithWebhook(
    { confirmation_window: 60 },
    500,
    neverRespond,
  );
  const entry = await queue.join();
  const held = (await hook.waitFor(2))[1]!;
  await queue.confirm(entry);
  held.response.writeHead(500).end();
  expect((await waitForDeliveries('superseded'))[0].attempts).toHaveLength(2);
});

test("erasing removes one entry's metadata from the entry, the log and replays", async () => {
  const { hook, queue, listDeliveries, waitForDeliveries } = await createQueueWithWebhook({});
  const [bo, ann] = [await queue.join({ name: 'Bo' }), await queue.join({ name: 'Ann' })];
  await queue.dequeue();
  await waitForDeliveries('succeeded', 2);
  expect((await api.delete(`${queue.getEntryPath(ann)}?erase=true`)).status).toBe(204);

  expect(await queue.getEntry(ann)).toMatchObject({ state: 'left' });
  expect((await queue.getEntry(ann)).metadata).toEqual({});
  expect((await queue.getEntry(bo)).metadata).toEqual({ name: 'Bo' });
  const deliveries = await listDeliveries();
  expect(deliveries.map(({ payload }) => [summarizeEvent(payload), payload.metadata])).toEqual([
    ['position_changed 1', {}],
    ['dequeued', { name: 'Bo' }],
  ]);
  await expectSuccess(api.post(`${queue.path}/deliveries/${deliveries[0].id}/replay`));
  expect((await hook.waitFor(3))[2]!.text).not.toContain('Ann');
});

test('erasing an entry that was never there is a 404, and a mistyped flag a 400', async () => {
  const queue = await createQueue(api);
  const entry = await queue.join();
  const unknown = api.delete(`${queue.path}/entries/e_unknown?erase=true`);
  expect(await getErrorSummary(unknown)).toBe('404 not_found');
  const mistyped = api.delete(`${queue.getEntryPath(entry)}?erase=yes`);
  expect(await getErrorSummary(mistyped)).toBe('400 validation_error');
  expect(await queue.listNumbers()).toEqual([1]);
});

test('the log can be erased after the entry itself is gone', async () => {
  const { queue, listDeliveries, waitForDeliveries } = await createQueueWithWebhook({});
  const ann = await queue.join({ name: 'Ann' });
  await queue.dequeue();
  await waitForDeliveries('succeeded');
  await deleteEntryKeys(queue);
  expect((await api.delete(`${queue.getEntryPath(ann)}?erase=true`)).status).toBe(204);
  expect(JSON.stringify(await listDeliveries())).not.toContain('Ann');
});
