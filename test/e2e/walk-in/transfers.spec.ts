import { afterEach, beforeAll, expect, jest, test } from '@jest/globals';
import { StoreUnavailableError } from '../../../src/common/errors/store-unavailable-error.js';
import { WalkInEntryStore } from '../../../src/modules/walk-in/store/walk-in-entry.store.js';
import { type Api, type Json, expectSuccess, getErrorSummary } from '../../support/api.js';
import { createTenant } from '../../support/tenants.js';
import { useTestApp } from '../../support/test-app.js';
import { createQueue, createQueueOnOtherShard, getTokenPath } from '../../support/walk-in.js';

const testApp = useTestApp();
const { anonymous } = testApp;
let api: Api;
beforeAll(async () => void (api = (await createTenant(testApp.admin)).secret));
afterEach(() => void jest.restoreAllMocks());

async function createQueuePair(targetSettings: object = {}) {
  const source = await createQueue(api, { number_prefix: 'D' });
  const target = await createQueueOnOtherShard(api, source, targetSettings);
  const transfer = (entry: Json, body: object = {}) =>
    api.post(`${source.getEntryPath(entry)}/transfer`, { queue_id: target.id, ...body });
  return { source, target, transfer };
}

function failStepOnce(step: 'acceptTransfer' | 'endTransfer') {
  const outage = new StoreUnavailableError('Redis', new Error('injected'));
  jest.spyOn(WalkInEntryStore.prototype, step).mockRejectedValueOnce(outage);
}

test('a transfer keeps the metadata, priority and label, and frees the counter', async () => {
  const { source, target, transfer } = await createQueuePair({ number_prefix: 'P' });
  await target.joinWith({ priority: 3 });
  const entry = await source.joinWith({ metadata: { name: 'Ada' }, priority: 3 });
  await source.dequeue({ counter: 'A' });
  const { status, body } = await transfer(entry, { to: 'front' });
  expect(status).toBe(201);
  expect(body).toMatchObject({
    queue_id: target.id,
    label: 'D1',
    priority: 3,
    position: 1,
    metadata: { name: 'Ada' },
    transferred_from: { queue_id: source.id, entry_id: entry.id },
  });
  expect(await source.getEntry(entry)).toMatchObject({
    state: 'transferred',
    transferred_to: { queue_id: target.id, entry_id: body.id },
  });
  expect(await expectSuccess(api.get(`${source.path}/counters`))).toEqual({ data: [] });
  const requeue = api.post(`${source.getEntryPath(entry)}/requeue`, { to: 'back' });
  expect(await getErrorSummary(requeue)).toBe('410 gone');
});

test("the status token follows transfers, also after the first queue's deletion", async () => {
  const { source, target, transfer } = await createQueuePair();
  const third = await createQueue(api);
  const entry = await source.join();
  const moved = await expectSuccess(transfer(entry));
  const last = await expectSuccess(
    api.post(`${target.getEntryPath(moved)}/transfer`, { queue_id: third.id }),
  );
  const expected = { queue_id: third.id, label: 'D1', position: 1, status_url: last.status_url };
  const path = getTokenPath(entry);
  expect(await expectSuccess(anonymous.post(`${path}/heartbeat`))).toMatchObject(expected);
  await expectSuccess(api.delete(source.path));
  expect(await expectSuccess(anonymous.get(path))).toMatchObject(expected);
  await expectSuccess(anonymous.delete(path));
  expect(await third.getEntry(last)).toMatchObject({ state: 'left', removed_by: 'customer' });
});

test('erasing a transferred entry erases the one that it came from', async () => {
  const { source, target, transfer } = await createQueuePair();
  const entry = await source.join({ name: 'Ada' });
  const moved = await expectSuccess(transfer(entry));
  await expectSuccess(api.delete(`${target.getEntryPath(moved)}?erase=true`));
  expect((await source.getEntry(entry)).metadata).toEqual({});
});

test("a closed, full, foreign or identical target leaves the entry's place unchanged", async () => {
  const { source, target, transfer } = await createQueuePair({ max_entries: 1 });
  const foreign = await createQueue((await createTenant(testApp.admin)).secret);
  const entry = await source.join();
  await target.join();
  expect(await getErrorSummary(transfer(entry))).toBe('429 queue_full');
  await target.updateSettings({ open: false });
  expect(await getErrorSummary(transfer(entry))).toBe('409 queue_closed');
  expect(await getErrorSummary(transfer(entry, { queue_id: foreign.id }))).toBe('404 not_found');
  expect((await transfer(entry, { queue_id: source.id })).status).toBe(400);
  expect(await source.getEntry(entry)).toEqual(entry);
});

test('concurrent transfers neither pass max_entries nor lose or double an entry', async () => {
  const { source, target, transfer } = await createQueuePair({ max_entries: 3 });
  const entries = await source.addEntries(10);
  await Promise.all([...entries, ...entries].map((entry) => transfer(entry)));
  const [remaining, moved] = [await source.listNumbers(), await target.listNumbers()];
  expect(moved).toHaveLength(3);
  expect(remaining).toEqual(entries.map((e) => e.number).filter((n) => !moved.includes(n)));
});

const RECOVERIES = ['the timer', 'a retry', 'the status page'];

test.each(
  (['acceptTransfer', 'endTransfer'] as const).flatMap((step) =>
    RECOVERIES.map((recovery) => ({ step, recovery })),
  ),
)('a transfer that fails at $step is finished by $recovery', async ({ step, recovery }) => {
  const { source, target, transfer } = await createQueuePair();
  const entry = await source.join();
  failStepOnce(step);
  expect(await getErrorSummary(transfer(entry))).toBe('503 unavailable');

  if (recovery === 'the timer') await testApp.advanceClock(2000);
  else
    await expectSuccess(
      recovery === 'a retry' ? transfer(entry) : anonymous.get(getTokenPath(entry)),
    );
  expect([await source.listNumbers(), await target.listNumbers()]).toEqual([[], [1]]);
  await testApp.advanceClock(10_000);
  await expectSuccess(transfer(entry));
  expect([await source.listNumbers(), await target.listNumbers()]).toEqual([[], [1]]);
});

test.each(['waiting', 'dequeued'])(
  'a %s entry is restored if the target is deleted during its transfer',
  async (state) => {
    const { source, target, transfer } = await createQueuePair();
    const [, entry] = await source.addEntries(3);
    if (state === 'dequeued') await source.dequeue({ entry_id: entry.id, counter: 'A' });
    const before = await source.getEntry(entry);
    failStepOnce('acceptTransfer');
    await transfer(entry);
    await expectSuccess(api.delete(target.path));
    await testApp.advanceClock(2000);
    const changing = { version: 0, estimated_wait_seconds: 0 };
    expect({ ...(await source.getEntry(entry)), ...changing }).toEqual({ ...before, ...changing });
  },
);
