import { expect, test } from '@jest/globals';
import { TimeoutGraceService } from '../../src/infrastructure/redis/timeout-grace.service.js';
import { getShard } from '../../src/infrastructure/redis/shards.js';
import { useTestApp } from '../support/test-app.js';
import { createFleet } from '../support/fleet.js';
import { createQueue } from '../support/walk-in.js';

const testApp = useTestApp({ clock: Math.floor(Date.now() / 1000) * 1000 });

async function simulateDegradedShard(id: string) {
  testApp.server.app.get(TimeoutGraceService).markDegraded(getShard(id));
  await testApp.advanceClock(0);
}

async function createReservedTicket() {
  const settings = { idle_s: 100, claim_window_s: 10, max_lapses: 1 };
  const fleet = await createFleet(testApp.admin, { settings });
  const [session, ticket] = [await fleet.mint(), await fleet.join()];
  await fleet.endSession(session);
  return { fleet, ticket };
}

test("idle timeouts restart from the shard's last degraded time", async () => {
  const fleet = await createFleet(testApp.admin, { pods: {}, settings: { idle_s: 10 } });
  await fleet.join();
  await testApp.advanceClock(9000);
  await simulateDegradedShard(fleet.id);
  await testApp.advanceClock(9900);
  expect(await fleet.getStats()).toMatchObject({ waiting: 1 });
  await testApp.advanceClock(100);
  expect(await fleet.getStats()).toMatchObject({ waiting: 0 });
});

test('any request reports the degraded flag to its shard, without waiting for a timer', async () => {
  const fleet = await createFleet(testApp.admin, { pods: {}, settings: { idle_s: 10 } });
  const graceServices = testApp.nodes.map(({ app }) => app.get(TimeoutGraceService));
  await fleet.join();
  await testApp.advanceClock(9000);
  for (const graceService of graceServices) graceService.markDegraded(getShard(fleet.id));
  await fleet.join();
  for (const graceService of graceServices) graceService.clearDegraded(getShard(fleet.id));
  await testApp.advanceClock(9000);
  expect(await fleet.getStats()).toMatchObject({ waiting: 2 });
});

test('a reservation is renewed if the shard was degraded just before its deadline', async () => {
  const { fleet, ticket } = await createReservedTicket();
  const { claim_deadline } = await fleet.getStatus(ticket);
  await testApp.advanceClock(8000);
  await simulateDegradedShard(fleet.id);
  await testApp.advanceClock(2000);
  expect(await fleet.getStatus(ticket)).toMatchObject({ claim_deadline: claim_deadline + 10 });
  await testApp.advanceClock(10_000);
  expect(await fleet.getStatus(ticket)).toMatchObject({ state: 'expired' });
});

test('a reservation lapses on time if the shard recovered early enough for a retry', async () => {
  const { fleet, ticket } = await createReservedTicket();
  await testApp.advanceClock(6000);
  await simulateDegradedShard(fleet.id);
  await testApp.advanceClock(4000);
  expect(await fleet.getStatus(ticket)).toMatchObject({ state: 'expired' });
});

test('a confirmation is requested again if the shard was degraded before its deadline', async () => {
  const { secret } = await createFleet(testApp.admin);
  const queue = await createQueue(secret, { confirmation_window: 10 });
  const entry = await queue.join();
  await testApp.advanceClock(8000);
  await simulateDegradedShard(queue.id);
  await testApp.advanceClock(2000);
  expect(await queue.getEntry(entry)).toMatchObject({ state: 'confirmation_required' });
  await testApp.advanceClock(10_000);
  expect(await queue.getEntry(entry)).toMatchObject({ state: 'expired' });
});

test('saturation beyond the bound of the grace still suspends idle timeouts, but not lapses', async () => {
  const { fleet, ticket } = await createReservedTicket();
  await fleet.join();
  await fleet.patch({ idle_s: 5, claim_window_s: 600 });
  const grace = testApp.server.app.get(TimeoutGraceService);
  // Six minutes of saturation, on a clock that is later than any earlier degraded period.
  const startMs = performance.now() + 1e6;
  for (let elapsedS = 0; elapsedS <= 360; elapsedS++)
    grace.markSaturated(startMs + elapsedS * 1000);
  for (let elapsedS = 0; elapsedS < 12; elapsedS++) {
    grace.markSaturated(startMs + 360_000);
    await testApp.advanceClock(1000);
  }
  expect(await fleet.getStatus(ticket)).toMatchObject({ state: 'expired' });
  expect(await fleet.getStats()).toMatchObject({ reserved: 1 });
});
