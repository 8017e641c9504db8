import { afterAll, expect, test } from '@jest/globals';
import { BacklogMemoryService } from '../../src/modules/webhooks/delivery/outbox/backlog-memory.service.js';
import { createFleet, enqueueTickets, runConcurrently } from '../support/fleet.js';
import { type MockEndpoint, neverRespond, startReceiver } from '../support/receiver.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';
import { createEndpoint } from '../support/webhooks.js';

// About 500 events fill half of a stage.
const LIMIT_BYTES = 500_000;
const testApp = useTestApp({
  env: { WEBHOOK_RETRY_SCHEDULE_S: '1,1,1' },
  prepare: (app) => void (app.get(BacklogMemoryService).limitBytes = LIMIT_BYTES),
});
const receiver = await startReceiver();
afterAll(() => receiver.close());

const settings = { idle_s: 3600, position_throttle_s: 1 };
const getUsedBytes = (stage: 'deferred' | 'events' | 'deliveries') =>
  testApp.nodes.reduce((sum, { app }) => sum + app.get(BacklogMemoryService).usedBytes[stage], 0);
const waitForEmptyBacklog = () =>
  waitUntil(
    () => getUsedBytes('deferred') + getUsedBytes('events') + getUsedBytes('deliveries') === 0,
    30_000,
  );
const getTickets = (hook: MockEndpoint) =>
  new Set(hook.received.map(({ body }) => body.data.ticket));

function resumeResponses(hook: MockEndpoint) {
  hook.respondWith(200);
  for (const { response } of hook.received) response.end();
}

test('a backlog past the limit stays in Redis, delays no other workspace, and survives a restart', async () => {
  const fleet = await createFleet(testApp.admin, { settings, pods: {} });
  // One endpoint: of two, the slower may lose deliveries, as the next test shows.
  const hook = receiver.createEndpoint(neverRespond);
  await createEndpoint(fleet.secret, hook, { events: ['queue.dropped'] });
  const tickets = await enqueueTickets(fleet, 2200);
  await fleet.drain();

  // The same fleet, and so the same outbox.
  const neighbour = await fleet.addTenant();
  const { hook: neighbourHook } = await createEndpoint(neighbour.secret, receiver.createEndpoint());
  await fleet.putPod('pod-a', { seats: 2 });
  for (const count of [1, 2]) {
    await neighbour.mint();
    await neighbourHook.waitFor(count, 'session.started');
    expect(getUsedBytes('deferred')).toBeGreaterThan(0);
    expect(getUsedBytes('events')).toBeLessThan(LIMIT_BYTES);
    expect(getUsedBytes('deliveries')).toBeLessThan(LIMIT_BYTES);
    if (count === 1) await testApp.restart();
  }

  resumeResponses(hook);
  await waitUntil(() => getTickets(hook).size === tickets.length, 30_000);
  await waitForEmptyBacklog();
}, 60_000);

test('a hanging endpoint loses its oldest deliveries, and a healthy one beside it loses none', async () => {
  const fleet = await createFleet(testApp.admin, { settings, pods: {} });
  const fields = { events: ['queue.dropped'] };
  const hanging = await createEndpoint(fleet.secret, receiver.createEndpoint(neverRespond), fields);
  const healthy = await createEndpoint(fleet.secret, receiver.createEndpoint(), fields);
  const tickets = await enqueueTickets(fleet, 800);
  await fleet.drain();
  await waitUntil(() => getTickets(healthy.hook).size === tickets.length);
  expect((await hanging.waitForDeliveries('failed'))[0].attempts).toEqual([]);
  resumeResponses(hanging.hook);
  await waitForEmptyBacklog();
});

test('queue.claimable passes deferred positions, and no stale position follows it', async () => {
  const fleet = await createFleet(testApp.admin, { settings, pods: {} });
  const hook = receiver.createEndpoint(neverRespond);
  await createEndpoint(fleet.secret, hook, { events: ['queue.*'] });
  const tickets = await enqueueTickets(fleet, 400);
  for (const ticket of tickets.splice(0, 3)) {
    await fleet.cancel(ticket);
    await testApp.advanceClock(1000);
  }
  await waitUntil(() => getUsedBytes('deferred') > 0);
  const claimant = tickets.at(-1)!;
  await runConcurrently(tickets.length - 1, (index) => fleet.cancel(tickets[index]!));
  await fleet.putPod('pod-a', { seats: 1 });
  await hook.waitFor(1, 'queue.claimable');

  resumeResponses(hook);
  await waitForEmptyBacklog();
  const events = hook.received
    .filter(({ body }) => body.data.ticket === claimant)
    .map(({ body }) => body.event);
  expect(events.at(-1)).toBe('queue.claimable');
  expect(hook.filterByEvent('queue.position').length).toBeLessThan(3 * tickets.length);
});
