import { beforeAll, describe, expect, test } from '@jest/globals';
import { useTestApp } from '../../support/test-app.js';
import { type Api, type Json, getErrorSummary } from '../../support/api.js';
import { createTenant } from '../../support/tenants.js';
import { createQueue, type WalkInQueue } from '../../support/walk-in.js';

const testApp = useTestApp({ clock: Date.parse('2030-01-01T09:00:00Z') });
let api: Api;
beforeAll(async () => void (api = (await createTenant(testApp.admin)).secret));

const DAY_S = 86_400;
const advanceSeconds = (seconds: number) => testApp.advanceClock(seconds * 1000);

async function expectExpiryAfter(seconds: number, queue: WalkInQueue, entry: Json, reason: string) {
  await testApp.advanceClock(seconds * 1000 - 1);
  expect((await queue.getEntry(entry)).position).not.toBeNull();
  await testApp.advanceClock(1);
  expect(await queue.getEntry(entry)).toMatchObject({ state: 'expired', reason, position: null });
}

describe('timeouts', () => {
  test('entry_ttl expires an entry, regardless of heartbeats', async () => {
    const queue = await createQueue(api, { entry_ttl: 60 });
    const entry = await queue.join();
    await advanceSeconds(50);
    await queue.heartbeat(entry);
    await expectExpiryAfter(10, queue, entry, 'ttl');
  });

  test('heartbeat_timeout counts from joining, and then from each heartbeat', async () => {
    const queue = await createQueue(api, { heartbeat_timeout: 30 });
    const [silent, alive] = await queue.addEntries(2);
    await advanceSeconds(20);
    await queue.heartbeat(alive);
    await expectExpiryAfter(10, queue, silent, 'heartbeat');
    await expectExpiryAfter(20, queue, alive, 'heartbeat');
  });

  test('enabling heartbeat_timeout gives queued entries a full timeout', async () => {
    const queue = await createQueue(api);
    const entry = await queue.join();
    await advanceSeconds(600);
    await queue.updateSettings({ heartbeat_timeout: 30 });
    await expectExpiryAfter(30, queue, entry, 'heartbeat');
  });

  test('only the first entry gets a confirmation request, and it expires unless it confirms', async () => {
    const queue = await createQueue(api, { confirmation_window: 60 });
    const [first, second] = await queue.addEntries(2);
    expect(first.state).toBe('confirmation_required');
    expect(Date.parse(first.confirm_by)).toBe(testApp.nowMs + 60_000);
    const early = api.post(`${queue.getEntryPath(second)}/confirm`);
    expect(await getErrorSummary(early)).toBe('409 not_confirmable');

    await expectExpiryAfter(60, queue, first, 'confirmation_timeout');
    expect((await queue.confirm(second)).state).toBe('confirmed');
    await advanceSeconds(600);
    expect(await queue.confirm(second)).toMatchObject({ state: 'confirmed', position: 1 });
  });

  test('confirmation_window takes effect on the first entry when turned on or off', async () => {
    const queue = await createQueue(api);
    const entry = await queue.join();
    await queue.updateSettings({ confirmation_window: 60 });
    expect(await queue.listNumbers('confirmation_required')).toEqual([1]);
    await queue.updateSettings({ confirmation_window: null });
    await advanceSeconds(60);
    expect(await queue.getEntry(entry)).toEqual(entry);
  });

  test('a requeued entry gets fresh windows', async () => {
    const queue = await createQueue(api, { entry_ttl: 60 });
    const entry = await queue.join();
    await advanceSeconds(100);
    await queue.requeue(entry, 'front');
    await expectExpiryAfter(60, queue, entry, 'ttl');
  });

  test('a finished entry stays readable for 24 hours', async () => {
    const queue = await createQueue(api);
    const entry = await queue.join();
    await queue.dequeue();
    await advanceSeconds(DAY_S - 1);
    expect((await queue.getEntry(entry)).state).toBe('dequeued');
    await advanceSeconds(1);
    expect(await getErrorSummary(api.get(queue.getEntryPath(entry)))).toBe('404 not_found');
  });
});

describe('an outage', () => {
  test.each([
    [{ heartbeat_timeout: 30 }, 'heartbeat', 30],
    [{ confirmation_window: 30 }, 'confirmation_timeout', 30],
    [{ entry_ttl: 30 }, 'ttl', 10],
  ])('is excluded from timeouts: %j', async (settings, reason, leftS) => {
    const queue = await createQueue(api, settings);
    const entry = await queue.join();
    await advanceSeconds(20);
    await testApp.simulateOutage(600_000);
    await expectExpiryAfter(leftS, queue, entry, reason);
  });
});

describe('the estimated wait', () => {
  const getWaitPerPosition = async (queue: WalkInQueue) => {
    const { estimated_wait_seconds, position } = await queue.join();
    return estimated_wait_seconds / position;
  };

  async function dequeueAtIntervals(queue: WalkInQueue, ...intervalsS: number[]) {
    for (const intervalS of intervalsS) await advanceSeconds(intervalS).then(() => queue.dequeue());
  }

  test('starts from typical_service_s, and then follows the time between dequeues', async () => {
    const queue = await createQueue(api, { typical_service_s: 300 });
    await queue.addEntries(25);
    await dequeueAtIntervals(queue, 1000);
    expect(await getWaitPerPosition(queue)).toBe(300);
    await dequeueAtIntervals(queue, 40, 80);
    expect(await getWaitPerPosition(queue)).toBe((300 + 40 + 80) / 3);
    await dequeueAtIntervals(queue, ...Array(20).fill(10));
    expect(await getWaitPerPosition(queue)).toBe(10);
  });

  test('excludes time during which the queue was empty or closed, or Anteroom was down', async () => {
    const queue = await createQueue(api);
    await queue.join();
    await dequeueAtIntervals(queue, 0);
    await advanceSeconds(3600);
    await queue.addEntries(5);
    await advanceSeconds(10);
    await queue.updateSettings({ open: false });
    await advanceSeconds(3600);
    await queue.updateSettings({ open: true });
    await testApp.simulateOutage(3_600_000);
    await dequeueAtIntervals(queue, 20);
    await queue.updateSettings({ open: false });
    await dequeueAtIntervals(queue, 500, 500);
    await queue.updateSettings({ open: true });
    expect(await getWaitPerPosition(queue)).toBe((120 + 30) / 2);
  });

  test('excludes an interval that ends with the queue emptied by an expiry', async () => {
    const queue = await createQueue(api);
    await queue.addEntries(3);
    await dequeueAtIntervals(queue, 0, 30);
    await advanceSeconds(DAY_S);
    await queue.join();
    await dequeueAtIntervals(queue, 5);
    expect(await getWaitPerPosition(queue)).toBe((120 + 30) / 2);
  });
});

test('numbers restart at local midnight, skipping those in use', async () => {
  const midnightInKathmanduMs = (Math.ceil(testApp.nowMs / 86_400_000) * 24 + 18.25) * 3_600_000;
  await testApp.advanceClock(midnightInKathmanduMs - 1 - testApp.nowMs);
  const queue = await createQueue(api, { timezone: 'Asia/Kathmandu' });
  const entries = await queue.addEntries(9);
  await queue.dequeue();
  await queue.dequeue({ entry_id: entries[3].id });
  await testApp.advanceClock(1);
  expect((await queue.addEntries(3)).map(({ number }) => number)).toEqual([1, 4, 10]);
  expect((await queue.requeue(entries[0], 'back')).number).toBe(11);
});
