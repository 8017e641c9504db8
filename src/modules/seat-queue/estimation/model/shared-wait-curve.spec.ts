import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { assembleSnapshot } from './assemble-snapshot.js';
import { fitFleetModel } from './fleet-model.js';
import { WaitCurve } from './wait-curve.js';

const NOW_MS = 1_800_000_000_000;
const SESSION_S = 100;
const createArray = (count, createItem) =>
  Array.from({ length: count }, (_, index) => createItem(index));

/**
 * A fleet whose sessions take `SESSION_S`, at evenly spread ages, and whose clients never abandon.
 * Returns a function that estimates a ticket of the first workspace.
 */
function createEstimator(seats, workspaceOptions, overrides = {}) {
  const workspaces = workspaceOptions.map(({ waiting = 0, priority = 0, ...state }, index) => {
    const sampleSize = Math.min(waiting, 8);
    return {
      id: `workspace-${index}`,
      maxSeats: null,
      guaranteedSeats: 0,
      weight: 1,
      heldCount: 0,
      turn: index,
      representedCount: 1,
      waitingTickets: {
        count: waiting,
        sinceMs: createArray(sampleSize, () => NOW_MS),
        priorities: createArray(sampleSize, () => priority),
      },
      ...state,
    };
  });
  const sessions = workspaces
    .flatMap(({ id, heldCount }) =>
      createArray(heldCount, (index) => ({
        id,
        sinceMs: NOW_MS - ((index + 0.5) / heldCount) * SESSION_S * 1000,
      })),
    )
    .sort((left, right) => left.sinceMs - right.sinceMs);
  const snapshot = assembleSnapshot({
    nowMs: NOW_MS,
    seats,
    fleetSeats: seats,
    freeSeats: Math.max(0, seats - sessions.length),
    competingFraction: 1,
    activeSessions: {
      count: sessions.length,
      sinceMs: sessions.map(({ sinceMs }) => sinceMs),
      workspaceIds: sessions.map(({ id }) => id),
    },
    workspaces,
  });
  const model = fitFleetModel({
    ...snapshot,
    typicalSessionS: 180,
    maxSessionS: 1800,
    sessions: createArray(200, (index) => ({
      endedAtMs: NOW_MS - index * 10_000,
      lengthMs: SESSION_S * 1000,
      isCensored: false,
      weight: 1,
    })),
    waits: createArray(200, (index) => ({
      endedAtMs: NOW_MS - index * 10_000,
      lengthMs: 30 * 86_400_000,
      isCensored: true,
      weight: 1,
    })),
    reservations: [],
    priorityJoins: [],
    joins: [],
    ...overrides,
  });
  const curve = new WaitCurve(model, { ...snapshot, ...overrides });
  return (aheadCount, ticket = {}) =>
    curve.getWaitSeconds({ aheadCount, priority: 0, workspace: workspaces[0], ...ticket });
}

function expectCloseTo(actual, expected, tolerance = 0.1) {
  expect(actual).toBeGreaterThanOrEqual(expected * (1 - tolerance));
  expect(actual).toBeLessThanOrEqual(expected * (1 + tolerance));
}

describe('a workspace among others', () => {
  const flood = { waiting: 100_000 };

  it('gets every seat once their tickets are served', () => {
    const getWaitS = createEstimator(10, [
      { heldCount: 5, waiting: 1000 },
      { heldCount: 5, waiting: 100 },
    ]);
    expectCloseTo(getWaitS(49), 1000);
    expectCloseTo(getWaitS(999), 11_000);
  });

  it('waits for all their tickets of a higher priority, and for none of a lower one', () => {
    const getWaitS = createEstimator(10, [
      { waiting: 1 },
      { heldCount: 10, waiting: 200, priority: 5 },
    ]);
    expectCloseTo(getWaitS(0), 2000);
    expectCloseTo(getWaitS(99, { priority: 9 }), 1000);
  });

  it('gets its guarantee despite their priority, and loses theirs', () => {
    const guaranteed = { heldCount: 8, guaranteedSeats: 8, ...flood };
    expectCloseTo(
      createEstimator(10, [guaranteed, { heldCount: 2, priority: 9, ...flood }])(79),
      1000,
    );
    expectCloseTo(createEstimator(10, [{ heldCount: 2, ...flood }, guaranteed])(19), 1000);
  });

  it('gets the seats that their cap leaves', () => {
    const workspaces = [
      { heldCount: 8, ...flood },
      { heldCount: 2, maxSeats: 2, ...flood },
    ];
    expectCloseTo(createEstimator(10, workspaces)(79), 1000);
  });

  it('takes turns with them when they outnumber the seats, whatever its weight', () => {
    const getWaitS = createEstimator(10, [
      { waiting: 5, weight: 100, turn: 9 },
      { representedCount: 1989, ...flood },
      ...createArray(10, () => ({ heldCount: 1, turn: 99, ...flood })),
    ]);
    expectCloseTo(getWaitS(0, { workspaceRank: 500 }), 5000);
    expectCloseTo(getWaitS(2, { workspaceRank: 500 }), 5000 + 2 * 20_000);
  });
});

describe('a launch', () => {
  const opensAtMs = NOW_MS + 600_000;

  it('admits at the rate while seats are free, and as they are released otherwise', () => {
    const options = { admissionsPerMinute: 60 };
    expectCloseTo(createEstimator(1000, [{ waiting: 9000 }], options)(4999), 5000, 0.01);
    expectCloseTo(createEstimator(10, [{ heldCount: 10, waiting: 900 }], options)(499), 5000);
  });

  it('divides the rate among workspaces by their shares', () => {
    const workspaces = [{ waiting: 9000, weight: 3 }, { waiting: 9000 }];
    expectCloseTo(createEstimator(1000, workspaces, { admissionsPerMinute: 60 })(2999), 4000);
  });

  it.each([null, 500])(
    'gives every rank the mean wait before the opening, with max_seats %s',
    (maxSeats) => {
      const options = { admissionsPerMinute: 60, opensAtMs };
      const getWaitS = createEstimator(1000, [{ waiting: 2000, maxSeats }], options);
      expectCloseTo(getWaitS(0), 600 + 1000, 0.01);
      expect([getWaitS(700), getWaitS(1999)]).toEqual([getWaitS(0), getWaitS(0)]);
      expectCloseTo(getWaitS(0, { priority: 1 }), 600, 0.01);
    },
  );

  it('depends on the rank again after the opening', () => {
    const options = { admissionsPerMinute: 60, opensAtMs: NOW_MS };
    expectCloseTo(createEstimator(1000, [{ waiting: 2000 }], options)(99), 100, 0.02);
  });
});

it('returns positive integer seconds that do not decrease with position, under any limits', () => {
  const workspaces = fc.array(
    fc.record({
      heldCount: fc.nat(12),
      waiting: fc.oneof(fc.nat(3), fc.nat(100_000)),
      priority: fc.nat(2),
      maxSeats: fc.option(fc.integer({ min: 1, max: 20 })),
      guaranteedSeats: fc.nat(1).chain((hasGuarantee) => fc.nat(hasGuarantee * 20)),
      weight: fc.constantFrom(1, 2, 1000),
    }),
    { minLength: 1, maxLength: 5 },
  );
  const options = fc.record({
    admissionsPerMinute: fc.option(fc.integer({ min: 1, max: 10_000 })),
    opensAtMs: fc.option(fc.nat(1e9).map((delayMs) => NOW_MS + delayMs)),
    joins: fc.tuple(fc.nat(400), fc.nat(5), fc.nat(2)).map(([count, workspaceIndex, priority]) =>
      createArray(count, (index) => ({
        atMs: NOW_MS - index * 1500,
        priority,
        weight: 1,
        workspaceId: `workspace-${workspaceIndex}`,
      })),
    ),
  });
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 40 }),
      workspaces,
      options,
      (seats, states, overrides) => {
        const getWaitS = createEstimator(seats, states, overrides);
        const waitsS = [0, 1, 5, 100, 99_999].map((aheadCount) => getWaitS(aheadCount));
        expect(waitsS.every((waitS) => Number.isSafeInteger(waitS) && waitS >= 1)).toBe(true);
        expect(waitsS).toEqual(waitsS.toSorted((left, right) => left - right));
        // 1e9 s is the forecast horizon, which only a starved workspace would reach.
        expect(waitsS.at(-1)).toBeLessThan(1e9);
      },
    ),
    { seed: 7, numRuns: 150 },
  );
});
