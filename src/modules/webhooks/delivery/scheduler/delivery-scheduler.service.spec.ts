import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { MetricsRegistry } from '../../../../infrastructure/metrics/metrics.registry.js';
import { DEFAULT_EVENT_POLICY, type EventPolicy } from '../event-policy.js';
import type { DeliveryExecutorService } from '../delivery-executor.service.js';
import type { Delivery, DeliveryOutcome } from '../delivery.js';
import { DeliverySchedulerService } from './delivery-scheduler.service.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

const SUCCESS_OUTCOME = {
  status: 'succeeded',
  attempt: { status_code: 200, error: null },
} as DeliveryOutcome;

/** Creates a scheduler whose attempts stay in flight until the test resolves them. */
function createScheduler() {
  const startedAttempts: { id: string; resolve(outcome: DeliveryOutcome): void }[] = [];
  const executeAttempt = ({ id }: Delivery) =>
    new Promise((resolve) => startedAttempts.push({ id, resolve }));
  const scheduler = new DeliverySchedulerService(
    { executeAttempt } as DeliveryExecutorService,
    new MetricsRegistry(),
  );
  const failedWorkspaceIds: string[] = [];
  function addTasks(
    workspaceId: string,
    queueKey: string,
    count = 1,
    priority: EventPolicy['priority'] = 'normal',
  ) {
    const policy = { ...DEFAULT_EVENT_POLICY, priority };
    const delivery = { id: `${workspaceId} ${queueKey}`, workspaceId } as Delivery;
    const onOutcome = ({ status }: DeliveryOutcome) =>
      status === 'failed' && failedWorkspaceIds.push(workspaceId);
    for (let index = 0; index < count; index++) {
      scheduler.add(queueKey, {
        delivery,
        orderingKey: `${priority}${index}`,
        policy,
        owner: scheduler,
        onOutcome,
      });
    }
  }
  return { scheduler, addTasks, startedAttempts, failedWorkspaceIds };
}

test('concurrency to unresponsive receivers ramps up one attempt at a time', async () => {
  const { addTasks, startedAttempts } = createScheduler();
  for (let index = 0; index < 100; index++) addTasks(`ws${index}`, 'url', 50);
  expect(startedAttempts).toHaveLength(100);
  jest.advanceTimersByTime(250);
  expect(startedAttempts).toHaveLength(110);

  startedAttempts[99]!.resolve(SUCCESS_OUTCOME);
  await Promise.resolve();
  expect(startedAttempts.slice(110).map(({ id }) => id)).toEqual(Array(9).fill('ws99 url'));
  jest.advanceTimersByTime(60_000);
  expect(startedAttempts).toHaveLength(99 * 8 + 10);
});

test('a workspace with a URL for every ticket has 512 attempts in flight, and delays no other workspace', async () => {
  const { addTasks, startedAttempts } = createScheduler();
  for (let index = 0; index < 600; index++) addTasks('large', `url${index}`);
  addTasks('other', 'url');
  addTasks('large', 'url599', 1, 'urgent');
  expect(startedAttempts.slice(511).map(({ id }) => id)).toEqual([
    'large url511',
    'other url',
    'large url599',
  ]);

  for (const { resolve } of startedAttempts.slice(0, 512)) resolve(SUCCESS_OUTCOME);
  await jest.advanceTimersByTimeAsync(100);
  expect(startedAttempts).toHaveLength(602);
});

test('shedding fails only tasks of the largest workspace', () => {
  const { scheduler, addTasks, failedWorkspaceIds } = createScheduler();
  addTasks('small', 'url', 900);
  for (let index = 0; index < 5; index++) addTasks('large', `url${index}`, 820);
  addTasks('late', 'url', 100);
  scheduler.shedBacklog();
  expect(new Set(failedWorkspaceIds)).toEqual(new Set(['large']));
});
