import { expect, test } from '@jest/globals';
import { useTestApp } from '../../support/test-app.js';
import {
  createFleet,
  createSeatClient,
  enqueueTickets,
  getTicketStatuses,
  runConcurrently,
} from '../../support/fleet.js';
import { startSecondNode } from '../../support/second-node.js';
import { ClockService } from '../../../src/infrastructure/redis/clock.service.js';

const testApp = useTestApp({ clock: Math.floor(Date.now() / 1000) * 1000 });

const createLimitedFleet = (admissions_per_minute: number, settings = {}) =>
  createFleet(testApp.admin, {
    settings: { admissions_per_minute, idle_s: 3600, claim_window_s: 3600, ...settings },
    pods: { 'pod-a': { seats: 1000 } },
  });

test("an idle fleet saves up only a second's worth of seats", async () => {
  const fleet = await createLimitedFleet(180);
  await fleet.mint();
  await testApp.advanceClock(60_000);
  await runConcurrently(5, () => fleet.mint());
  expect(await fleet.getStats()).toMatchObject({
    seated: 4,
    reserved: 0,
    waiting: 2,
    free: 0,
    admitted_last_minute: 3,
  });
  await fleet.drain();
});

test('a timer reserves the next seat, and its claim costs no second token', async () => {
  const fleet = await createLimitedFleet(6);
  await fleet.mint();
  const [first, second] = [await fleet.join(), await fleet.join()];
  await testApp.advanceClock(9999);
  expect(await getTicketStatuses(fleet, first, second)).toEqual(['waiting 1', 'waiting 2']);
  await testApp.advanceClock(1);
  expect(await fleet.poll(first)).toMatchObject({ status: 'ready' });
  await testApp.advanceClock(10_000);
  expect(await getTicketStatuses(fleet, second)).toEqual(['claimable 1']);
});

test('a waiting ticket gets a due token before a new arrival, also if the timer is late', async () => {
  const fleet = await createLimitedFleet(60);
  await fleet.mint();
  const waiter = await fleet.join();
  // Moves the scripts' clock without firing timers.
  for (const { app } of testApp.nodes) app.get(ClockService).pinnedMs = testApp.nowMs + 1200;
  expect(await fleet.mint()).toMatchObject({ status: 'queued', position: 2 });
  expect(await getTicketStatuses(fleet, waiter)).toEqual(['claimable 1']);

  // The 200 ms of lateness do not postpone the next token.
  await testApp.simulateOutage(1200);
  await testApp.advanceClock(800);
  expect(await fleet.getStats()).toMatchObject({ reserved: 2, waiting: 0 });
});

test('clearing the rate admits the waiting tickets at once', async () => {
  const fleet = await createLimitedFleet(1);
  await runConcurrently(4, () => fleet.mint());
  const { stats } = await fleet.patch({ admissions_per_minute: null });
  expect(stats).toMatchObject({ seated: 1, reserved: 3 });
  expect(stats).not.toHaveProperty('admitted_last_minute');
});

test('the estimate follows the rate when seats are plentiful', async () => {
  const fleet = await createLimitedFleet(6);
  await fleet.mint();
  const tickets = await enqueueTickets(fleet, 30);
  await testApp.advanceClock(1000);
  const { eta_seconds } = await fleet.getStatus(tickets[29]!);
  expect(eta_seconds).toBeGreaterThan(240);
  expect(eta_seconds).toBeLessThan(360);
  await fleet.drain();
});

test("the rate holds within a second's worth over any minute, on two nodes and across a restart", async () => {
  const [RATE, BURST, STEP_MS, RESTART_STEP] = [120, 2, 2500, 14];
  const fleet = await createLimitedFleet(RATE);
  const admittedCounts = [0];
  let secondNode = await startSecondNode(testApp);
  for (let step = 0; step < 32; step++) {
    if (step === RESTART_STEP) {
      await secondNode.stop();
      await testApp.restart();
      secondNode = await startSecondNode(testApp);
    }
    const clients = [fleet, createSeatClient(secondNode.via(fleet.api))];
    await runConcurrently(8, (index) => clients[index % 2]!.mint());
    await testApp.advanceClock(STEP_MS);
    const { seated, reserved } = await fleet.getStats();
    admittedCounts.push(seated + reserved);
  }
  await secondNode.stop();

  const windowSteps = 60_000 / STEP_MS;
  const countsPerMinute = admittedCounts
    .slice(windowSteps)
    .map((count, index) => count - admittedCounts[index]!);
  expect(Math.min(...countsPerMinute)).toBe(RATE);
  expect(Math.max(...countsPerMinute)).toBe(RATE + BURST);
  // The current second has only begun, and has had one of its two seats.
  expect(await fleet.getStats()).toMatchObject({ admitted_last_minute: RATE - 1 });
}, 60_000);
