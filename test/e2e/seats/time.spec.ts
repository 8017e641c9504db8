import { afterAll, describe, expect, test } from '@jest/globals';
import { useTestApp } from '../../support/test-app.js';
import { createFleet, createSeatClient, getTicketStatuses } from '../../support/fleet.js';
import { startReceiver } from '../../support/receiver.js';
import { waitUntil } from '../../support/wait-until.js';

const receiver = await startReceiver();
afterAll(() => receiver.close());
const NOTIFY_BODY = { notify: { url: receiver.createEndpoint().url } };

describe('on a pinned clock', () => {
  const testApp = useTestApp({ clock: Math.floor(Date.now() / 1000) * 1000 + 300 });
  const advanceTo = (epochS: number, byMs = 0) =>
    testApp.advanceClock(epochS * 1000 + byMs - testApp.nowMs);

  /** A queue whose first ticket has just been given the one seat. */
  async function createQueueWithReservation(settings: object, ...bodies: object[]) {
    const fleet = await createFleet(testApp.admin, { pods: {}, settings });
    const tickets: string[] = [];
    for (const body of bodies) tickets.push(await fleet.join(body));
    await fleet.putPod('pod-a', { seats: 1 });
    const deadlineS = Math.ceil(testApp.nowMs / 1000) + 45;
    return { fleet, tickets, first: tickets[0]!, deadlineS };
  }

  test('a reservation lasts claim_window_s, rounded up to a second, and no read claims it', async () => {
    const { fleet, tickets, first, deadlineS } = await createQueueWithReservation(
      { idle_s: 900 },
      {},
      {},
    );
    await advanceTo(deadlineS, -1);
    expect(await fleet.getStatus(first)).toMatchObject({ claim_deadline: deadlineS });
    expect(await getTicketStatuses(fleet, ...tickets)).toEqual(['claimable 1', 'waiting 2']);
    expect(await fleet.poll(first)).toMatchObject({ status: 'ready' });
  });

  test('a lapse passes the seat to the next ticket, and the lapsed ticket keeps its position', async () => {
    const { fleet, tickets, first, deadlineS } = await createQueueWithReservation(
      { idle_s: 900 },
      {},
      {},
      {},
    );
    await advanceTo(deadlineS);
    expect(await getTicketStatuses(fleet, ...tickets)).toEqual([
      'waiting 1',
      'claimable 2',
      'waiting 3',
    ]);
    expect(await fleet.poll(first)).toMatchObject({ state: 'waiting' });
    await fleet.endSession(await fleet.poll(tickets[1]!));
    expect(await getTicketStatuses(fleet, ...tickets)).toEqual([
      'claimable 1',
      'expired',
      'waiting 2',
    ]);
  });

  test.each([1, 2, 3])('a lone ticket gets its seat again until lapse %i drops it', async (max) => {
    const { fleet, first, deadlineS } = await createQueueWithReservation(
      { idle_s: 900, max_lapses: max },
      {},
    );
    const lastS = deadlineS + (max - 1) * 45;
    await advanceTo(lastS, -1);
    expect(await fleet.getStatus(first)).toMatchObject({
      state: 'claimable',
      claim_deadline: lastS,
    });
    await advanceTo(lastS);
    expect(await fleet.getStats()).toMatchObject({ reserved: 0, waiting: 0 });
  });

  test("a poll and a status read reset the idle timeout, and another workspace's read does not", async () => {
    const fleet = await createFleet(testApp.admin, { pods: {} });
    const [polled, read, idle] = [await fleet.join(), await fleet.join(), await fleet.join()];
    await testApp.advanceClock(11_900);
    await fleet.poll(polled);
    await fleet.getStatus(read);
    await (await fleet.addTenant()).getStatus(idle);
    expect(await fleet.getStats()).toMatchObject({ waiting: 3 });

    await testApp.advanceClock(200);
    expect(await fleet.getStats()).toMatchObject({ waiting: 2 });
    expect(await getTicketStatuses(fleet, idle)).toEqual(['expired']);
    await testApp.advanceClock(12_000);
    expect(await fleet.getStats()).toMatchObject({ waiting: 0 });
  });

  test('an idle ticket without a notify target is dropped despite its reservation, which is reassigned', async () => {
    const { fleet, tickets } = await createQueueWithReservation({}, {}, NOTIFY_BODY);
    await testApp.advanceClock(12_100);
    expect(await fleet.getStats()).toMatchObject({ reserved: 1, waiting: 0 });
    expect(await getTicketStatuses(fleet, ...tickets)).toEqual(['expired', 'claimable 1']);
  });

  test('an idle ticket with a notify target lives until its claim deadline', async () => {
    const { fleet, deadlineS } = await createQueueWithReservation(
      { notify_idle_s: 20 },
      NOTIFY_BODY,
    );
    await advanceTo(deadlineS, -1);
    expect(await fleet.getStats()).toMatchObject({ reserved: 1 });
    await advanceTo(deadlineS);
    expect(await fleet.getStats()).toMatchObject({ reserved: 0, waiting: 0 });
  });

  test("only a secret key's poll sets or clears the notify target", async () => {
    const fleet = await createFleet(testApp.admin, { pods: {} });
    const [kept, notifyCleared, notifySet] = [
      await fleet.join(NOTIFY_BODY),
      await fleet.join(NOTIFY_BODY),
      await fleet.join(),
    ];
    await createSeatClient(await fleet.issueKey('publishable')).poll(kept);
    await fleet.getStatus(kept);
    await fleet.poll(notifyCleared);
    await fleet.poll(notifySet, NOTIFY_BODY);

    await testApp.advanceClock(12_100);
    expect(await fleet.getStats()).toMatchObject({ waiting: 2 });
    expect(await getTicketStatuses(fleet, notifyCleared)).toEqual(['expired']);
    await testApp.advanceClock(287_800);
    expect(await fleet.getStats()).toMatchObject({ waiting: 2 });
    await testApp.advanceClock(200);
    expect(await fleet.getStats()).toMatchObject({ waiting: 0 });
  });

  test('a changed idle window applies to already queued tickets', async () => {
    const fleet = await createFleet(testApp.admin, { pods: {} });
    await Promise.all([fleet.join(), fleet.join(NOTIFY_BODY)]);
    await fleet.patch({ idle_s: 100, notify_idle_s: 20 });
    await testApp.advanceClock(20_100);
    expect(await fleet.getStats()).toMatchObject({ waiting: 1 });
    await fleet.patch({ idle_s: 25 });
    await testApp.advanceClock(5000);
    expect(await fleet.getStats()).toMatchObject({ waiting: 0 });
  });

  test('after an outage, tickets, reservations and pods have a full timeout again', async () => {
    const { fleet, first } = await createQueueWithReservation({ max_lapses: 1 }, {}, {});
    await fleet.putPod('pod-a', { ttl_s: 20 });
    await testApp.advanceClock(10_000);
    await testApp.simulateOutage(600_000);
    const claim_deadline = Math.ceil(testApp.nowMs / 1000) + 45;

    await testApp.advanceClock(11_900);
    expect(await fleet.getStats()).toMatchObject({ seats: 1, reserved: 1, waiting: 1 });
    expect(await fleet.getStatus(first)).toMatchObject({ claim_deadline });
    await testApp.advanceClock(8100);
    expect(await fleet.getStats()).toMatchObject({ seats: 0, waiting: 1 });
  });

  test('a restart preserves every queue position', async () => {
    const { fleet, tickets } = await createQueueWithReservation({}, {}, {});
    await testApp.restart(60_000);
    expect(await getTicketStatuses(fleet, ...tickets)).toEqual(['claimable 1', 'waiting 2']);
  });
});

describe('on the real clock', () => {
  const testApp = useTestApp({ clock: 'real' });

  test('deadlines fire with no request to prompt them', async () => {
    const settings = { idle_s: 2, retry_after_s: 1, claim_window_s: 1, max_lapses: 1 };
    const fleet = await createFleet(testApp.admin, { settings, pods: {} });
    const hook = receiver.createEndpoint();
    await fleet.join({ notify: { url: hook.url } });
    await fleet.join();
    await fleet.putPod('pod-a', { seats: 1 });

    const [{ body: claimable }] = await hook.waitFor(1, 'queue.claimable');
    const [{ body: dropped }] = await hook.waitFor(1, 'queue.dropped');
    expect(dropped.data.reason).toBe('lapsed');
    expect(dropped.timestamp).toBeGreaterThanOrEqual(claimable.data.claim_deadline * 1000);
    await waitUntil(async () => {
      const { waiting, reserved } = await fleet.getStats();
      return waiting + reserved === 0;
    });
  });
});
