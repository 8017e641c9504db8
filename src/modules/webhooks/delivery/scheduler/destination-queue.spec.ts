import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { DEFAULT_EVENT_POLICY, type EventPolicy, POSITION_EVENT_POLICY } from '../event-policy.js';
import type { DeliveryOutcome } from '../delivery.js';
import { DestinationQueue, type DeliveryTask } from './destination-queue.js';

const HIGH_PRIORITY_POLICY: EventPolicy = { priority: 'high', canExpire: true, canCoalesce: false };
const URGENT_POLICY: EventPolicy = { priority: 'urgent', canExpire: true, canCoalesce: false };

type NumberedTask = DeliveryTask & { sequence: number };

function createQueue() {
  const queue = new DestinationQueue();
  const dropped = new Map<number, string>();
  let count = 0;
  function addTask(orderingKey: string, policy: EventPolicy) {
    const sequence = count++;
    const onOutcome = ({ status }: DeliveryOutcome) => {
      if (dropped.has(sequence)) throw new Error(`Task ${sequence} was dropped twice.`);
      dropped.set(sequence, status);
    };
    const task = {
      sequence,
      orderingKey,
      policy,
      owner: queue,
      onOutcome,
    } as unknown as NumberedTask;
    queue.add(task);
    return task;
  }
  const takeNext = () => queue.takeNext() as NumberedTask | undefined;
  function takeAll() {
    const taken: NumberedTask[] = [];
    for (let task; (task = takeNext());) taken.push(task);
    return taken;
  }
  function drainQueue() {
    const sent: number[] = [];
    for (let task; (task = takeNext()); queue.finishTask(task, { status: 'succeeded' })) {
      sent.push(task.sequence);
    }
    return sent;
  }
  return { queue, dropped, addTask, takeAll, drainQueue };
}

test('every task is sent or dropped once, and tasks with one ordering key stay in order', async () => {
  const policy = fc.constantFrom<EventPolicy>(
    DEFAULT_EVENT_POLICY,
    POSITION_EVENT_POLICY,
    HIGH_PRIORITY_POLICY,
    URGENT_POLICY,
  );
  const step = fc.oneof(
    { weight: 3, arbitrary: fc.record({ orderingKey: fc.nat(14).map(String), policy }) },
    { weight: 2, arbitrary: fc.record({ finishIndex: fc.nat() }) },
  );
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 200, size: 'max' }), (steps) => {
      const { queue, dropped, addTask, takeAll } = createQueue();
      const [added, sent, inFlight]: NumberedTask[][] = [[], [], []];
      function sendReadyTasks() {
        for (const task of takeAll()) {
          const hasSameKey = (other: NumberedTask) => other.orderingKey === task.orderingKey;
          expect(sent.findLast(hasSameKey)?.sequence ?? -1).toBeLessThan(task.sequence);
          if (task.policy !== URGENT_POLICY) expect(inFlight.some(hasSameKey)).toBe(false);
          sent.push(task);
          inFlight.push(task);
        }
      }
      function finishTask(index: number) {
        queue.finishTask(inFlight.splice(index % inFlight.length, 1)[0], { status: 'succeeded' });
      }
      for (const next of steps) {
        if ('orderingKey' in next) added.push(addTask(next.orderingKey, next.policy));
        else if (inFlight.length > 0) finishTask(next.finishIndex);
        sendReadyTasks();
      }
      for (; inFlight.length > 0; sendReadyTasks()) finishTask(0);

      const ended = [...sent.map(({ sequence }) => sequence), ...dropped.keys()];
      expect(ended.sort((a, b) => a - b)).toEqual(added.map(({ sequence }) => sequence));
      expect(
        [...dropped.keys()].filter((index) => added[index].policy !== POSITION_EVENT_POLICY),
      ).toEqual([]);
    }),
    { seed: 11, numRuns: 150 },
  );
});

test('an urgent task is sent although the queue is at its concurrency limit', () => {
  const { addTask, takeAll } = createQueue();
  for (let index = 0; index < 100; index++) addTask(`t${index}`, POSITION_EVENT_POLICY);
  expect(takeAll()).toHaveLength(8);
  const urgentTask = addTask('t50', URGENT_POLICY);
  expect(takeAll()).toEqual([urgentTask]);
});

test('responses raise the concurrency limit to 64, and timeouts lower it to 4', () => {
  const { queue, addTask, takeAll } = createQueue();
  for (let index = 0; index < 1000; index++) addTask(`t${index}`, DEFAULT_EVENT_POLICY);
  const getBatchSizes = (...attempts: object[]) =>
    attempts.map((attempt) => {
      const taken = takeAll();
      for (const task of taken) queue.finishTask(task, { attempt } as DeliveryOutcome);
      return taken.length;
    });
  const [response, timeout] = [{ status_code: 500 }, { error: 'timeout' }];
  expect(getBatchSizes(response, response, response, response, timeout, timeout)).toEqual([
    8, 16, 32, 64, 64, 4,
  ]);
});

test('positions are coalesced to the newest of each subject only at a backlog of 10,000', () => {
  const { addTask, dropped, drainQueue } = createQueue();
  const normalTask = addTask('t0', DEFAULT_EVENT_POLICY);
  const addPositions = () =>
    Array.from(
      { length: 3333 },
      (_, index) => addTask(`t${index}`, POSITION_EVENT_POLICY).sequence,
    );
  for (let count = 0; count < 3; count++) addPositions();
  expect(dropped.size).toBe(0);

  const last = addTask('t0', POSITION_EVENT_POLICY);
  const sent = drainQueue();
  expect(new Set(dropped.values())).toEqual(new Set(['superseded']));
  expect(sent).toHaveLength(3334);
  expect(sent.filter((sequence) => sequence <= 2 * 3333 + 1)).toEqual([normalTask.sequence]);
  expect(sent).toContain(last.sequence);
});

test('above a backlog of 100,000, the oldest tasks fail', () => {
  const { queue, addTask, dropped } = createQueue();
  for (let index = 0; index < 100_002; index++) addTask(`t${index}`, DEFAULT_EVENT_POLICY);
  expect([...dropped]).toEqual([
    [0, 'failed'],
    [1, 'failed'],
  ]);
  expect(queue.waitingCount).toBe(100_000);
});
