import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { useTestApp } from '../../support/test-app.js';
import { type Api, type Json, expectSuccess, getErrorSummary } from '../../support/api.js';
import { createTenant, type Tenant } from '../../support/tenants.js';
import { createQueue } from '../../support/walk-in.js';

const testApp = useTestApp();
let tenant: Tenant;
let api: Api;
beforeAll(async () => {
  tenant = await createTenant(testApp.admin);
  api = tenant.secret;
});

const createIdempotencyHeaders = () => ({ 'idempotency-key': randomUUID() });

test('joining gives the entry, with `{}` for absent metadata', async () => {
  const queue = await createQueue(api);
  await queue.join();
  const { status, body } = await api.post(`${queue.path}/entries`);
  expect(status).toBe(201);
  expect(body).toEqual({
    id: expect.stringMatching(/^e_\w+$/),
    queue_id: queue.id,
    number: 2,
    label: '2',
    priority: 0,
    version: expect.any(String),
    state: 'waiting',
    position: 2,
    estimated_wait_seconds: 240,
    metadata: {},
    status_url: expect.stringContaining(`${testApp.server.url}/t/`),
    created_at: new Date(testApp.nowMs).toISOString(),
  });
  expect(await queue.getEntry(body)).toEqual(body);
});

test('a closed or full queue rejects new requests, and still serves its queue', async () => {
  const queue = await createQueue(api, { max_entries: 2 });
  await queue.addEntries(2);
  const full = await api.post(`${queue.path}/entries`);
  expect(await getErrorSummary(full)).toBe('429 queue_full');
  expect(full.headers['retry-after']).toBeDefined();
  await queue.updateSettings({ open: false });
  expect((await queue.dequeue()).number).toBe(1);
  expect(await getErrorSummary(api.post(`${queue.path}/entries`))).toBe('409 queue_closed');
});

test('a dequeue returns the first entry or the one named, and is 204 on an empty queue', async () => {
  const queue = await createQueue(api);
  const [first, second] = await queue.addEntries(2);
  const dequeued = { state: 'dequeued', position: null, estimated_wait_seconds: null };
  expect(await queue.dequeue({ entry_id: second.id, counter: 'Desk 2' })).toMatchObject({
    ...dequeued,
    id: second.id,
    counter: 'Desk 2',
  });
  const again = api.post(`${queue.path}/dequeue`, { entry_id: second.id });
  expect(await getErrorSummary(again)).toBe('410 gone');
  expect(await queue.dequeue()).toMatchObject({ ...dequeued, id: first.id });
  expect(await api.post(`${queue.path}/dequeue`)).toMatchObject({ status: 204, text: '' });
  expect(await queue.listNumbers('dequeued')).toEqual([1, 2]);
});

test('concurrent dequeues return distinct entries', async () => {
  const queue = await createQueue(api);
  const entries = await queue.addEntries(20);
  const dequeued = await Promise.all(Array.from({ length: 30 }, () => queue.dequeue()));
  const ids = (list: Json[]) => list.flatMap((entry) => entry?.id ?? []).sort();
  expect(ids(dequeued)).toEqual(ids(entries));
});

test('joins and dequeues with one Idempotency-Key happen once for each credential', async () => {
  const queue = await createQueue(api);
  const [staff, key] = [await tenant.issueKey('staff'), createIdempotencyHeaders()];
  for (const route of ['entries', 'dequeue']) {
    const replies = await Promise.all(
      [api, api, api, staff].map((as) => expectSuccess(as.post(`${queue.path}/${route}`, {}, key))),
    );
    expect(new Set(replies.slice(0, 3).map(({ id }) => id)).size).toBe(1);
    expect(replies[3].id).not.toBe(replies[0].id);
    await queue.join();
  }
  expect(await queue.listNumbers()).toEqual([3, 4]);
});

test("a shared joining credential cannot fetch another's entry by reusing its key", async () => {
  const queue = await createQueue(api);
  const [kiosk, key] = [await tenant.issueKey('device'), createIdempotencyHeaders()];
  const join = (metadata: object) =>
    expectSuccess(kiosk.post(`${queue.path}/entries`, { metadata }, key));
  const ann = await join({ name: 'Ann' });
  expect(await join({ name: 'Ann' })).toEqual(ann);
  expect(await join({})).toMatchObject({ number: 2, metadata: {} });
});

test('two addresses that send one Idempotency-Key with a shared credential get two entries', async () => {
  const queue = await createQueue(api);
  const [kiosk, key] = [await tenant.issueKey('device'), createIdempotencyHeaders()];
  const numbers = [];
  for (const address of ['127.0.0.2', '127.0.0.3', '127.0.0.2']) {
    const headers = { ...key, 'x-forwarded-for': address };
    numbers.push((await expectSuccess(kiosk.post(`${queue.path}/entries`, {}, headers))).number);
  }
  expect(numbers).toEqual([1, 2, 1]);
});

test('a publishable key can join only with self_join', async () => {
  const queue = await createQueue(api);
  const page = await tenant.issueKey('publishable');
  expect(await getErrorSummary(page.post(`${queue.path}/entries`))).toBe('403 forbidden');
  await queue.updateSettings({ self_join: true });
  expect((await page.post(`${queue.path}/entries`)).status).toBe(201);
});

test('only new entries count against joins_per_minute', async () => {
  const queue = await createQueue(api, { open: false });
  const [kiosk, key] = [
    await tenant.issueKey('device', { joins_per_minute: 1 }),
    createIdempotencyHeaders(),
  ];
  const join = (headers = {}) => kiosk.post(`${queue.path}/entries`, {}, headers);
  expect(await getErrorSummary(join())).toBe('409 queue_closed');
  await queue.updateSettings({ open: true });
  expect([(await join(key)).status, (await join(key)).status]).toEqual([201, 201]);
  expect(await getErrorSummary(join())).toBe('429 rate_limit');
});

test('pagination skips and repeats no entry while the queue changes', async () => {
  const queue = await createQueue(api);
  await queue.addEntries(5);
  const page = (cursor = '') =>
    expectSuccess(api.get(`${queue.path}/entries?limit=2&cursor=${cursor}`));
  const first = await page();
  await queue.dequeue();
  await queue.dequeue();
  const second = await page(first.next_cursor);
  const third = await page(second.next_cursor);
  const seen = [first, second, third].flatMap(({ data }) => data);
  expect(seen.map(({ number }) => number)).toEqual([1, 2, 3, 4, 5]);
  expect(seen.map(({ position }) => position)).toEqual([1, 2, 1, 2, 3]);
  expect(third.next_cursor).toBeNull();

  const calls = `${queue.path}/entries?state=dequeued&limit=1`;
  const older = await expectSuccess(
    api.get(`${calls}&cursor=${(await expectSuccess(api.get(calls))).next_cursor}`),
  );
  expect(older).toMatchObject({ data: [{ number: 1 }], next_cursor: null });
});

test.each(['state=asleep', 'cursor=abc', 'state=left&state=left'])(
  'a list refuses ?%s',
  async (query) => {
    const { path } = await createQueue(api);
    expect(await getErrorSummary(api.get(`${path}/entries?${query}`))).toBe('400 validation_error');
  },
);

test('a removed entry has left: it stays readable, and nothing more can be done with it', async () => {
  const queue = await createQueue(api);
  const entry = await queue.join({ name: 'Ann' });
  await queue.removeEntry(entry);
  expect((await api.delete(queue.getEntryPath(entry))).status).toBe(204);
  expect(await queue.getEntry(entry)).toMatchObject({
    state: 'left',
    position: null,
    metadata: { name: 'Ann' },
  });
  for (const action of ['heartbeat', 'confirm', 'requeue']) {
    const reply = api.post(
      `${queue.getEntryPath(entry)}/${action}`,
      action === 'requeue' ? { to: 'back' } : {},
    );
    expect(await getErrorSummary(reply)).toBe('410 gone');
  }
});

test('a requeue puts an entry at either end under its own number, once', async () => {
  const queue = await createQueue(api);
  const [first, second] = await queue.addEntries(3);
  await queue.dequeue({ counter: 'A' });
  await queue.dequeue();
  expect(await queue.requeue(first, 'back')).toEqual({
    ...first,
    version: expect.any(String),
    position: 2,
    estimated_wait_seconds: expect.any(Number),
  });
  await queue.requeue(second, 'front');
  await queue.requeue(second, 'front');
  expect(await queue.listNumbers()).toEqual([2, 3, 1]);
  expect(await queue.listNumbers('dequeued')).toEqual([]);
});

test.each([
  '{"id":9223372036854775807,"low":-9223372036854775808,"price":1.10,"huge":1e400}',
  '{"list":[],"object":{},"nested":[[],{},[{}]],"nothing":null}',
  '{"name":"Zoë 王 👩‍⚕️ \\u0000 \\u0001 \\ud800 </script> $& \\\\"}',
  '{"__proto__":{"a":1},"isLosslessNumber":true,"toJSON":"x"}',
  '[]',
  '"a note"',
  '{"isLosslessNumber":true,"toString":1,"toJSON":2}',
  '{"__proto__":{"a":1},"b":1.50,"2":1e3,"1":-0}',
])('metadata comes back as it was sent: %s', async (metadata) => {
  const queue = await createQueue(api);
  const replies = [
    await api.post(`${queue.path}/entries`, `{ "metadata": ${metadata} }`),
    await api.get(`${queue.path}/entries`),
    await api.post(`${queue.path}/dequeue`),
  ];
  for (const { text } of replies) expect(text).toContain(`"metadata":${metadata},`);
});

test('any JSON value survives as metadata', async () => {
  const queue = await createQueue(api);
  const expectRoundTrip = async (value: unknown) => {
    const { metadata } = await queue.join({ value });
    expect(JSON.stringify(metadata)).toBe(JSON.stringify({ value }));
  };
  const values = fc.jsonValue({ stringUnit: 'binary', maxDepth: 4 });
  await fc.assert(fc.property(values, expectRoundTrip), { seed: 4, numRuns: 100 });
});

test('a key that is given twice keeps its last value', async () => {
  const { path } = await createQueue(api);
  const entry = await expectSuccess(api.post(`${path}/entries`, '{"metadata":{"a":1,"a":null}}'));
  expect(entry.metadata).toEqual({ a: null });
});

test('metadata is limited to 8 KiB', async () => {
  const queue = await createQueue(api);
  const createMetadataOfSize = (bytes: number) => ({ a: 'x'.repeat(bytes - '{"a":""}'.length) });
  await queue.join(createMetadataOfSize(8192));
  const reply = api.post(`${queue.path}/entries`, { metadata: createMetadataOfSize(8193) });
  expect(await getErrorSummary(reply)).toBe('400 validation_error');
  expect(await queue.listNumbers()).toEqual([1]);
});
