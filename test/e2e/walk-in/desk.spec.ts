import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { RedisService } from '../../../src/infrastructure/redis/redis.service.js';
import { getShard } from '../../../src/infrastructure/redis/shards.js';
import { MAX_IDEMPOTENCY_RECORDS } from '../../../src/modules/walk-in/store/action-guards.js';
import { type Api, type Json, expectSuccess, getErrorSummary } from '../../support/api.js';
import { type Receiver, startReceiver } from '../../support/receiver.js';
import { createTenant } from '../../support/tenants.js';
import { useTestApp } from '../../support/test-app.js';
import { waitUntil } from '../../support/wait-until.js';
import { createQueue, getEntryEvents } from '../../support/walk-in.js';

const testApp = useTestApp({ clock: Date.parse('2030-01-01T09:00:00Z') });
const { anonymous } = testApp;
let tenant: Awaited<ReturnType<typeof createTenant>>;
let api: Api;
let receiver: Receiver;
beforeAll(async () => {
  tenant = await createTenant(testApp.admin);
  api = tenant.secret;
  receiver = await startReceiver();
});
afterAll(() => receiver.close());

const createKeyHeader = () => ({ 'idempotency-key': randomUUID() });
const ifMatch = ({ version }: Json) => ({ 'if-match': `"${version}"` });

describe('joining', () => {
  test('a higher priority goes first, and a requeue stays within its priority', async () => {
    const queue = await createQueue(api);
    const entries = [];
    for (const priority of [0, 5, 0, 9, 5]) entries.push(await queue.joinWith({ priority }));
    expect(await queue.listNumbers()).toEqual([4, 2, 5, 1, 3]);
    await queue.requeue(entries[2], 'front');
    await queue.requeue(entries[1], 'back');
    expect(await queue.listNumbers()).toEqual([4, 5, 2, 3, 1]);

    const { next_cursor } = await expectSuccess(api.get(`${queue.path}/entries?limit=1`));
    const page = await expectSuccess(api.get(`${queue.path}/entries?cursor=${next_cursor}`));
    expect(page.data.map(({ priority }: Json) => priority)).toEqual([5, 5, 0, 0]);
  });

  test('priority and in_person need queues:call, but self_join allows in_person', async () => {
    const queue = await createQueue(api);
    const kiosk = await tenant.issueKey('device');
    const join = (body: object) => getErrorSummary(kiosk.post(`${queue.path}/entries`, body));
    expect(await join({ priority: 1 })).toBe('403 priority_not_allowed');
    expect(await join({ in_person: true })).toBe('403 forbidden');
    await queue.updateSettings({ self_join: true });
    await expectSuccess(kiosk.post(`${queue.path}/entries`, { in_person: true }));
    const publicJoin = anonymous.post(`${queue.publicPath}/entries`, { priority: 1 });
    expect(await getErrorSummary(publicJoin)).toBe('400 validation_error');
  });

  test('an in_person entry needs neither a heartbeat nor a confirmation', async () => {
    const queue = await createQueue(api, { heartbeat_timeout: 30, confirmation_window: 20 });
    const entry = await queue.joinWith({ in_person: true });
    await queue.heartbeat(entry);
    await testApp.advanceClock(600_000);
    expect(await queue.getEntry(entry)).toMatchObject({ state: 'waiting', position: 1 });
  });

  test('a correction of in_person does not restart entry_ttl', async () => {
    const queue = await createQueue(api, { self_join: true, entry_ttl: 600 });
    const join = (in_person: boolean) =>
      expectSuccess(
        anonymous.post(`${queue.publicPath}/entries`, { in_person, join_token: 'a'.repeat(32) }),
      );
    await join(false);
    await testApp.advanceClock(400_000);
    expect(await join(true)).toMatchObject({ number: 1, state: 'waiting' });
    await testApp.advanceClock(201_000);
    expect(await queue.dequeue()).toBeFalsy();
  });

  test('the label has the number_prefix, and joined is sent only if named', async () => {
    const hook = receiver.createEndpoint();
    const queue = await createQueue(api, { webhook_url: hook.url, number_prefix: 'D' });
    expect((await queue.join()).label).toBe('D1');
    await queue.updateSettings({ on_events: ['joined'], include_links: true });
    const second = await queue.join();
    await waitUntil(() => getEntryEvents(hook, second).length > 0);
    expect(hook.received.map(({ body }) => body)).toMatchObject([
      { event: 'joined', position: 2, estimated_wait_seconds: 240, label: 'D2' },
    ]);
  });

  test('a requeue does not pass max_entries', async () => {
    const queue = await createQueue(api, { max_entries: 2 });
    await queue.addEntries(2);
    const called = await queue.dequeue();
    const last = await queue.join();
    const requeue = api.post(`${queue.getEntryPath(called)}/requeue`, { to: 'front' });
    expect(await getErrorSummary(requeue)).toBe('429 queue_full');
    expect((await queue.requeue(last, 'front')).position).toBe(1);
  });
});

describe('a call', () => {
  test('a recall sends dequeued again, tops the board, and moves nobody', async () => {
    const hook = receiver.createEndpoint();
    const queue = await createQueue(api, { webhook_url: hook.url, on_events: ['dequeued'] });
    const [first, , third] = await queue.addEntries(3);
    await queue.dequeue({ counter: 'A' });
    await queue.dequeue({ counter: 'B' });
    const headers = createKeyHeader();
    const recall = (entry: Json) => api.post(`${queue.getEntryPath(entry)}/recall`, {}, headers);
    const recalled = await expectSuccess(recall(first));
    expect(await expectSuccess(recall(first))).toEqual(recalled);
    expect(await getErrorSummary(recall(third))).toBe('409 conflict');

    await waitUntil(() => getEntryEvents(hook, first).length === 2);
    const events = hook.received.filter(({ body }) => body.entry_id === first.id);
    expect(events.map(({ body }) => body.recall)).toEqual([undefined, true]);
    const board = await expectSuccess(anonymous.get(`${queue.publicPath}/board`));
    expect(board.now_serving[0]).toMatchObject({ label: '1', recalled_at: recalled.recalled_at });
    expect(await queue.listNumbers()).toEqual([3]);
  });

  test("a counter's entry is current until it is completed, requeued or followed", async () => {
    const queue = await createQueue(api);
    const listCounters = async () =>
      (await expectSuccess(api.get(`${queue.path}/counters`))).data.map(
        ({ counter, label }: Json) => `${counter} ${label}`,
      );
    const [first, second, third] = await queue.addEntries(3);
    await queue.dequeue({ counter: 'A' });
    await queue.dequeue({ counter: 'B' });
    await queue.dequeue({ counter: 'A ' });
    expect(await listCounters()).toEqual(['A 3', 'B 2']);
    expect(await queue.getEntry(first)).toMatchObject({ state: 'dequeued', outcome: 'served' });

    expect(await queue.complete(second, 'no_show')).toMatchObject({
      state: 'dequeued',
      outcome: 'no_show',
      completed_at: new Date(testApp.nowMs).toISOString(),
    });
    await queue.requeue(third, 'back');
    expect(await listCounters()).toEqual([]);
  });

  test.each([
    ['named counters', ['1', '2', '3']],
    ['no counter names', [undefined, undefined, undefined]],
  ])('three counters that open together divide the wait by three, with %s', async (_, counters) => {
    const queue = await createQueue(api, { typical_service_s: 300 });
    const last = (await queue.addEntries(30)).at(-1);
    for (const counter of counters) {
      await testApp.advanceClock(2000);
      await queue.dequeue({ counter });
    }
    const waitS = (await queue.getEntry(last)).estimated_wait_seconds;
    expect(waitS).toBeGreaterThanOrEqual(45 * 60);
    expect(waitS).toBeLessThan(50 * 60);
  });

  test('the wait follows measured service times, and doubles when one of two counters closes', async () => {
    const queue = await createQueue(api, { typical_service_s: 300 });
    const last = (await queue.addEntries(120)).at(-1);
    async function serveAndGetIntervalS(counters: string[], roundCount: number) {
      for (let round = 0; round < roundCount; round++) {
        await testApp.advanceClock(60_000);
        for (const counter of counters) await queue.dequeue({ counter });
      }
      const { estimated_wait_seconds, position } = await queue.getEntry(last);
      return Math.round(estimated_wait_seconds / position);
    }
    expect(await serveAndGetIntervalS(['A', 'B'], 18)).toBe(30);
    expect(await serveAndGetIntervalS(['A'], 60)).toBe(60);
  });

  test('on its first day, a counter is expected to take breaks, and to return from one', async () => {
    const queue = await createQueue(api, { typical_service_s: 600 });
    const last = (await queue.addEntries(41)).at(-1);
    const getWaitMinutes = async () => (await queue.getEntry(last)).estimated_wait_seconds / 60;
    await queue.dequeue({ counter: 'A' });
    const entry = await queue.dequeue({ counter: 'B' });
    // 24 entries in 2 hours, and 15 at 80% of that rate.
    expect(await getWaitMinutes()).toBeCloseTo(120 + 15 * 6.25, -1);

    await expectSuccess(
      api.post(`${queue.path}/entries/${entry.id}/complete`, { outcome: 'served' }),
    );
    await testApp.advanceClock(300_000);
    // A alone would take 6 hours or more.
    expect(await getWaitMinutes()).toBeGreaterThan(220);
    expect(await getWaitMinutes()).toBeLessThan(260);
  });

  test("a counter's break on its last working day lengthens the waits that span it", async () => {
    const queue = await createQueue(api, { typical_service_s: 300, entry_ttl: 172_800 });
    const last = (await queue.addEntries(60)).at(-1);
    const dayStartMs = testApp.nowMs;
    // B is absent from minute 20 to minute 50, which delays the entries behind by 15 minutes.
    for (let minute = 0; minute <= 120; minute += 5) {
      for (const counter of minute >= 20 && minute < 50 ? ['A'] : ['A', 'B']) {
        await queue.dequeue({ counter });
      }
      await testApp.advanceClock(300_000);
    }
    await testApp.advanceClock(dayStartMs + 86_400_000 - testApp.nowMs);
    for (const counter of ['A', 'B']) await queue.dequeue({ counter });

    const { position, estimated_wait_seconds } = await queue.getEntry(last);
    const delayMinutes = (estimated_wait_seconds - position * 150) / 60;
    expect(delayMinutes).toBeGreaterThan(12);
    expect(delayMinutes).toBeLessThan(25);
  });
});

describe('concurrent staff', () => {
  test.each([
    ['DELETE', '?erase=true', undefined],
    ['POST', '/requeue', { to: 'front' }],
    ['POST', '/recall', undefined],
    ['POST', '/confirm', undefined],
    ['POST', '/complete', { outcome: 'served' }],
  ])(
    '%s %s with a stale version is a conflict, and changes nothing',
    async (method, suffix, body) => {
      const queue = await createQueue(api);
      const entry = await queue.join({ name: 'Ada' });
      const called = await queue.dequeue({ counter: 'Desk 2' });
      const reply = await api.send(
        method,
        queue.getEntryPath(entry) + suffix,
        body,
        ifMatch(entry),
      );
      expect(reply.body.error).toEqual({
        code: 'conflict',
        message: expect.stringContaining('entry 1 was called to Desk 2'),
        details: { current: called },
      });
      expect(await queue.getEntry(entry)).toEqual(called);
    },
  );

  test("a version survives a change of position, and a conflict keeps the metadata's digits", async () => {
    const queue = await createQueue(api, { confirmation_window: 60 });
    await queue.join();
    const entry = await expectSuccess(
      api.post(`${queue.path}/entries`, '{"metadata":{"id":9007199254740993}}'),
    );
    await queue.dequeue();
    const call = (body: object) => api.post(`${queue.path}/dequeue`, body, ifMatch(entry));
    expect(await getErrorSummary(call({}))).toBe('400 validation_error');
    await expectSuccess(call({ entry_id: entry.id }));
    const { status, text } = await call({ entry_id: entry.id });
    expect([status, text]).toEqual([409, expect.stringContaining('{"id":9007199254740993}')]);
  });

  test('a repeat under the same Idempotency-Key is not a conflict', async () => {
    const queue = await createQueue(api);
    const entry = await queue.join();
    const headers = { ...createKeyHeader(), ...ifMatch(entry) };
    const remove = async () => (await api.delete(queue.getEntryPath(entry), headers)).status;
    expect([await remove(), await remove()]).toEqual([204, 204]);
  });

  test('a retried call whose entry was requeued calls again, once', async () => {
    const queue = await createQueue(api);
    const [first] = await queue.addEntries(2);
    const headers = createKeyHeader();
    const call = () => expectSuccess(api.post(`${queue.path}/dequeue`, {}, headers));
    await call();
    await queue.requeue(first, 'front');
    const retried = await call();
    expect(retried).toMatchObject({ id: first.id, state: 'dequeued' });
    expect(await call()).toEqual(retried);
    expect(await queue.listNumbers()).toEqual([2]);
  });

  test('a retried add corrects its entry, unless the metadata was erased', async () => {
    const queue = await createQueue(api);
    await queue.join();
    const headers = createKeyHeader();
    const add = (body: object) => expectSuccess(api.post(`${queue.path}/entries`, body, headers));
    const { id } = await add({ metadata: 'Ad' });
    expect(await add({ metadata: 'Ada', priority: 1 })).toMatchObject({ id, metadata: 'Ada' });
    expect(await queue.listNumbers()).toEqual([2, 1]);
    await expectSuccess(api.delete(`${queue.getEntryPath({ id })}?erase=true`));
    expect((await add({ metadata: 'Ada' })).metadata).toEqual({});
  });
});

test("a workspace's oldest idempotency record is deleted beyond the limit", async () => {
  const { secret, workspace } = await createTenant(testApp.admin);
  const queue = await createQueue(secret);
  await queue.addEntries(4);
  const dequeue = async (headers: Record<string, string>) =>
    (await expectSuccess(secret.post(`${queue.path}/dequeue`, {}, headers))).number;
  const [oldestKey, newestKey] = [createKeyHeader(), createKeyHeader()];
  expect(await dequeue(oldestKey)).toBe(1);

  const shard = getShard(queue.id);
  const otherRecords = Array(MAX_IDEMPOTENCY_RECORDS - 1).fill(`${shard}absent`);
  await testApp.server.app
    .get(RedisService)
    .sendCommand((redis) =>
      redis.call('RPUSH', [`${shard}walk-in-requests:${workspace.id}`, ...otherRecords]),
    );
  expect(await dequeue(oldestKey)).toBe(1);
  expect([await dequeue(newestKey), await dequeue(newestKey)]).toEqual([2, 2]);
  expect(await dequeue(oldestKey)).toBe(3);
});
