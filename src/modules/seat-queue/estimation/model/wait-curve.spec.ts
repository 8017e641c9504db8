import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { fitFleetModel } from './fleet-model.js';
import { WaitCurve } from './wait-curve.js';

const NOW_MS = 1_800_000_000_000;
const createArray = (count, createItem) =>
  Array.from({ length: count }, (_, index) => createItem(index));
const createPopulation = (agesS) => ({
  count: agesS.length,
  sinceMs: agesS.map((ageS) => NOW_MS - ageS * 1000),
});

/** Duration samples that ended `everyS` apart, newest first. */
const createSamples = (lengthsS, { isCensored = false, everyS = 100 } = {}) =>
  lengthsS.map((lengthS, index) => ({
    endedAtMs: NOW_MS - index * everyS * 1000,
    lengthMs: lengthS * 1000,
    isCensored,
    weight: 1,
  }));

/**
 * Defaults to a one-seat fleet whose session has just started, whose sessions all take 100 s, and
 * whose clients never abandon.
 */
function createCurve({ activeSessions = [0], waitingTickets = [], ...overrides } = {}) {
  const fleet = {
    nowMs: NOW_MS,
    typicalSessionS: 180,
    maxSessionS: 1800,
    seats: activeSessions.length,
    competingFraction: 1,
    activeSessions: createPopulation(activeSessions),
    waitingTickets: createPopulation(waitingTickets),
    sessions: createSamples(createArray(200, () => 100)),
    waits: createSamples(
      createArray(200, () => 30 * 86_400),
      { isCensored: true },
    ),
    reservations: [],
    priorityJoins: [],
    joins: [],
    freeSeats: 0,
    workspaces: [],
    ...overrides,
  };
  return new WaitCurve(fitFleetModel(fleet), fleet);
}

const WORKSPACE = {
  id: 'own',
  maxSeats: null,
  guaranteedSeats: 0,
  weight: 1,
  heldCount: 0,
  turn: 0,
};

const getWaitS = (fleet, aheadCount, priority = 0) =>
  createCurve(fleet).getWaitSeconds({ aheadCount, priority, workspace: WORKSPACE });

function expectCloseTo(actual, expected, tolerance = 0.07) {
  expect(actual).toBeGreaterThanOrEqual(expected * (1 - tolerance));
  expect(actual).toBeLessThanOrEqual(expected * (1 + tolerance));
}

describe('sessions', () => {
  it('default to the typical duration at any queue length', () => {
    expectCloseTo(getWaitS({ sessions: [] }, 9), 1800);
    expectCloseTo(getWaitS({ sessions: [] }, 999_999), 180_000_000);
  });

  it('override an inaccurate typical duration after ten samples', () => {
    const sessions = createSamples([2, 3, 2, 1, 2, 2, 3, 2, 1, 2], { everyS: 2 });
    expectCloseTo(getWaitS({ sessions }, 19), 40, 0.2);
  });

  it.each([0, 0.05, 1, 10])(
    'move the estimate gradually when the first ones last %d s',
    (lengthS) => {
      const activeSessions = createArray(4, () => 0);
      for (const aheadCount of [0, 19]) {
        const [initialS, ...waitsS] = createArray(5, (count) =>
          getWaitS(
            {
              activeSessions,
              sessions: createSamples(
                createArray(count, () => lengthS),
                { everyS: 0 },
              ),
            },
            aheadCount,
          ),
        );
        expect(waitsS[0]).toBeGreaterThan(0.7 * initialS);
        expect(waitsS[2]).toBeGreaterThan(0.3 * initialS);
        expect(waitsS[3]).toBeLessThan(0.6 * initialS);
      }
    },
  );

  it('are shared among the seats', () => {
    const activeSessions = createArray(10, (index) => 95 - index * 10);
    expectCloseTo(getWaitS({ activeSessions }, 29), 295);
  });

  it('have less time remaining with age, when durations are equal', () => {
    expectCloseTo(getWaitS({ activeSessions: [70] }, 0), 30, 0.1);
  });

  it('have more time remaining with age, when most are short and some are long', () => {
    const sessions = createSamples(createArray(200, (index) => (index % 5 ? 5 : 1000)));
    expect(getWaitS({ sessions, activeSessions: [0] }, 0)).toBeLessThan(10);
    expect(getWaitS({ sessions, activeSessions: [100] }, 0)).toBeGreaterThan(100);
  });

  it('end at the cap, to the second', () => {
    const sessions = createSamples(
      createArray(200, () => 1800),
      { isCensored: true },
    );
    expect(getWaitS({ sessions, activeSessions: [1790] }, 0)).toBe(10);
  });

  it('count while active, so the first short ones do not bias the estimate', () => {
    const activeSessions = createArray(20, () => 300);
    const sessions = createSamples([10, 20], { everyS: 1 });
    expect(getWaitS({ sessions, activeSessions }, 19)).toBeGreaterThan(300);
  });

  it('do not count as short when censored', () => {
    const sessions = createSamples(createArray(200, (index) => (index % 2 ? 100 : 10)));
    for (const session of sessions) session.isCensored = session.lengthMs === 10_000;
    expectCloseTo(getWaitS({ sessions }, 9), 1000);
  });

  it('reflect a change in duration within 20 samples, at any history length', () => {
    const sessions = createSamples(createArray(2000, (index) => (index < 20 ? 10 : 100)));
    expectCloseTo(getWaitS({ sessions }, 19), 200, 0.25);
  });

  it('must first fall to the number of seats, after a fleet has shrunk', () => {
    expectCloseTo(getWaitS({ activeSessions: [90, 60, 30], seats: 1 }, 0), 70);
  });
});

describe('tickets ahead', () => {
  const waitingTickets = createArray(20, () => 0);

  it('are weighted by the probability that they are not abandoned', () => {
    const waits = createSamples(createArray(400, (index) => (index % 2 ? 30 : 5000)));
    for (const wait of waits) wait.isCensored = wait.lengthMs > 30_000;
    expectCloseTo(getWaitS({ waitingTickets, waits }, 20), 1100, 0.2);
    expectCloseTo(getWaitS({ waitingTickets: createArray(20, () => 60), waits }, 20), 2100, 0.2);
  });

  it('are not all discounted after a few immediate cancellations', () => {
    const waits = createSamples([0.1, 0.1, 0.1], { everyS: 0 });
    expect(getWaitS({ waitingTickets: createArray(20, () => 0.2), waits }, 20)).toBeGreaterThan(
      1400,
    );
  });

  it('are discounted without samples only in a long wait, and by about two thirds at most', () => {
    expectCloseTo(getWaitS({ waits: [] }, 5), getWaitS({}, 5), 0.01);
    expectCloseTo(getWaitS({ waits: [] }, 99), 6500, 0.1);
    expectCloseTo(getWaitS({ waits: [] }, 99_999), 3_300_000, 0.1);
  });

  it('are not discounted once a crowd has waited for 15 minutes without abandoning', () => {
    const fleet = { waits: [], waitingTickets: createArray(500, () => 900) };
    expectCloseTo(getWaitS(fleet, 99), 10_000, 0.1);
  });

  it('are weighted by the fraction that competes for the same seats', () => {
    expectCloseTo(getWaitS({ waitingTickets, competingFraction: 0.25 }, 20), 600);
  });
});

describe('higher priorities', () => {
  const createJoins = (count, everyS) =>
    createArray(count, (index) => ({ atMs: NOW_MS - (index + 0.5) * everyS * 1000, priority: 5 }));

  it('delay only those below them, by the seats that they will take', () => {
    const priorityJoins = createJoins(200, 200);
    expectCloseTo(getWaitS({ priorityJoins }, 9, 0), 2000, 0.1);
    expectCloseTo(getWaitS({ priorityJoins }, 9, 5), 1000);
  });

  it('are not extrapolated from one burst', () => {
    expect(getWaitS({ priorityJoins: createJoins(3, 0.1) }, 9)).toBeLessThan(1400);
  });
});

describe('reservations', () => {
  it('add the reservation time to every seat cycle', () => {
    const reservations = createArray(100, () => ({ heldMs: 20_000, outcome: 'claimed' }));
    expectCloseTo(getWaitS({ reservations }, 9), 1200);
    expect(createCurve({ reservations }).secondsToClaim).toBe(20);
  });

  it('cost no session when they are never claimed', () => {
    const reservations = createArray(200, (index) =>
      index % 2 ? { heldMs: 0, outcome: 'claimed' } : { heldMs: 20_000, outcome: 'abandoned' },
    );
    expectCloseTo(getWaitS({ reservations }, 40), 2500);
  });
});

it('returns positive integer seconds, non-decreasing with position and independent of call order', async () => {
  const seconds = fc.oneof(
    fc.constant(0),
    fc.double({ min: 0, max: 1e7, noNaN: true }),
    fc.nat(600),
  );
  const samples = fc
    .tuple(fc.array(seconds, { maxLength: 60, size: 'max' }), fc.boolean(), fc.nat(100))
    .map(([lengthsS, isCensored, everyS]) => createSamples(lengthsS, { isCensored, everyS }));
  const fleets = fc.record({
    typicalSessionS: fc.integer({ min: 1, max: 86_400 }),
    maxSessionS: fc.integer({ min: 1, max: 1e7 }),
    seats: fc.oneof(fc.integer({ min: 1, max: 8 }), fc.integer({ min: 1, max: 1e6 })),
    activeSessions: fc.array(seconds).map((agesS) => agesS.sort((a, b) => b - a)),
    waitingTickets: fc.array(seconds),
    sessions: samples,
    waits: samples,
    reservations: fc.array(
      fc.record({
        heldMs: fc.nat(45_000),
        outcome: fc.constantFrom('claimed', 'lapsed', 'abandoned'),
      }),
    ),
    priorityJoins: fc
      .array(fc.record({ atMs: fc.nat(1e6).map((agoMs) => NOW_MS - agoMs), priority: fc.nat(9) }))
      .map((createJoins) => createJoins.sort((a, b) => b.atMs - a.atMs)),
  });
  const aheadCounts = [0, 1, 2, 5, 17, 100, 5000, 999_999];
  await fc.assert(
    fc.property(fleets, fc.nat(9), (fleet, priority) => {
      const [forwards, backwards] = [aheadCounts, aheadCounts.toReversed()].map((order) => {
        const curve = createCurve(fleet);
        return order.map((aheadCount) =>
          curve.getWaitSeconds({ aheadCount, priority, workspace: WORKSPACE }),
        );
      });
      expect(forwards.every((wait) => Number.isSafeInteger(wait) && wait >= 1)).toBe(true);
      expect(forwards).toEqual(forwards.toSorted((a, b) => a - b));
      expect(backwards.toReversed()).toEqual(forwards);
    }),
    { seed: 5, numRuns: 100 },
  );
});
