import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { FleetRepository } from '../../../src/modules/fleet-config/fleet.repository.js';
import {
  formatTicketId,
  TicketKeysService,
} from '../../../src/modules/seat-queue/tickets/ticket-keys.service.js';
import { TicketsService } from '../../../src/modules/seat-queue/tickets/tickets.service.js';
import { createFleet, type Fleet, runConcurrently } from '../../support/fleet.js';
import { type RedisServer, startRedis } from '../../support/redis.js';
import { TestApp } from '../../support/test-app.js';
import { waitUntil } from '../../support/wait-until.js';

let redis: RedisServer;
let testApp: TestApp;
beforeAll(async () => {
  redis = await startRedis({ appendfsync: 'always' });
  const env = { REDIS_URL: redis.url, REDIS_CLUSTER_URLS: undefined };
  testApp = await new TestApp({
    env,
    isSingleNode: true,
    clock: Math.floor(Date.now() / 1000) * 1000,
  }).start();
});
afterAll(() => testApp.remove().then(() => redis.remove()));

/** Polls through the service, because thousands of HTTP requests would take most of a minute. */
async function pollDirectly(fleet: Fleet, key: string, fields: object = {}) {
  const { app } = testApp.server;
  const entity = (await app.get(FleetRepository).findCached(fleet.id))!;
  const poll = { fleet: fleet.id, revision: entity.revision, workspace: fleet.workspace.id };
  return app.get(TicketsService).poll(entity, { ...poll, credential: 'c', ...fields }, key);
}

/** Returns the clients in queue order. */
function enqueueClients(fleet: Fleet, count: number) {
  const join = { priority: 0, hasPositionSubscribers: false };
  return runConcurrently(count, async () => {
    const key = testApp.server.app.get(TicketKeysService).generateKey(fleet.workspace.id);
    const result = await pollDirectly(fleet, key, { join });
    if (result.outcome !== 'queued') throw new Error(`The join's outcome is ${result.outcome}.`);
    return { key, ticket: formatTicketId(key), retryAfterS: result.retryAfterS };
  });
}

test('retry_after is retry_after_s up to 1,000 waiting, and then a tenth of the estimate', async () => {
  const fleet = await createFleet(testApp.admin, {
    pods: { 'pod-a': { seats: 50 } },
    settings: { typical_session_s: 60 },
  });
  await runConcurrently(50, () => fleet.mint());
  const clients = await enqueueClients(fleet, 1000);
  expect(new Set(clients.map(({ retryAfterS }) => retryAfterS))).toEqual(new Set([3]));

  const lastClients = await enqueueClients(fleet, 100);
  const intervalsS = lastClients.map(({ retryAfterS }) => retryAfterS);
  expect(new Set(intervalsS).size).toBeGreaterThan(5);
  expect(Math.min(...intervalsS)).toBeGreaterThanOrEqual(51);
  expect(Math.max(...intervalsS)).toBeLessThanOrEqual(60);
  const [front, middle, last] = [clients[0]!, clients[200]!, lastClients.at(-1)!];
  const frontStatus = await fleet.getStatus(front.ticket);
  expect(frontStatus.eta_seconds).toBeLessThan(30);
  expect(frontStatus.retry_after).toBe(3);
  const { eta_seconds, retry_after } = await fleet.poll(middle.ticket);
  expect(retry_after / eta_seconds).toBeGreaterThan(0.08);
  expect(retry_after / eta_seconds).toBeLessThan(0.105);

  await fleet.patch({ max_retry_after_s: 1 });
  expect(await fleet.getStatus(last.ticket)).toMatchObject({ retry_after: 3 });

  // Only the middle ticket and the last 100 were given more than 3 s.
  await testApp.advanceClock(12_000);
  expect(await fleet.getStats()).toMatchObject({ waiting: 101 });
  await testApp.advanceClock(119_000);
  expect(await fleet.getStats()).toMatchObject({ waiting: 100 });
  await testApp.advanceClock(1000);
  expect(await fleet.getStats()).toMatchObject({ waiting: 0 });
}, 60_000);

test('sleeping clients neither lapse nor are dropped when 10,000 seats appear at once', async () => {
  const settings = { claim_window_s: 5, max_lapses: 1 };
  const fleet = await createFleet(testApp.admin, { pods: {}, settings });
  const clients = await enqueueClients(fleet, 10_000);
  expect(clients.at(-1)!.retryAfterS).toBeGreaterThan(50);
  await fleet.putPod('pod-a', { seats: 10_000 });
  expect(await fleet.getStats()).toMatchObject({ reserved: 10_000 });

  const clientsByInterval = Map.groupBy(clients, ({ retryAfterS }) => retryAfterS);
  for (let elapsedS = 1; elapsedS <= 60; elapsedS++) {
    await testApp.advanceClock(1000);
    const awakeClients = clientsByInterval.get(elapsedS) ?? [];
    await runConcurrently(awakeClients.length, (index) =>
      pollDirectly(fleet, awakeClients[index]!.key),
    );
  }
  expect(await fleet.getStats()).toMatchObject({ seated: 10_000, reserved: 0, waiting: 0 });
}, 120_000);

test('an interval that a poll was given survives a Redis restart', async () => {
  const settings = { claim_window_s: 5, max_lapses: 1, retry_after_s: 1, idle_s: 2 };
  const fleet = await createFleet(testApp.admin, { pods: {}, settings });
  const { ticket, retryAfterS } = (await enqueueClients(fleet, 1001))[999]!;
  const { retry_after } = await fleet.getStatus(ticket);
  expect([retryAfterS, retry_after > 8]).toEqual([1, true]);

  await redis.stop('SIGKILL');
  await redis.start();
  await waitUntil(() => testApp.advanceClock(0).then(() => true));
  await testApp.advanceClock(3000);
  await fleet.putPod('pod-a', { seats: 1 });
  await testApp.advanceClock(retry_after * 1000 - 3000);
  expect(await fleet.poll(ticket)).toMatchObject({ status: 'ready' });
}, 60_000);
