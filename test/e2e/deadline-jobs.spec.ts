// Runs on the real clock, because `advanceClock` fires timers without a job.
import { AsyncLocalStorage } from 'node:async_hooks';
import { getQueueToken } from '@nestjs/bullmq';
import { afterAll, beforeEach, expect, jest, test } from '@jest/globals';
import type { Queue } from 'bullmq';
import { RedisService } from '../../src/infrastructure/redis/redis.service.js';
import { getShard } from '../../src/infrastructure/redis/shards.js';
import { DeadlineJobProcessor } from '../../src/modules/deadlines/deadline-job.processor.js';
import { DEADLINE_QUEUE } from '../../src/modules/deadlines/deadline.queue.js';
import { ClaimDeadlineProcessor } from '../../src/modules/seat-queue/deadlines/claim-deadline.processor.js';
import { IdleWindowProcessor } from '../../src/modules/seat-queue/deadlines/idle-window.processor.js';
import { createFleet, type Fleet } from '../support/fleet.js';
import { startReceiver } from '../support/receiver.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';

// The watchdog rightly fires a timer whose job is 300 ms late, as it may be on a busy machine.
jest.retryTimes(2);

const receiver = await startReceiver();
/** Each processor that fired timers, and the job or the watchdog that called it. */
const firings = new Set<string>();
const activeJobName = new AsyncLocalStorage<string>();

const testApp = useTestApp({
  clock: 'real',
  prepare(app) {
    const worker = app.get(DeadlineJobProcessor);
    const processJob = worker.process.bind(worker);
    worker.process = (job) => activeJobName.run(`${job.name} job`, () => processJob(job));
    for (const type of [ClaimDeadlineProcessor, IdleWindowProcessor]) {
      const processor = app.get(type);
      const processBatch = processor.processBatch.bind(processor);
      processor.processBatch = (shard) => {
        firings.add(`${type.name} by ${activeJobName.getStore() ?? 'watchdog'}`);
        return processBatch(shard);
      };
    }
  },
});
beforeEach(() => firings.clear());
afterAll(() => receiver.close());

const getJobQueue = () => testApp.server.app.get<Queue>(getQueueToken(DEADLINE_QUEUE));

const setMaxMemory = (bytes: number) =>
  testApp.sendToRedisMasters((client) => client.config('SET', 'maxmemory', bytes));

/** A fleet with one reservation, which is dropped at its claim deadline. */
async function createReservation(claimWindowS = 1) {
  const settings = { idle_s: 600, claim_window_s: claimWindowS, max_lapses: 1 };
  const fleet = await createFleet(testApp.admin, { settings, pods: {} });
  await fleet.join();
  await fleet.putPod('pod-a', { seats: 1 });
  return fleet;
}

/** A fleet with one waiting ticket, which is dropped at the end of its notify idle window. */
async function createNotifyTicket() {
  const settings = { idle_s: 2, notify_idle_s: 2, retry_after_s: 1 };
  const fleet = await createFleet(testApp.admin, { settings, pods: {} });
  const endpoint = receiver.createEndpoint();
  await fleet.join({ notify: { url: endpoint.url } });
  return { fleet, endpoint };
}

/** Reads only counters, since reading a ticket would enforce its deadlines. */
function waitUntilEmpty(fleet: Fleet) {
  return waitUntil(async () => {
    const { waiting, reserved } = await fleet.getStats();
    return waiting + reserved === 0;
  });
}

test('a claim deadline and a notify idle window are each fired by a job of their kind', async () => {
  const { endpoint } = await createNotifyTicket();
  await waitUntilEmpty(await createReservation());
  const [{ body }] = await endpoint.waitFor(1, 'queue.dropped');
  expect(body.data.reason).toBe('idle');
  expect([...firings].sort()).toEqual([
    'ClaimDeadlineProcessor by claim-deadline job',
    'IdleWindowProcessor by idle-window job',
  ]);
});

test('the watchdog restores a deleted delayed job, and leaves the firing to it', async () => {
  const fleet = await createReservation(2);
  const findDelayedJob = async () =>
    (await getJobQueue().getDelayed()).find(({ name }) => name === 'claim-deadline');
  const deleted = await waitUntil(findDelayedJob);
  expect(await getJobQueue().remove(deleted.id!)).toBe(1);

  expect(await waitUntil(findDelayedJob)).toMatchObject({ id: deleted.id });
  await waitUntilEmpty(fleet);
  expect([...firings]).toEqual(['ClaimDeadlineProcessor by claim-deadline job']);
});

test('the watchdog fires both kinds while Redis is full, and jobs do so again afterwards', async () => {
  const fleets = [(await createNotifyTicket()).fleet, await createReservation(2)];
  await setMaxMemory(1);
  try {
    // A job that was added before Redis became full could still run.
    await getJobQueue().drain(true);
    for (const fleet of fleets) await waitUntilEmpty(fleet);
  } finally {
    await setMaxMemory(0);
  }
  expect([...firings].sort()).toEqual([
    'ClaimDeadlineProcessor by watchdog',
    'IdleWindowProcessor by watchdog',
  ]);

  firings.clear();
  await waitUntilEmpty(await createReservation());
  expect([...firings]).toEqual(['ClaimDeadlineProcessor by claim-deadline job']);
});

test('the watchdog fires a timer whose job no worker takes', async () => {
  await getJobQueue().pause();
  try {
    await waitUntilEmpty(await createReservation());
  } finally {
    await getJobQueue().resume();
  }
  expect([...firings]).toEqual(['ClaimDeadlineProcessor by watchdog']);
});

test('timers that an earlier release stored in one set still fire, and its job is discarded', async () => {
  const fleet = await createReservation(2);
  const shard = getShard(fleet.id);
  const legacyKeys = [`${shard}deadlines:seats`, `${shard}promises:seats`];
  const client = await testApp.server.app.get(RedisService).sendCommand(async (client) => client);
  for (const prefix of [`${shard}deadlines`, `${shard}promises`]) {
    const [timerId, score] = await client.zpopmin(`${prefix}:claim-deadline`);
    await client.zadd(`${prefix}:seats`, score!, `claim ${timerId}`);
  }
  // More timers than one step moves, all of them due before the claim deadline.
  const dueMs = Date.now();
  const staleTimers = Array.from({ length: 500 }, (_, index) => [dueMs, `pod fleet_x ${index}`]);
  await client.zadd(legacyKeys[0]!, ...staleTimers.flat());
  await getJobQueue().add('tick', null, { jobId: 'at-1', removeOnComplete: true });

  await waitUntilEmpty(fleet);
  expect([...firings]).toEqual(['ClaimDeadlineProcessor by claim-deadline job']);
  expect(await client.exists(...legacyKeys, `${shard}deadlines:pod-ttl`)).toBe(0);
  expect(await getJobQueue().getJobState('at-1')).toBe('unknown');
});
