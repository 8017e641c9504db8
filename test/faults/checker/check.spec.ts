// Each run has several mutations, none of which can violate the invariant of another.
import { expect, test } from '@jest/globals';
import { runFaultTest } from '../run.js';

/** Runs the workload on a server with `mutations` applied to its Lua, and returns the violations. */
async function findViolations(mutations: Record<string, string>) {
  await using cleanup = new AsyncDisposableStack();
  const { violations } = await runFaultTest(
    {
      topology: 'embedded',
      seed: 'mutation',
      faults: [],
      windowS: 3,
      mutations: {
        ...mutations,
        'READ_INTERVAL_MS, MAX_METERS, MAX_MINUTES = 20000':
          'READ_INTERVAL_MS, MAX_METERS, MAX_MINUTES = 500',
      },
    },
    cleanup,
  );
  return { violations, invariants: new Set(violations.map((text) => text.split(':')[0])) };
}

test.concurrent(
  'the checker detects a seat that is assigned twice, and a transfer that doubles its entry',
  async () => {
    const { invariants } = await findViolations({
      '- pod.seated - pod.reserved': '- pod.seated',
      'if input.isAccepted then': 'if false then',
    });
    expect(invariants).toContain('checkSeatCapacity');
    expect(invariants).toContain('checkTransfers');
  },
  120_000,
);

test.concurrent(
  'the checker detects a workspace above its max_seats, a session that is counted twice and a lost event, and nothing else',
  async () => {
    const addEvent = 'function Outbox.add(event)';
    const { invariants, violations } = await findViolations({
      'usage.limits.maxSeats or math.huge': 'math.huge',
      'addTo(bucket.waits, bin, 1)': 'addTo(bucket.waits, bin, 2)',
      [addEvent]: `${addEvent} if event.type == 'session.ended' and nowMs % 4 == 0 then return end`,
    });
    expect(invariants).toEqual(new Set(['checkSeatCaps', 'checkUsage', 'checkEventCompleteness']));
    const [actualCount, expectedCount] = /sessions_started (\d+), expected (\d+)/
      .exec(violations.join())!
      .slice(1)
      .map(Number);
    expect(actualCount).toBeGreaterThan(expectedCount);
  },
  120_000,
);
