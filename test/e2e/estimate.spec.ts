import { describe, expect, it, jest } from '@jest/globals';
import { HISTORY_LIMITS } from '../../src/modules/seat-queue/estimation/model/fleet-snapshot.js';
import { FleetRepository } from '../../src/modules/fleet-config/fleet.repository.js';
import { FleetSnapshotReader } from '../../src/modules/seat-queue/estimation/fleet-snapshot.reader.js';
import { isClustered, useTestApp } from '../support/test-app.js';
import { createFleet, type Fleet, createSeatClient } from '../support/fleet.js';
import { startSecondNode } from '../support/second-node.js';

const testApp = useTestApp();

const createLongTimeoutFleet = ({ settings = {}, ...options } = {}) =>
  createFleet(testApp.admin, { settings: { idle_s: 86_400, ...settings }, ...options });
const getEta = async (client, ticket) => (await client.getStatus(ticket)).eta_seconds;

async function repeat(count, step) {
  const results = [];
  for (let index = 0; index < count; index++) results.push(await step(index));
  return results;
}

/** Runs `count` sequential sessions of `lengthS` on a fleet with an empty queue. */
const runSessions = (fleet: Fleet, count, lengthS) =>
  repeat(count, async () => {
    const session = await fleet.mint();
    await testApp.advanceClock(lengthS * 1000);
    await fleet.endSession(session);
  });

/** Occupies the only seat, and returns the tickets enqueued after it. */
async function fillFleet(fleet: Fleet, ticketCount, body = {}) {
  await fleet.mint(body);
  return repeat(ticketCount, () => fleet.join(body));
}

function expectWithinTolerance(actual, expected, tolerance = 0.12) {
  expect(actual).toBeGreaterThanOrEqual(expected * (1 - tolerance));
  expect(actual).toBeLessThanOrEqual(expected * (1 + tolerance));
}

async function readHistory(fleet: Fleet) {
  const { app } = testApp.server;
  const row = await app.get(FleetRepository).findCached(fleet.id);
  return (await app.get(FleetSnapshotReader).readSnapshotWithHistory(row, undefined)).history;
}

describe('the estimate', () => {
  it('starts from typical_session_s, and follows a change to it at once', async () => {
    const fleet = await createLongTimeoutFleet({ settings: { typical_session_s: 60 } });
    const last = (await fillFleet(fleet, 10)).at(-1);
    expectWithinTolerance(await getEta(fleet, last), 600);
    await fleet.patch({ typical_session_s: 10 });
    expectWithinTolerance(await getEta(fleet, last), 100);
  });

  it.each([
    [2, 10],
    [600, 3],
  ])('learns sessions of %d s from a cold fleet', async (lengthS, position) => {
    const fleet = await createLongTimeoutFleet();
    await runSessions(fleet, 10, lengthS);
    expectWithinTolerance(
      await getEta(fleet, (await fillFleet(fleet, position)).at(-1)),
      position * lengthS,
    );
  });

  it('stays near typical_session_s after one momentary session', async () => {
    const fleet = await createLongTimeoutFleet({ settings: { typical_session_s: 100 } });
    await runSessions(fleet, 1, 0.02);
    const tickets = await fillFleet(fleet, 10);
    expectWithinTolerance(await getEta(fleet, tickets[0]), 100, 0.25);
    expectWithinTolerance(await getEta(fleet, tickets[9]), 1000, 0.25);
  });

  // Each node caches its own curves, so both joins must reach the same one.
  const itOnOneNode = isClustered ? it.skip : it;

  itOnOneNode(
    'falls back to the last curve, or to null, when its refresh fails after a join',
    async () => {
      const fleet = await createLongTimeoutFleet({ settings: { typical_session_s: 100 } });
      await fleet.mint();
      const joinWithFailingRefresh = async () => {
        const read = jest
          .spyOn(testApp.server.app.get(FleetSnapshotReader), 'readSnapshotWithHistory')
          .mockRejectedValue(new Error('snapshot script failed'));
        const response = await fleet.mint();
        expect(read).toHaveBeenCalled();
        read.mockRestore();
        return response;
      };
      const first = await joinWithFailingRefresh();
      expect(first).toMatchObject({ status: 'queued', position: 1, eta_seconds: null });
      expectWithinTolerance(await getEta(fleet, first.queue_ticket), 100);
      expectWithinTolerance((await joinWithFailingRefresh()).eta_seconds, 200);
    },
  );

  it('counts down as the holder nears the cap', async () => {
    const fleet = await createLongTimeoutFleet({ settings: { max_session_s: 60 } });
    const [ticket] = await fillFleet(fleet, 1);
    await testApp.advanceClock(45_000);
    expectWithinTolerance(await getEta(fleet, ticket), 15);
    await testApp.advanceClock(10_000);
    expectWithinTolerance(await getEta(fleet, ticket), 5, 0.4);
  });

  it('follows seats that are added or drained at once', async () => {
    const fleet = await createLongTimeoutFleet({ settings: { typical_session_s: 100 } });
    const last = (await fillFleet(fleet, 21)).at(-1);
    await fleet.putPod('pod-b', { seats: 1 });
    expectWithinTolerance(await getEta(fleet, last), 1000);
    await fleet.putPod('pod-a', { draining: true });
    expectWithinTolerance(await getEta(fleet, last), 2000);
  });

  it('is null only while the fleet is paused or no seat could serve the ticket', async () => {
    const fleet = await createLongTimeoutFleet({
      pods: { 'pod-a': { seats: 1, personas: ['mei'] } },
    });
    const [mei] = await fillFleet(fleet, 1, { persona: 'mei' });
    const kai = await fleet.join({ persona: 'kai' });
    expect(await getEta(fleet, kai)).toBeNull();
    await fleet.patch({ paused: true });
    expect(await getEta(fleet, mei)).toBeNull();
    await fleet.patch({ paused: false });
    expect(await getEta(fleet, mei)).toBeGreaterThan(1);
    await fleet.putPod('pod-b', { seats: 1, personas: ['kai'] });
    expect(await fleet.getStatus(kai)).toMatchObject({ state: 'claimable', eta_seconds: 1 });
  });

  it('ignores waiters who share no pod with the ticket, whatever their priority', async () => {
    const fleet = await createLongTimeoutFleet({
      pods: { a: { seats: 1, personas: ['mei'] }, b: { seats: 1, personas: ['kai'] } },
      workspace: { max_priority: 9 },
    });
    const last = (await fillFleet(fleet, 3, { persona: 'mei' })).at(-1);
    const alone = await getEta(fleet, last);
    await fillFleet(fleet, 20, { persona: 'kai', priority: 9 });
    expect(await getEta(fleet, last)).toBe(alone);
  });

  it('knows that waiters with pods of their own leave most shared seats to others', async () => {
    const fleet = await createLongTimeoutFleet({
      settings: { typical_session_s: 100 },
      pods: { open: { seats: 1 }, own: { seats: 4, personas: ['kai'] } },
    });
    await repeat(5 + 40, () => fleet.mint({ persona: 'kai' }));
    expectWithinTolerance(await getEta(fleet, await fleet.join()), (40 / 5 + 1) * 100);
  });

  it('expects waiters ahead to abandon as others did', async () => {
    const fleet = await createLongTimeoutFleet({
      settings: { typical_session_s: 1000, max_session_s: 9999 },
    });
    const earlier = await fillFleet(fleet, 20);
    const before = await getEta(fleet, earlier.at(-1));
    await testApp.advanceClock(20_000);
    for (const ticket of earlier) await fleet.cancel(ticket);
    const later = await repeat(20, () => fleet.join());
    expect(await getEta(fleet, later.at(-1))).toBeLessThan(before / 5);
  });

  it('does not count a drain as abandonment', async () => {
    const fleet = await createLongTimeoutFleet({ settings: { typical_session_s: 100 } });
    await fillFleet(fleet, 20);
    await testApp.advanceClock(5000);
    await fleet.drain();
    expectWithinTolerance(await getEta(fleet, (await repeat(20, () => fleet.join())).at(-1)), 2000);
  });

  it('expects higher priorities to keep coming', async () => {
    const fleet = await createLongTimeoutFleet({ workspace: { max_priority: 1 } });
    await repeat(30, async (index) => {
      const session = await fleet.mint({ priority: index % 2 });
      await testApp.advanceClock(10_000);
      await fleet.endSession(session);
    });
    expectWithinTolerance(await getEta(fleet, (await fillFleet(fleet, 5)).at(-1)), 2 * 5 * 10, 0.2);
  });

  it('counts the time that seats stand reserved', async () => {
    const fleet = await createLongTimeoutFleet();
    let session = await fleet.mint();
    await repeat(10, async () => {
      const ticket = await fleet.join();
      await testApp.advanceClock(10_000);
      await fleet.endSession(session);
      await testApp.advanceClock(20_000);
      session = await fleet.poll(ticket);
    });
    const tickets = await repeat(10, () => fleet.join());
    expectWithinTolerance(await getEta(fleet, tickets.at(-1)), 10 * (10 + 20));
    await fleet.endSession(session);
    expect(await fleet.getStatus(tickets[0])).toMatchObject({
      state: 'claimable',
      eta_seconds: 20,
    });
  });

  it('follows a change in session lengths within three waits', async () => {
    const fleet = await createLongTimeoutFleet();
    await runSessions(fleet, 60, 60);
    await runSessions(fleet, 15, 10);
    expectWithinTolerance(await getEta(fleet, (await fillFleet(fleet, 5)).at(-1)), 50, 0.25);
  });

  it('is the same on every node, and after a restart', async () => {
    const fleet = await createLongTimeoutFleet();
    await repeat(6, (index) => runSessions(fleet, 1, 20 + 10 * index));
    const last = (await fillFleet(fleet, 8)).at(-1);
    const eta = await getEta(fleet, last);
    expectWithinTolerance(eta, 8 * 45, 0.2);

    const second = await startSecondNode(testApp);
    const elsewhere = await getEta(createSeatClient(second.via(fleet.api)), last).finally(
      second.stop,
    );
    expect(elsewhere).toBe(eta);
    await testApp.restart();
    expect(await getEta(fleet, last)).toBe(eta);
  });

  it('is measured against the wait that followed', async () => {
    const sum = async () =>
      Number(
        /^anteroom_wait_to_estimate_ratio_sum (.*)/m.exec(
          (await testApp.admin.get('/metrics')).text,
        )[1],
      );
    const before = await sum();
    const fleet = await createLongTimeoutFleet();
    const session = await fleet.mint();
    const { queue_ticket, eta_seconds } = await fleet.mint();
    await testApp.advanceClock(2 * eta_seconds * 1000);
    await fleet.endSession(session);
    await fleet.poll(queue_ticket);
    expect((await sum()) - before).toBeCloseTo(2);
  });
});

describe('the history', () => {
  it('samples a mass expiry, with weights that sum to its size', async () => {
    const fleet = await createFleet(testApp.admin, {
      settings: { typical_session_s: 100 },
      workspace: { priority: 1 },
    });
    await fleet.mint();
    await Promise.all(Array.from({ length: 20 }, () => repeat(50, () => fleet.join())));
    await testApp.advanceClock(1000);
    // Most of the 1,000 tickets ahead are expected to abandon.
    expectWithinTolerance((await fleet.mint()).eta_seconds, 39_000);
    await testApp.advanceClock(15_000);

    const { waits, priorityJoins } = await readHistory(fleet);
    expect(priorityJoins).toHaveLength(HISTORY_LIMITS.priorityJoins);
    expect(waits.length).toBeLessThan(600);
    expectWithinTolerance(
      waits.reduce((sum, wait) => sum + wait.weight, 0),
      1000,
    );
  });

  it('keeps as many sessions as the estimator takes for a full record', async () => {
    const fleet = await createLongTimeoutFleet({ pods: { 'pod-a': { seats: 210 } } });
    await repeat(10, async () => {
      await Promise.all(Array.from({ length: 210 }, () => fleet.mint()));
      await fleet.removePod('pod-a');
      await fleet.putPod('pod-a', { seats: 210 });
    });
    const { sessions, activeSessions } = await readHistory(fleet);
    expect(sessions).toHaveLength(HISTORY_LIMITS.durations);
    expect(sessions.every((session) => session.isCensored)).toBe(true);
    expect(activeSessions.count).toBe(0);
  });
});
