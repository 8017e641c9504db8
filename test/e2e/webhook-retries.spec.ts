import { afterAll, expect, test } from '@jest/globals';
import { useTestApp } from '../support/test-app.js';
import { getErrorSummary } from '../support/api.js';
import { createFleet } from '../support/fleet.js';
import { type MockResponse, startReceiver } from '../support/receiver.js';
import { waitUntil } from '../support/wait-until.js';
import { createEndpoint, getRetryQueue } from '../support/webhooks.js';

// A retry is an hour away, until a test promotes its job.
const testApp = useTestApp({ env: { WEBHOOK_RETRY_SCHEDULE_S: '3600' } });
const receiver = await startReceiver();
afterAll(() => receiver.close());

async function createFixture(events: string[], ...script: MockResponse[]) {
  const settings = { idle_s: 600, position_throttle_s: 1 };
  const fleet = await createFleet(testApp.admin, { settings });
  const endpoint = await createEndpoint(fleet.secret, receiver.createEndpoint(...script), {
    events,
  });
  const listFailedOnce = async () =>
    (await endpoint.listDeliveries('pending')).filter((d) => d.attempts.length);
  return {
    fleet,
    endpoint,
    /** Waits until that many first attempts have failed, lets `meanwhile` happen, and retries. */
    async retry(count: number, beforeRetry?: () => Promise<unknown>) {
      await waitUntil(async () => (await listFailedOnce()).length === count);
      const deliveries = await listFailedOnce();
      await beforeRetry?.();
      for (const { id } of deliveries) await (await getRetryQueue(testApp).getJob(id))!.promote();
      await waitUntil(async () => (await listFailedOnce()).length === 0);
      return (await endpoint.listDeliveries()).map(
        ({ status, attempts }) => `${status} ${attempts.length}`,
      );
    },
  };
}

test('a pending retry goes to the URL that the endpoint has by then', async () => {
  const { fleet, endpoint, retry } = await createFixture(['*'], 500);
  const moved = receiver.createEndpoint();
  await fleet.mint();
  expect(await retry(1, () => endpoint.patch({ url: moved.url }))).toEqual(['succeeded 2']);
  expect(moved.received[0]!.text).toBe(endpoint.hook.received[0]!.text);
});

test.each([{ enabled: false }, { events: ['queue.*'] }])(
  '%j ends pending retries',
  async (change) => {
    const { fleet, endpoint, retry } = await createFixture(['*'], 500, 200);
    await fleet.mint();
    expect(await retry(1, () => endpoint.patch(change))).toEqual(['failed 1']);
  },
);

test('deleting an endpoint removes its retries', async () => {
  const { fleet, endpoint } = await createFixture(['*'], 500);
  await fleet.mint();
  const { id } = await waitUntil(async () =>
    (await endpoint.listDeliveries()).find((d) => d.attempts.length),
  );
  expect(await getRetryQueue(testApp).getJob(id)).toBeDefined();
  await fleet.secret.delete(endpoint.path);
  await waitUntil(async () => !(await getRetryQueue(testApp).getJob(id)));
});

test('a position is retried only while no later event exists', async () => {
  const { fleet, endpoint, retry } = await createFixture(['queue.position'], 500);
  await fleet.mint();
  const ahead = [await fleet.join({ persona: 'a' }), await fleet.join({ persona: 'a' })];
  await fleet.join();
  for (const ticket of ahead.toReversed()) {
    await fleet.cancel(ticket);
    await testApp.advanceClock(1000);
  }
  const outcomes = await retry(2, async () => endpoint.hook.respondWith(200));
  expect(outcomes).toEqual(['succeeded 2', 'superseded 1']);
});

test.each([
  ['stands', 'succeeded 2'],
  ['was claimed', 'superseded 1'],
  ['has lapsed', 'superseded 1'],
])('a queue.claimable whose reservation %s ends as %s', async (fate, outcome) => {
  const { fleet, retry } = await createFixture(['queue.claimable'], 500, 200);
  const session = await fleet.mint();
  const ticket = await fleet.join();
  await fleet.endSession(session);
  const outcomes = await retry(1, async () => {
    if (fate === 'was claimed') await fleet.poll(ticket);
    if (fate === 'has lapsed') await testApp.advanceClock(46_000);
  });
  expect(outcomes.at(-1)).toBe(outcome);
});

test('a replay sends the same id and bytes again, whatever the previous outcome', async () => {
  const { fleet, endpoint } = await createFixture(['*'], 500, 200);
  await fleet.mint();
  const { id } = await waitUntil(async () =>
    (await endpoint.listDeliveries()).find((d) => d.attempts.length),
  );
  const replay = () => fleet.secret.post(`${endpoint.path}/deliveries/${id}/replay`);
  for (const attempts of [2, 3]) {
    expect((await replay()).status).toBe(202);
    await waitUntil(
      async () => (await endpoint.listDeliveries('succeeded'))[0].attempts.length === attempts,
    );
  }
  const sent = endpoint.hook.received.map(({ text, headers }) => [text, headers['webhook-id']]);
  expect(sent).toEqual(Array(3).fill([sent[0]![0], id]));

  await endpoint.patch({ enabled: false });
  expect(await getErrorSummary(replay())).toBe('409 endpoint_disabled');
});

test('recover sends again all that failed since a time, and nothing else', async () => {
  const { fleet, endpoint } = await createFixture(['*'], 500, 500, 200, 500, 200);
  const ids: string[] = [];
  while (ids.length < 4) ids.push((await endpoint.ping()).delivery_id);
  const since = (await endpoint.listDeliveries()).find(({ id }) => id === ids[1]).created_at;

  expect((await fleet.secret.post(`${endpoint.path}/recover`, { since })).status).toBe(202);
  await endpoint.waitForDeliveries('succeeded', 3);
  const resent = endpoint.hook.received.slice(4).map(({ headers }) => headers['webhook-id']);
  expect(resent.sort()).toEqual([ids[1], ids[3]]);
  expect(await endpoint.listDeliveries('failed')).toMatchObject([{ id: ids[0] }]);
});

test("one workspace's replay backlog does not delay another workspace's replay", async () => {
  const [busy, quiet] = [await createFixture(['*'], 500), await createFixture(['*'], 500)];
  for (const [{ endpoint }, count] of [
    [busy, 20],
    [quiet, 1],
  ] as const) {
    await Promise.all(Array.from({ length: count }, endpoint.ping));
    endpoint.hook.respondWith(200);
  }
  const jobs = getRetryQueue(testApp);
  await jobs.pause();
  for (const [{ fleet, endpoint }, due] of [
    [busy, 20],
    [quiet, 21],
  ] as const) {
    await fleet.secret.post(`${endpoint.path}/recover`, { since: '2020-01-01T00:00:00Z' });
    await waitUntil(async () => (await jobs.getPrioritizedCount()) === due);
  }
  const nextUp = await jobs.getJobs('prioritized', 0, 1, true);
  await jobs.resume();
  expect(nextUp.map(({ data }) => data.delivery.destinationId)).toEqual([
    busy.endpoint.id,
    quiet.endpoint.id,
  ]);
  await Promise.all([
    busy.endpoint.waitForDeliveries('succeeded', 20),
    quiet.endpoint.waitForDeliveries('succeeded'),
  ]);
});
