// Changes that are too large for one script, and concurrent requests.
import { expect, test } from '@jest/globals';
import { RedisService } from '../../../src/infrastructure/redis/redis.service.js';
import { getShard } from '../../../src/infrastructure/redis/shards.js';
import {
  drain,
  type FleetScript,
  removePod,
} from '../../../src/modules/seat-queue/store/seat-scripts.js';
import { useTestApp } from '../../support/test-app.js';
import {
  createFleet,
  enqueueTickets,
  runConcurrently,
  getTicketStatuses,
} from '../../support/fleet.js';

const testApp = useTestApp();

/** The expected statuses of a queue whose first `claimable` tickets have reservations. */
const getExpectedStatuses = (length: number, claimable: number) =>
  Array.from({ length }, (_, at) => `${at < claimable ? 'claimable' : 'waiting'} ${at + 1}`);

/**
 * Runs one script, simulating a node that crashes before completing the fleet's pending tasks.
 */
const runSingleScript = <Input>(script: FleetScript<Input, object>, fleet: string, input: Input) =>
  testApp.server.app
    .get(RedisService)
    .runScript(script, getShard(fleet), { ...input, fleet, revision: 0 });

test('1,000 new seats go to the first 1,000 of 1,500 waiting tickets', async () => {
  const fleet = await createFleet(testApp.admin, { pods: {}, settings: { max_retry_after_s: 3 } });
  const tickets = await enqueueTickets(fleet, 1500);
  expect(await fleet.putPod('big', { seats: 1000 })).toMatchObject({ seats: 1000, reserved: 1000 });
  expect(await fleet.getStats()).toMatchObject({ reserved: 1000, waiting: 500 });
  expect(await getTicketStatuses(fleet, tickets[0]!, tickets[999]!, tickets[1000]!)).toEqual([
    'claimable 1',
    'claimable 1000',
    'waiting 1001',
  ]);

  await testApp.advanceClock(12_100);
  expect(await fleet.getStats()).toMatchObject({ reserved: 0, waiting: 0 });
});

test("a removed pod's sessions all end, and its earliest reservations get what is left", async () => {
  const fleet = await createFleet(testApp.admin, { pods: { big: { seats: 300 } } });
  const sessions = await runConcurrently(300, () => fleet.mint());
  const tickets = await enqueueTickets(fleet, 300);
  await fleet.putPod('big', { seats: 600 });
  await fleet.putPod('small', { seats: 50 });

  await fleet.removePod('big');
  expect(await fleet.getStats()).toMatchObject({
    seats: 50,
    seated: 0,
    reserved: 50,
    waiting: 250,
  });
  expect(await getTicketStatuses(fleet, ...tickets)).toEqual(getExpectedStatuses(300, 50));
  expect(await fleet.isLive(sessions[299])).toBe(false);
});

test('a pod that shrinks keeps its earliest reservations, and the rest move in order', async () => {
  const fleet = await createFleet(testApp.admin, { pods: {} });
  const tickets = await enqueueTickets(fleet, 250);
  await fleet.putPod('big', { seats: 250 });
  await fleet.putPod('small', { seats: 20 });

  expect(await fleet.putPod('big', { seats: 10 })).toMatchObject({ reserved: 10 });
  expect(await getTicketStatuses(fleet, ...tickets)).toEqual(getExpectedStatuses(250, 30));
});

test('when many reservations lapse at once, each seat is reassigned', async () => {
  const fleet = await createFleet(testApp.admin, { pods: {}, settings: { idle_s: 100 } });
  // Naming many personas makes each offer costly, so one script cannot make them all.
  const shared = Array.from({ length: 200 }, (_, at) => `shared-${at}`);
  const next = await runConcurrently(20, async (at) => {
    const persona = `own-${at}`;
    await fleet.join({ persona });
    await fleet.putPod(`pod-${at}`, { seats: 1, personas: [persona, ...shared] });
    return fleet.join({ persona });
  });

  await testApp.advanceClock(46_000);
  expect(await getTicketStatuses(fleet, ...next)).toEqual(Array(20).fill('claimable 2'));
});

test('concurrent mints create exactly as many sessions as there are seats', async () => {
  const pods = { 'pod-a': { seats: 3 }, 'pod-b': { seats: 4 } };
  const fleet = await createFleet(testApp.admin, { pods });
  const replies = await Promise.all(Array.from({ length: 60 }, () => fleet.mint()));

  const hosts = replies.flatMap((reply) => reply.pod_host ?? []).sort();
  expect(hosts).toEqual([...Array(3).fill('pod-a'), ...Array(4).fill('pod-b')]);
  const positions = replies.flatMap((reply) => reply.position ?? []).sort((a, b) => a - b);
  expect(positions).toEqual(Array.from({ length: 53 }, (_, at) => at + 1));
});

test('concurrent claims of one ticket yield one session, and no new request takes the seat', async () => {
  const fleet = await createFleet(testApp.admin);
  const [holder, ticket] = [await fleet.mint(), await fleet.join()];
  const [, ...newRequests] = await Promise.all([
    fleet.endSession(holder),
    ...Array.from({ length: 10 }, () => fleet.mint()),
  ]);
  const claims = await runConcurrently(20, () => fleet.poll(ticket));

  expect(newRequests.map((reply) => reply.state)).toEqual(Array(10).fill('waiting'));
  expect(claims).toEqual(Array(20).fill({ ...claims[0], status: 'ready' }));
  expect(await fleet.getStats()).toMatchObject({ seated: 1, reserved: 0, waiting: 10 });
});

test('ending a session many times at once frees one seat', async () => {
  const fleet = await createFleet(testApp.admin);
  const holder = await fleet.mint();
  const tickets = await enqueueTickets(fleet, 3);
  await runConcurrently(20, () => fleet.endSession(holder));
  expect(await getTicketStatuses(fleet, ...tickets)).toEqual(getExpectedStatuses(3, 1));
});

test('concurrent rejoins of one expired ticket create one ticket', async () => {
  const fleet = await createFleet(testApp.admin, { pods: {} });
  const ticket = await fleet.join();
  await fleet.cancel(ticket);
  await runConcurrently(20, () => fleet.poll(ticket));
  expect(await fleet.getStats()).toMatchObject({ waiting: 1 });
});

test('a seat on a pod whose removal was interrupted cannot be claimed', async () => {
  const fleet = await createFleet(testApp.admin, { pods: {} });
  const [first] = await enqueueTickets(fleet, 300);
  await fleet.putPod('big', { seats: 300 });
  await runSingleScript(removePod, fleet.id, { host: 'big', expected: {} });
  expect(await fleet.poll(first!)).toMatchObject({ state: 'waiting', position: 1 });

  await testApp.advanceClock(0);
  expect(await fleet.getStats()).toMatchObject({ seats: 0, seated: 0, reserved: 0, waiting: 300 });
});

test('a resent drain returns the same count, and keeps tickets created since', async () => {
  const fleet = await createFleet(testApp.admin, { pods: {} });
  await enqueueTickets(fleet, 3);
  const send = () => runSingleScript(drain, fleet.id, { nonce: 'the same' });
  await send();
  const newTicket = await fleet.join();
  await testApp.advanceClock(0);
  expect(await send()).toMatchObject({ dropped: 3 });
  expect(await getTicketStatuses(fleet, newTicket)).toEqual(['waiting 1']);
});
