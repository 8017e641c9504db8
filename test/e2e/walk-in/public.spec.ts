import { beforeAll, expect, test } from '@jest/globals';
import { useTestApp } from '../../support/test-app.js';
import { type Api, expectSuccess, getErrorSummary } from '../../support/api.js';
import { createTenant } from '../../support/tenants.js';
import { createQueue, getTokenPath } from '../../support/walk-in.js';

const testApp = useTestApp({ env: { PUBLIC_URL: 'https://localhost/line' } });
const { anonymous } = testApp;
let api: Api;
beforeAll(async () => void (api = (await createTenant(testApp.admin)).secret));

const getSummaryDefaults = () => ({
  name: 'Front desk',
  open: true,
  opens_at: null,
  full: false,
  language: 'en',
  timezone: 'UTC',
  server_time: new Date(testApp.nowMs).toISOString(),
});
const SELF_JOIN = { self_join: true, join_fields: ['name', 'phone'] };

test('without self_join, a queue has no join page', async () => {
  const { publicPath } = await createQueue(api);
  expect(await getErrorSummary(anonymous.get(publicPath))).toBe('404 not_found');
  expect(await getErrorSummary(anonymous.post(`${publicPath}/entries`))).toBe('404 not_found');
});

test('the public queue response has the join fields and the queue length', async () => {
  const queue = await createQueue(api, SELF_JOIN);
  await queue.addEntries(2);
  expect(await expectSuccess(anonymous.get(queue.publicPath))).toEqual({
    id: queue.id,
    ...getSummaryDefaults(),
    join_fields: ['name', 'phone'],
    fields: ['name', 'phone'].map((name) => ({ name, label: name, type: 'text', required: false })),
    length: 2,
    estimated_wait_seconds: 360,
    join_url: `https://localhost/line/q/${queue.id}`,
  });
});

test('an anonymous client can store only text, and only in the join fields', async () => {
  const queue = await createQueue(api, SELF_JOIN);
  const join = (metadata: unknown) => anonymous.post(`${queue.publicPath}/entries`, { metadata });
  for (const metadata of [{ vip: 'yes' }, { name: { a: 1 } }, { name: 'x'.repeat(257) }, []]) {
    expect(await getErrorSummary(join(metadata))).toBe('400 validation_error');
  }
  const { status, body } = await join({ name: ' Ann ', phone: '' });
  expect([status, body.number]).toEqual([201, 1]);
  expect(await queue.dequeue()).toMatchObject({
    status_url: body.status_url,
    metadata: { name: 'Ann' },
  });
});

test('one address can join 300 times a minute by default', async () => {
  const { publicPath } = await createQueue(api, SELF_JOIN);
  const join = () => anonymous.post(`${publicPath}/entries`);
  await Promise.all(Array.from({ length: 300 }, () => expectSuccess(join())));
  expect(await getErrorSummary(join())).toBe('429 rate_limit');
});

test('the board shows numbers and counters, and no metadata', async () => {
  const queue = await createQueue(api);
  for (const name of ['Ann', 'Bo', 'Cy', 'Di']) await queue.join({ name });
  await queue.dequeue({ counter: 'Desk 1' });
  await queue.dequeue();
  const called_at = new Date(testApp.nowMs).toISOString();
  expect(await expectSuccess(anonymous.get(`${queue.publicPath}/board`))).toEqual({
    id: queue.id,
    ...getSummaryDefaults(),
    length: 2,
    estimated_wait_seconds: expect.any(Number),
    now_serving: [
      { number: 2, label: '2', counter: null, called_at },
      { number: 1, label: '1', counter: 'Desk 1', called_at },
    ],
    counters: [{ number: 1, label: '1', counter: 'Desk 1', called_at }],
    next: [3, 4],
    next_labels: ['3', '4'],
    join_url: null,
  });
});

test('the token shows its own entry, without the metadata', async () => {
  const queue = await createQueue(api);
  await queue.join();
  const entry = await queue.join({ name: 'Ann' });
  const { body, headers } = await anonymous.get(getTokenPath(entry));
  expect(headers['cache-control']).toBe('no-store');
  expect(body).toEqual({
    queue_id: queue.id,
    queue_name: 'Front desk',
    queue_open: true,
    opens_at: null,
    timezone: 'UTC',
    join_url: null,
    server_time: new Date(testApp.nowMs).toISOString(),
    number: 2,
    label: '2',
    state: 'waiting',
    position: 2,
    estimated_wait_seconds: 240,
    heartbeat_timeout: null,
    status_url: entry.status_url,
  });
});

test('reading an entry is neither a confirmation nor a heartbeat', async () => {
  const queue = await createQueue(api, { confirmation_window: 60, heartbeat_timeout: 30 });
  const entry = await queue.join();
  await testApp.advanceClock(20_000);
  expect((await expectSuccess(anonymous.get(getTokenPath(entry)))).state).toBe(
    'confirmation_required',
  );
  await testApp.advanceClock(10_000);
  expect((await expectSuccess(anonymous.get(getTokenPath(entry)))).reason).toBe('heartbeat');
});

test('the token authorizes confirm, heartbeat and leave', async () => {
  const queue = await createQueue(api, { confirmation_window: 25, heartbeat_timeout: 30 });
  const path = getTokenPath(await queue.join());
  expect((await expectSuccess(anonymous.post(`${path}/confirm`))).state).toBe('confirmed');
  await testApp.advanceClock(20_000);
  await expectSuccess(anonymous.post(`${path}/heartbeat`));
  await testApp.advanceClock(20_000);
  expect((await anonymous.delete(path)).status).toBe(204);
  expect((await expectSuccess(anonymous.get(path))).state).toBe('left');
  expect(await getErrorSummary(anonymous.post(`${path}/heartbeat`))).toBe('410 gone');
});

test("one entry's token cannot be made into another's", async () => {
  const [mine, theirs] = await (await createQueue(api)).addEntries(2);
  const forged = getTokenPath(mine).replace(mine.id.slice(2), theirs.id.slice(2));
  for (const path of [forged, getTokenPath(mine).slice(0, -1), `/v1/public/entries/${mine.id}`]) {
    expect(await getErrorSummary(anonymous.get(path))).toBe('404 not_found');
    expect(await getErrorSummary(anonymous.delete(path))).toBe('404 not_found');
  }
});
