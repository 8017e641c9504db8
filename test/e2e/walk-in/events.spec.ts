import { createHmac } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { useTestApp } from '../../support/test-app.js';
import { type Api, expectSuccess } from '../../support/api.js';
import {
  neverRespond,
  type ReceivedRequest,
  type Receiver,
  startReceiver,
} from '../../support/receiver.js';
import { createTenant } from '../../support/tenants.js';
import { waitUntil } from '../../support/wait-until.js';
import { createQueue, summarizeEvent, getEntryEvents } from '../../support/walk-in.js';

const testApp = useTestApp({ clock: Date.parse('2030-01-01T09:00:00.250Z') });
let api: Api;
let receiver: Receiver;
beforeAll(async () => {
  api = (await createTenant(testApp.admin)).secret;
  receiver = await startReceiver();
});
afterAll(() => receiver.close());

async function createQueueWithWebhook(settings: object = {}) {
  const hook = receiver.createEndpoint();
  return { hook, queue: await createQueue(api, { webhook_url: hook.url, ...settings }) };
}

test('the four events have exactly their flat payloads, with times in whole seconds', async () => {
  const { hook, queue } = await createQueueWithWebhook({ confirmation_window: 300 });
  const metadata = { phone: '+6500000000' };
  const [first, second] = [await queue.join(metadata), await queue.join(metadata)];
  await hook.waitFor(1);
  await testApp.advanceClock(41_000);
  await queue.dequeue();
  await testApp.advanceClock(301_000);

  const getEventBodies = (id: string) =>
    hook.received.map((r) => r.body).filter((b) => b.entry_id === id);
  const event = (event: string, { id }: typeof first, time: string, fields: object = {}) => ({
    event,
    queue_id: queue.id,
    entry_id: id,
    ...fields,
    metadata,
    occurred_at: `2030-01-01T${time}Z`,
  });
  await hook.waitFor(5);
  expect(getEventBodies(first.id)).toEqual([
    event('confirmation_required', first, '09:00:00', { confirm_by: '2030-01-01T09:05:01Z' }),
    event('dequeued', first, '09:00:41'),
  ]);
  expect(getEventBodies(second.id)).toEqual([
    event('position_changed', second, '09:00:41', { position: 1, estimated_wait_seconds: 120 }),
    event('confirmation_required', second, '09:00:41', { confirm_by: '2030-01-01T09:05:42Z' }),
    event('expired', second, '09:05:42', { reason: 'confirmation_timeout' }),
  ]);
});

test('each delivery is JSON with an id of its own, signed once there is a secret', async () => {
  const { hook, queue } = await createQueueWithWebhook({ on_events: ['dequeued'] });
  await queue.join();
  await queue.join({ name: 'Zoë 王' });
  await queue.dequeue();
  const [unsigned] = await hook.waitFor(1);
  await queue.updateSettings({ webhook_secret: 'sécret' });
  await queue.dequeue();
  const signed = (await hook.waitFor(2))[1]!;

  expect(unsigned.headers['content-type']).toBe('application/json');
  expect(unsigned.headers).not.toHaveProperty('x-linie-signature');
  expect(signed.headers['x-linie-signature']).toBe(
    `sha256=${createHmac('sha256', 'sécret').update(signed.text).digest('hex')}`,
  );
  const ids = [unsigned, signed].map(({ headers }) => headers['x-linie-delivery-id']);
  expect(ids).toEqual([expect.any(String), expect.not.stringMatching(`^${ids[0]}$`)]);
});

test('a webhook is set by a PATCH as `curl -d` sends it, and gets only its on_events', async () => {
  const [queue, hook] = [
    await createQueue(api, { confirmation_window: 60 }),
    receiver.createEndpoint(),
  ];
  const body = `{"webhook_url":"${hook.url}","on_events":["position_changed","dequeued"]}`;
  await expectSuccess(
    api.send('PATCH', queue.path, body, { 'content-type': 'application/x-www-form-urlencoded' }),
  );
  const [, second] = await queue.addEntries(2);
  await queue.dequeue();
  await queue.dequeue({ counter: 'Desk 3' });
  await hook.waitFor(2, 'dequeued');
  expect(getEntryEvents(hook, second)).toEqual(['position_changed 1', 'dequeued Desk 3']);
});

test('an entry that moves forward gets position_changed, whether the one ahead was dequeued, left or expired', async () => {
  const { hook, queue } = await createQueueWithWebhook({ heartbeat_timeout: 30 });
  const [front, called, left, silent, last] = await queue.addEntries(5);
  await queue.dequeue({ entry_id: called.id });
  await queue.removeEntry(left);
  await testApp.advanceClock(20_000);
  await Promise.all([front, last].map(queue.heartbeat));
  await testApp.advanceClock(10_000);
  await hook.waitFor(8);
  expect([front, called, left, silent, last].map((entry) => getEntryEvents(hook, entry))).toEqual([
    [],
    ['dequeued'],
    ['position_changed 2'],
    ['position_changed 3', 'position_changed 2', 'expired heartbeat'],
    ['position_changed 4', 'position_changed 3', 'position_changed 2'],
  ]);
});

test('in a long queue, every entry gets each position change once and in order', async () => {
  const { hook, queue } = await createQueueWithWebhook();
  const entries = await Promise.all(Array.from({ length: 300 }, () => queue.join()));
  for (let calls = 0; calls < 3; calls++) await queue.dequeue();
  await testApp.advanceClock(0);
  await hook.waitFor(3 + 299 + 298 + 297);
  for (const entry of entries) {
    const positions = [1, 2, 3].map((calls) => entry.position - calls).filter((at) => at >= 0);
    expect(getEntryEvents(hook, entry)).toEqual(
      positions.map((at) => (at === 0 ? 'dequeued' : `position_changed ${at}`)),
    );
  }
});

test('dequeued is delivered before the position events pending for a slow receiver', async () => {
  const { hook, queue } = await createQueueWithWebhook();
  const entries = await queue.addEntries(200);
  hook.respondWith(neverRespond);
  await queue.dequeue();
  await testApp.advanceClock(0);
  await queue.dequeue({ entry_id: entries.at(-1).id, counter: 'last' });
  const getNewestDelivery = async () =>
    (await expectSuccess(api.get(`${queue.path}/deliveries?limit=1`))).data[0];
  await waitUntil(async () => (await getNewestDelivery()).payload.counter === 'last');

  hook.received[0]!.response.end();
  const isForLastEntry = ({ body }: ReceivedRequest) => body.entry_id === entries.at(-1).id;
  (await waitUntil(() => hook.received.find(isForLastEntry)))!.response.end();
  await waitUntil(() => hook.received.filter(isForLastEntry).length === 2);
  expect(getEntryEvents(hook, entries.at(-1))).toEqual(['position_changed 199', 'dequeued last']);
  expect(hook.received.length).toBeLessThan(30);

  hook.respondWith(200);
  for (const { response } of hook.received) response.end();
  await hook.waitFor(201);
});

test('position_events_within suppresses events for positions beyond it', async () => {
  const { hook, queue } = await createQueueWithWebhook({ position_events_within: 2 });
  const last = (await queue.addEntries(5)).at(-1);
  for (let calls = 0; calls < 5; calls++) await queue.dequeue();
  await hook.waitFor(5, 'dequeued');
  expect(getEntryEvents(hook, last)).toEqual([
    'position_changed 2',
    'position_changed 1',
    'dequeued',
  ]);
});

test('include_links adds the number and the status URL', async () => {
  const { hook, queue } = await createQueueWithWebhook({ include_links: true });
  const entries = await queue.addEntries(2);
  await queue.dequeue();
  for (const { body } of await hook.waitFor(2)) {
    const { number, status_url } = entries.find(({ id }) => id === body.entry_id);
    expect(body).toMatchObject({ number, status_url });
  }
});

test('an event carries the metadata with every digit', async () => {
  const { hook, queue } = await createQueueWithWebhook();
  const metadata = '{"id":9223372036854775807,"tags":[],"more":{},"note":"$& \\u0001 王"}';
  await expectSuccess(api.post(`${queue.path}/entries`, `{"metadata":${metadata}}`));
  await queue.dequeue();
  expect((await hook.waitFor(1))[0].text).toContain(`"metadata":${metadata},`);
});

test('an entry displaced by a requeue gets no second confirmation request', async () => {
  const { hook, queue } = await createQueueWithWebhook({ confirmation_window: 60 });
  const [first, second] = await queue.addEntries(2);
  await queue.dequeue();
  await queue.requeue(first, 'front');
  await queue.dequeue();
  await queue.dequeue();
  await waitUntil(() => getEntryEvents(hook, second).includes('dequeued'));
  expect(getEntryEvents(hook, second)).toEqual([
    'position_changed 1',
    'confirmation_required',
    'position_changed 1',
    'dequeued',
  ]);
});

test('a confirmation that an outage extended is emitted as an event again', async () => {
  const { hook, queue } = await createQueueWithWebhook({ confirmation_window: 60 });
  const entry = await queue.join();
  await hook.waitFor(1);
  await testApp.simulateOutage(10_000);
  const again = (await hook.waitFor(2))[1]!.body;
  expect(summarizeEvent(again)).toBe('confirmation_required');
  expect(Date.parse(again.confirm_by)).toBe(Date.parse(entry.confirm_by) + 10_000);
  expect((await queue.getEntry(entry)).confirm_by).toBe(again.confirm_by);
});
