import { afterAll, expect, jest, test } from '@jest/globals';
import { RedisService } from '../../../src/infrastructure/redis/redis.service.js';
import { runTaskStep } from '../../../src/modules/seat-queue/store/seat-scripts.js';
import { expectSuccess } from '../../support/api.js';
import { openEventStream } from '../../support/event-stream.js';
import { createFleet, type Fleet, runConcurrently, SESSIONS_PATH } from '../../support/fleet.js';
import { startReceiver } from '../../support/receiver.js';
import { useTestApp } from '../../support/test-app.js';
import { waitUntil } from '../../support/wait-until.js';

/** Replaces the random key of a draw, unless it is undefined. */
let drawSeed: string | undefined;
const testApp = useTestApp({
  prepare(app) {
    const redis = app.get(RedisService);
    const runScript = redis.runScript.bind(redis);
    redis.runScript = (script, shard, input) => {
      const isSeeded = drawSeed && 'drawSecret' in (input as object);
      return runScript(script, shard, isSeeded ? { ...input, drawSecret: drawSeed } : input);
    };
  },
});
const receiver = await startReceiver();
afterAll(() => receiver.close());

const toTime = (delayMs: number) => new Date(testApp.nowMs + delayMs).toISOString();
const range = (length: number) => Array.from({ length }, (_, index) => index);

function createLaunch(delayMs: number | null, seats = 0) {
  return createFleet(testApp.admin, {
    settings: { opens_at: delayMs && toTime(delayMs), idle_s: 3600 },
    pods: { 'pod-a': { seats } },
    workspace: { max_priority: 9 },
  });
}

/** Returns the ticket ids in order of arrival. */
async function joinInSequence(fleet: Fleet, count: number, body = {}) {
  const tickets: string[] = [];
  while (tickets.length < count) tickets.push(await fleet.join(body));
  return tickets;
}

function readPositions(fleet: Fleet, tickets: string[]): Promise<number[]> {
  return runConcurrently(
    tickets.length,
    async (index) => (await fleet.getStatus(tickets[index]!)).position,
  );
}

test('no seat is given before opens_at, and a timer gives them at that time', async () => {
  const fleet = await createLaunch(null, 2);
  expect(await fleet.patch({ opens_at: '2099-01-01T10:00:00+02:00' })).toMatchObject({
    opens_at: '2099-01-01T08:00:00.000Z',
  });
  const { opens_at } = await fleet.patch({ opens_at: toTime(5000) });
  const reply = await fleet.mint();
  expect(reply).toMatchObject({ status: 'queued', opens_at });
  const stream = await openEventStream(
    fleet.api,
    `${SESSIONS_PATH}/queue/${reply.queue_ticket}/events`,
  );
  expect(await stream.waitFor()).toMatchObject({ state: 'waiting', opens_at });

  await testApp.advanceClock(4999);
  expect(await fleet.getStats()).toMatchObject({ reserved: 0, free: 0 });
  await testApp.advanceClock(1);
  expect(await stream.waitFor(({ state }) => state === 'claimable')).not.toHaveProperty('opens_at');
  expect(await fleet.mint()).toMatchObject({ status: 'ready' });
  stream.close();
});

test('the draw stays within a priority, and later tickets go behind in order of arrival', async () => {
  const fleet = await createLaunch(1000);
  const [low, high] = [
    await joinInSequence(fleet, 15),
    await joinInSequence(fleet, 5, { priority: 1 }),
  ];
  await testApp.advanceClock(1000);
  const late = [await fleet.join({ priority: 1 }), ...(await joinInSequence(fleet, 2))];
  expect(new Set(await readPositions(fleet, high))).toEqual(new Set([1, 2, 3, 4, 5]));
  expect(new Set(await readPositions(fleet, low))).toEqual(
    new Set(range(15).map((index) => 7 + index)),
  );
  expect(await readPositions(fleet, late)).toEqual([6, 22, 23]);
});

test('the draw is uniform and unrelated to arrival', async () => {
  const [DRAW_COUNT, TICKET_COUNT, BIN_COUNT] = [8, 100, 5];
  const fleet = await createLaunch(null);
  const cellCounts = range(BIN_COUNT ** 2).map(() => 0);
  const toBin = (index: number) => Math.floor((index * BIN_COUNT) / TICKET_COUNT);
  let ascentCount = 0;
  for (const draw of range(DRAW_COUNT)) {
    drawSeed = `seed-${draw}`;
    await fleet.patch({ opens_at: toTime(60_000) });
    drawSeed = undefined;
    const tickets = await joinInSequence(fleet, TICKET_COUNT);
    await fleet.patch({ opens_at: null });
    (await readPositions(fleet, tickets)).forEach((position, arrival, positions) => {
      cellCounts[toBin(arrival) * BIN_COUNT + toBin(position - 1)]!++;
      if (position < (positions[arrival + 1] ?? 0)) ascentCount++;
    });
    await fleet.drain();
  }

  const expectedCount = (DRAW_COUNT * TICKET_COUNT) / BIN_COUNT ** 2;
  const chiSquared = cellCounts.reduce(
    (sum, count) => sum + (count - expectedCount) ** 2 / expectedCount,
    0,
  );
  // The 0.1% and 99.9% quantiles for 16 degrees of freedom.
  expect(chiSquared).toBeGreaterThan(3.94);
  expect(chiSquared).toBeLessThan(39.25);
  // A uniform permutation of n has (n - 1) / 2 ascents, with a variance of (n + 1) / 12.
  const ascentDeviation = Math.sqrt((DRAW_COUNT * (TICKET_COUNT + 1)) / 12);
  expect(Math.abs(ascentCount - (DRAW_COUNT * (TICKET_COUNT - 1)) / 2)).toBeLessThan(
    3.3 * ascentDeviation,
  );
}, 60_000);

test('queued tickets enter a new draw, which differs from the last and survives a move of opens_at', async () => {
  const fleet = await createLaunch(null);
  const tickets = await joinInSequence(fleet, 20);
  const orders = [await readPositions(fleet, tickets)];
  for (const seeds of [[undefined], [undefined], ['first'], ['first', 'second']]) {
    for (const [index, seed] of seeds.entries()) {
      drawSeed = seed;
      await fleet.patch({ opens_at: toTime(60_000 + index) });
    }
    drawSeed = undefined;
    await fleet.patch({ opens_at: null });
    orders.push(await readPositions(fleet, tickets));
  }
  expect(new Set(orders.slice(0, 4).map(String)).size).toBe(4);
  expect(orders[4]).toEqual(orders[3]);
});

test('before the opening, every ticket of a long queue gets the same reply and wakes for the opening', async () => {
  const fleet = await createLaunch(600_000, 5);
  const tickets = await runConcurrently(1010, () => fleet.join());
  const sample = tickets.filter((_, index) => index % 25 === 0);
  await testApp.advanceClock(580_000);
  const expected = {
    ...(await fleet.getStatus(sample[0]!)),
    position: 1010,
    retry_after: 20,
    opens_at: toTime(20_000),
  };
  for (const ticket of sample) {
    expect(await fleet.getStatus(ticket)).toEqual(expected);
    expect(await fleet.poll(ticket)).toEqual({
      ...expected,
      status: 'queued',
      queue_ticket: ticket,
    });
  }

  await testApp.advanceClock(19_999);
  await fleet.getStatus(sample[0]!);
  await testApp.advanceClock(1);
  const replies = await runConcurrently(sample.length, (index) => fleet.getStatus(sample[index]!));
  expect(new Set(replies.map(({ position }) => position)).size).toBe(sample.length);
  expect(new Set(replies.map(({ eta_seconds }) => eta_seconds)).size).toBeGreaterThan(
    sample.length / 2,
  );
  await fleet.drain();
}, 60_000);

test.each(['passes', 'is cleared'])(
  'position events begin only when opens_at %s',
  async (change) => {
    const fleet = await createLaunch(60_000);
    const hook = receiver.createEndpoint();
    const tickets = await joinInSequence(fleet, 4, { notify: { url: hook.url } });
    await joinInSequence(fleet, 100, { priority: 1 });
    await testApp.advanceClock(1000);
    if (change === 'passes') await testApp.advanceClock(59_000);
    else await fleet.patch({ opens_at: null });
    await testApp.advanceClock(0);

    const events = (await hook.waitFor(4)).map(({ body }) => body);
    expect(events.map(({ timestamp }) => timestamp)).toEqual(range(4).map(() => testApp.nowMs));
    const positions = tickets.map(
      (ticket) => events.find(({ data }) => data.ticket === ticket).data.position,
    );
    expect(positions).toEqual(await readPositions(fleet, tickets));
  },
);

test('a ticket list is in order of arrival until the opening, and then in the drawn order', async () => {
  const fleet = await createLaunch(1000);
  const tickets = await joinInSequence(fleet, 12, { subject: 'user-1' });
  await expectSuccess(fleet.api.patch(`${SESSIONS_PATH}/queue/${tickets[5]}`, { priority: 1 }));
  async function listTickets(filter = '') {
    const path = `${SESSIONS_PATH}/queue?limit=7${filter}`;
    const first = await expectSuccess(fleet.api.get(path));
    const second = await expectSuccess(fleet.api.get(`${path}&cursor=${first.next_cursor}`));
    return [...first.data, ...second.data].map(({ ticket, position }) => [ticket, position]);
  }
  const expected = [[tickets[5], 1], ...tickets.toSpliced(5, 1).map((ticket) => [ticket, 12])];
  expect(await listTickets()).toEqual(expected);
  expect(await listTickets('&subject=user-1')).toEqual(expected);

  await testApp.advanceClock(1000);
  expect((await listTickets()).map(([, position]) => position)).toEqual(
    range(12).map((index) => index + 1),
  );
});

test('a ticket list is complete while a new draw has not reached every ticket', async () => {
  const fleet = await createLaunch(null);
  const tickets = await joinInSequence(fleet, 3);
  const redis = testApp.server.app.get(RedisService);
  const runScript = redis.runScript.bind(redis);
  const { promise: isResumed, resolve: resume }: PromiseWithResolvers<void> =
    Promise.withResolvers();
  const spy = jest.spyOn(redis, 'runScript').mockImplementation(async (script, shard, input) => {
    if (script === runTaskStep || (input as { kind?: string }).kind === 'fleet-tasks')
      await isResumed;
    return runScript(script, shard, input);
  });
  const update = fleet.patch({ opens_at: toTime(60_000) });
  await waitUntil(() => spy.mock.calls.some(([script]) => script === runTaskStep));
  const { data } = await expectSuccess(fleet.api.get(`${SESSIONS_PATH}/queue`));
  resume();
  spy.mockRestore();
  await update;
  expect(data).toMatchObject(tickets.map((ticket) => ({ ticket, position: 3 })));
});

test('oldest_wait_s follows arrival and not the draw', async () => {
  const fleet = await createLaunch(60_000);
  const oldest = await fleet.join();
  await testApp.advanceClock(7000);
  await joinInSequence(fleet, 30);
  await testApp.advanceClock(2000);
  expect(await expectSuccess(fleet.api.get('/api/v1/workspace'))).toMatchObject({
    oldest_wait_s: 9,
  });
  await fleet.cancel(oldest);
  expect(await fleet.getStats()).toMatchObject({ oldest_wait_s: 2 });
});
