import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { getShard } from '../../../src/infrastructure/redis/shards.js';
import { WalkInModel, type ModelSettings } from './model.js';
import { type StoreFixture, startStoreFixture } from './store-fixture.js';

let fixture: StoreFixture;
beforeAll(async () => void (fixture = await startStoreFixture()));
afterAll(() => fixture.stop());
afterEach(() => void Object.assign(fixture.faults, { runTwice: false, edit: undefined }));

const START_MS = Date.parse('2030-01-01T09:00:00Z');
const LONG_TIMEOUTS = { ttlS: 3600, heartbeatS: null, confirmationS: null, positionsWithin: null };
const ACTIONS = [
  ...['join', 'join', 'join', 'dequeue', 'dequeue', 'dequeueById', 'leave', 'front', 'back'],
  ...['heartbeat', 'confirm', 'confirmFirst', 'wait', 'emitPositions'],
  ...['joinWithPriority', 'joinWithPriority', 'recall', 'complete', 'transfer', 'transfer'],
];

const scenarios = fc.record({
  settings: fc.record({
    ttlS: fc.integer({ min: 40, max: 200 }),
    heartbeatS: fc.option(fc.integer({ min: 20, max: 39 }), { freq: 2 }),
    confirmationS: fc.option(fc.integer({ min: 1, max: 10 }), { freq: 3 }),
    positionsWithin: fc.constantFrom(null, null, 3, 50),
  }),
  // Past about 25, a request defers position events, and later moves are logged before they are emitted.
  initialLength: fc.constantFrom(0, 5, 90),
  steps: fc.array(
    fc.record({
      action: fc.constantFrom(...ACTIONS),
      pick: fc.noBias(fc.nat(1000)),
      queueIndex: fc.constantFrom(0, 0, 0, 1),
      runTwice: fc.boolean(),
    }),
    { minLength: 100, maxLength: 100 },
  ),
});

type Scenario = typeof scenarios extends fc.Arbitrary<infer T> ? T : never;

async function runScenario({ settings, initialLength, steps }: Scenario) {
  const { store, clock, transfers } = fixture;
  const firstQueue = await fixture.createQueue(settings);
  const subjects = [firstQueue, fixture.addSiblingQueue(firstQueue)].map((queue) => ({
    queue,
    model: new WalkInModel(settings, START_MS),
  }));
  let nowMs = START_MS;
  function setTime(timeMs: number) {
    nowMs = clock.pinnedMs = timeMs;
    for (const { model } of subjects) model.nowMs = timeMs;
  }

  async function advanceClock(ms: number) {
    const targetMs = nowMs + ms;
    for (
      let dueMs;
      (dueMs = Math.min(...subjects.map(({ model }) => model.nextDeadlineMs))) <= targetMs;
    ) {
      setTime(dueMs);
      for (const { queue, model } of subjects) {
        model.expireDue();
        await fixture.processTimeouts(queue);
      }
    }
    setTime(targetMs);
  }

  async function applyTransfer(queueIndex: number, id: string, to: 'front' | 'back') {
    const [source, target] = [subjects[queueIndex], subjects[1 - queueIndex]];
    const expected = source.model.transferOut(id);
    const result = transfers.transfer(source.queue, id, { targetId: target.queue.id, to });
    if (expected === 'gone') return expect(result).rejects.toHaveProperty('code', 'gone');
    const { id: targetId } = await result;
    expect(target.model.entries.has(targetId)).toBe(expected === 'repeated');
    if (expected === 'done')
      target.model.join(targetId, source.model.entries.get(id)!.priority, to);
  }

  async function applyAction(queueIndex: number, action: string, pick: number) {
    const { queue, model } = subjects[queueIndex];
    const pickId = (entries: { id: string }[]) => entries[pick % entries.length]?.id;
    const id = pickId([...model.entries.values()]);
    const calledId = (pick % 4 > 0 && pickId(model.listServing())) || id;
    const first = model.queued[0]?.id ?? id;
    const counter = [undefined, 'A', 'B'][pick % 3];
    const outcome = pick % 2 ? 'served' : 'no_show';
    if (action === 'transfer') {
      return applyTransfer(queueIndex, pick % 2 ? id : calledId, pick % 3 ? 'back' : 'front');
    }

    const join = (priority: number) => {
      const newId = `e_${model.entries.size}`;
      return [model.join(newId, priority), store.join(queue, newId, { metadata: '{}', priority })];
    };
    const actions = {
      join: () => join(0),
      joinWithPriority: () => join([1, 5, 9][pick % 3]),
      dequeue: () => [model.dequeue(counter), store.dequeue(queue, { counter })],
      dequeueById: () => [
        model.dequeue(counter, id),
        store.dequeue(queue, { entryId: id, counter }),
      ],
      recall: () => [model.recall(calledId), store.recall(queue, calledId)],
      complete: () => [model.complete(calledId, outcome), store.complete(queue, calledId, outcome)],
      leave: () => [model.leave(id), store.leave(queue, id, { removedBy: 'staff' })],
      front: () => [model.requeue(id, 'front'), store.requeue(queue, id, 'front')],
      back: () => [model.requeue(id, 'back'), store.requeue(queue, id, 'back')],
      heartbeat: () => [model.heartbeat(id), store.heartbeat(queue, id)],
      confirm: () => [model.confirm(id), store.confirm(queue, id)],
      confirmFirst: () => [model.confirm(first), store.confirm(queue, first)],
    };
    const [expected, actual] = actions[action as 'join']() as [
      string,
      ReturnType<typeof store.join>,
    ];
    expect((await actual).outcome.replace('repeated', 'done')).toBe(expected);
  }

  async function expectModelState({ queue, model }: (typeof subjects)[number]) {
    const { data } = await store.list(queue, 'queued', { limit: 200, cursor: undefined });
    expect(data.map(({ id, state, position }) => `${position} ${id} ${state}`).join()).toBe(
      model.queued.map(({ id, state }, index) => `${index + 1} ${id} ${state}`).join(),
    );
    expect(new Set(data.map(({ number }) => number)).size).toBe(data.length);
    const formatCalls = (entries: { id: string; counter?: string }[]) =>
      entries.map(({ id, counter }) => `${counter} ${id}`).sort();
    const { serving } = await store.getOverview(queue, 1);
    expect(formatCalls(serving)).toEqual(formatCalls(model.listServing()));
  }

  const arrival = { action: 'join', pick: 0, queueIndex: 0, runTwice: false };
  const arrivals = [{ ...arrival, queueIndex: 1 }, ...Array(initialLength + 1).fill(arrival)];
  for (const { action, pick, queueIndex, runTwice } of [...arrivals, ...steps]) {
    fixture.faults.runTwice = runTwice;
    // Each step has a millisecond of its own, so that two entries' timeouts never tie.
    await advanceClock(action === 'wait' ? (pick % 8) * 1000 + 1 : 1);
    if (action === 'emitPositions')
      await fixture.emitPositionChanges(subjects[queueIndex].queue, 1);
    if (action === 'emitPositions' || action === 'wait') continue;

    await applyAction(queueIndex, action, pick);
    await Promise.all(
      (action === 'transfer' ? subjects : [subjects[queueIndex]]).map(expectModelState),
    );
  }

  for (const { queue, model } of subjects) {
    await fixture.emitPositionChanges(queue);
    const messages = await fixture.readEvents(queue);
    for (const { id, state, outcome, messages: expected } of model.entries.values()) {
      expect({ id, messages: messages.get(id) ?? [] }).toEqual({ id, messages: expected });
      const entry = await store.getEntry(queue, id);
      expect([entry?.state, entry?.outcome]).toEqual([state, outcome]);
    }
  }
}

const seed = Number(process.env.SEED ?? 1);
const numRuns = Number(process.env.RUNS ?? 20);
const checkProperty = () =>
  fc.assert(
    fc.property(scenarios, async (s) => void (await runScenario(s))),
    { seed, numRuns, endOnFailure: true },
  );

test(
  'no entry is dequeued twice or lost, and every forward move emits one event',
  () => checkProperty(),
  600_000,
);

test.each([
  [
    'a position change is emitted twice',
    'move.serial <= notifiedSerial',
    'move.serial < notifiedSerial',
  ],
  [
    'dequeued is emitted before earlier position changes',
    'PositionLog.flushEntry(queue, entry)\n  Events.emit',
    'Events.emit',
  ],
  ['a resent dequeue dequeues a second entry', 'if previousEntryId then', 'if false then'],
  ['priority is ignored', 'PRIORITY_STEP = 1e12', 'PRIORITY_STEP = 0'],
  [
    'a call does not complete the previous one',
    "Counters.completeEntry(queue, previous, 'served')",
    '',
  ],
  [
    'a transfer that is resent adds its entry again',
    "if Entries.load(queue, entry.id) then return 'repeated', entry.id end",
    "if Entries.load(queue, entry.id) then entry.id = entry.id .. 'x' end",
  ],
])('the model test fails when %s', async (_fault, from, to) => {
  fixture.faults.edit = [from, to];
  await expect(checkProperty()).rejects.toHaveProperty('cause.matcherResult.pass', false);
});

async function createFilledQueue(length: number, settings: ModelSettings) {
  const queue = await fixture.createQueue(settings);
  fixture.clock.pinnedMs = START_MS;
  await Promise.all(
    Array.from({ length }, (_, n) => fixture.store.join(queue, `e_${n}`, { metadata: '{}' })),
  );
  return queue;
}

test('when dequeues outpace position events, each entry still gets its newest position', async () => {
  const queue = await createFilledQueue(1500, LONG_TIMEOUTS);
  for (let dequeueCount = 0; dequeueCount < 500; dequeueCount++)
    await fixture.store.dequeue(queue, {});
  await fixture.emitPositionChanges(queue);

  const messages = await fixture.readEvents(queue);
  for (let position = 1; position <= 1000; position++) {
    const positions = messages
      .get(`e_${499 + position}`)!
      .map((text) => Number(text.split(' ')[1]));
    expect(positions.at(-1)).toBe(position);
    expect(positions).toEqual([...new Set(positions)].sort((a, b) => b - a));
  }
  expect([...messages.values()].flat().length).toBeLessThan(50_000);
});

test('when most entries expire at once, only a remaining entry gets a confirmation request', async () => {
  const queue = await createFilledQueue(500, { ...LONG_TIMEOUTS, confirmationS: 7200 });
  fixture.clock.pinnedMs = START_MS + 1000;
  await fixture.store.join(queue, 'e_late', { metadata: '{}' });
  const expiryMs = (fixture.clock.pinnedMs = START_MS + 3_600_000);
  await fixture.processTimeouts(queue);
  await fixture.emitPositionChanges(queue);

  const messages = await fixture.readEvents(queue);
  expect(messages.get('e_late')!.slice(-2)).toEqual([
    `position_changed 1 at ${expiryMs}`,
    `confirmation_required ${expiryMs + 7_200_000} at ${expiryMs}`,
  ]);
  const countEvents = (event: string) =>
    [...messages.values()].flat().filter((text) => text.startsWith(event)).length;
  expect([countEvents('expired'), countEvents('confirmation_required')]).toEqual([500, 2]);
});

test.each([
  ['ttl', { ttlS: 60 }],
  ['heartbeat', { heartbeatS: 60 }],
])(
  'during a mass expiry by %s, no overdue entry is dequeued or revived',
  async (reason, settings) => {
    const { store, clock } = fixture;
    const queue = await createFilledQueue(500, { ...LONG_TIMEOUTS, ...settings });
    clock.pinnedMs = START_MS + 1000;
    await store.join(queue, 'e_late', { metadata: '{}' });
    clock.pinnedMs = START_MS + 60_000;

    const expired = { outcome: 'gone', entry: { state: 'expired', reason } };
    expect(await store.heartbeat(queue, 'e_498')).toMatchObject(expired);
    expect(await store.dequeue(queue, { entryId: 'e_499' })).toMatchObject(expired);
    expect(await store.dequeue(queue, {})).toMatchObject({ entry: { id: 'e_late' } });
  },
);

test('a day after all entries have expired at once, only the settings and the unwritten report rows are left', async () => {
  const queue = await createFilledQueue(500, { ...LONG_TIMEOUTS, confirmationS: 7200 });
  for (const hours of [1, 26]) {
    fixture.clock.pinnedMs = START_MS + hours * 3_600_000;
    await fixture.processTimeouts(queue);
    await fixture.emitPositionChanges(queue);
  }
  const names = (await fixture.listKeys()).map((key) => key.split(':').at(-1));
  expect(names.sort()).toEqual(['outbox', 'state', 'unreported', 'walk-in-report', 'ws_model']);
});

test('records are stored under their original field names', async () => {
  const queue = await createFilledQueue(500, { ...LONG_TIMEOUTS, confirmationS: 60 });
  await fixture.store.dequeue(queue, {});
  const prefix = `${getShard(queue.id)}walk-in:${queue.id}:`;
  const [state, entry, positionLog] = await fixture.sendCommand((client) =>
    Promise.all([
      client.get(`${prefix}state`),
      client.hget(`${prefix}entries`, 'e_1'),
      client.get(`${prefix}moves`),
    ]),
  );

  expect(JSON.parse(state!)).toMatchObject({ gapMs: 0, gapsMs: {} });
  expect(JSON.parse(entry!)).toMatchObject({ askedMs: START_MS });
  // MessagePack stores field names as plain text.
  for (const field of ['upTo', 'passed', 'paceMs']) expect(positionLog).toContain(field);
});
