import { describe, expect, test } from '@jest/globals';
import { useTestApp } from '../../support/test-app.js';
import { type Api, getErrorSummary } from '../../support/api.js';
import { openEventStream } from '../../support/event-stream.js';
import {
  createFleet,
  SESSIONS_PATH,
  createSeatClient,
  getTicketStatuses,
} from '../../support/fleet.js';
import { startSecondNode } from '../../support/second-node.js';

const testApp = useTestApp();
const EXPIRED = { state: 'expired', retry_after: 3 };
const MALFORMED = ['nonsense', 'x'.repeat(3000), '%00', '%E2%82%AC', '%zz'];
const getTicketPath = (ticket: string) => `${SESSIONS_PATH}/queue/${ticket}`;
const openTicketStream = (api: Api, ticket: string) =>
  openEventStream(api, `${getTicketPath(ticket)}/events`);

async function createFullFleet() {
  const fleet = await createFleet(testApp.admin);
  return { fleet, holder: await fleet.mint(), first: await fleet.join(), next: await fleet.join() };
}

describe('the status read', () => {
  test('has exactly the fields of each state, and is never cached', async () => {
    const { fleet, holder, first } = await createFullFleet();
    const positionFields = { position: 1, eta_seconds: expect.any(Number), retry_after: 3 };
    const waiting = await fleet.api.get(getTicketPath(first));
    expect(waiting.body).toEqual({ state: 'waiting', ...positionFields });
    expect([waiting.status, waiting.headers['cache-control']]).toEqual([200, 'no-store']);

    await fleet.endSession(holder);
    const claimable = await fleet.getStatus(first);
    const claim_deadline = Math.ceil(testApp.nowMs / 1000) + 45;
    expect(claimable).toEqual({ state: 'claimable', claim_deadline, ...positionFields });
    expect(claimable.eta_seconds).toBeGreaterThanOrEqual(1);
  });

  test('says claimed to its own workspace, while the session lives', async () => {
    const { fleet, holder, first } = await createFullFleet();
    await fleet.endSession(holder);
    const session = await fleet.poll(first);
    const widget = createSeatClient(await fleet.issueKey('publishable'));
    expect(await widget.getStatus(first)).toEqual({ ...EXPIRED, claimed: true });
    expect(await (await fleet.addTenant()).getStatus(first)).toEqual(EXPIRED);
    await fleet.endSession(session);
    expect(await widget.getStatus(first)).toEqual(EXPIRED);
  });

  test('reads an expired, foreign or malformed ticket alike, and cancelling one is a 204', async () => {
    const { fleet, first, next } = await createFullFleet();
    const other = await fleet.addTenant();
    const expiredTicket = await other.join();
    await other.cancel(expiredTicket);
    for (const ticket of [expiredTicket, first, ...MALFORMED]) {
      const [read, cancel] = [
        other.api.get(getTicketPath(ticket)),
        other.api.delete(getTicketPath(ticket)),
      ];
      expect([ticket, (await read).status, (await read).body]).toEqual([ticket, 200, EXPIRED]);
      expect(await cancel).toMatchObject({ status: 204, text: '' });
    }
    expect(await getTicketStatuses(fleet, first, next)).toEqual(['waiting 1', 'waiting 2']);
  });

  test('needs a credential that could mint, as the cancel does', async () => {
    const { fleet, first } = await createFullFleet();
    const staff = await fleet.issueKey('staff');
    for (const method of ['GET', 'DELETE']) {
      expect(await getErrorSummary(staff.send(method, getTicketPath(first)))).toBe('403 forbidden');
      expect(await getErrorSummary(staff.as().send(method, getTicketPath(first)))).toBe(
        '401 unauthorized',
      );
    }
  });
});

test('a cancel passes a reserved seat on at once, and never ends a session', async () => {
  const { fleet, holder, first, next } = await createFullFleet();
  await fleet.endSession(holder);
  await createSeatClient(await fleet.issueKey('publishable')).cancel(first);
  expect(await getTicketStatuses(fleet, first, next)).toEqual(['expired', 'claimable 1']);

  const session = await fleet.poll(next);
  await fleet.cancel(next);
  expect(await fleet.isLive(session)).toBe(true);
});

describe('the event stream', () => {
  test('sends the status at once, then each change, and ends with expired', async () => {
    const { fleet, holder, first, next } = await createFullFleet();
    const stream = await openTicketStream(fleet.api, next);
    expect(stream.headers['content-type']).toBe('text/event-stream');
    expect(await stream.waitFor()).toEqual(await fleet.getStatus(next));

    await fleet.cancel(first);
    await stream.waitFor(({ position }) => position === 1);
    await fleet.endSession(holder);
    await stream.waitFor(({ state }) => state === 'claimable');
    await fleet.poll(next);
    await stream.waitForEnd();
    expect(stream.events).toMatchObject([
      { state: 'waiting', position: 2 },
      { state: 'waiting', position: 1 },
      { state: 'claimable', claim_deadline: expect.any(Number) },
      { ...EXPIRED, claimed: true },
    ]);
  });

  test('of a foreign or malformed ticket is one expired', async () => {
    const { fleet, first } = await createFullFleet();
    const { api } = await fleet.addTenant();
    for (const ticket of [first, 'nonsense']) {
      const stream = await openTicketStream(api, ticket);
      await stream.waitForEnd();
      expect([stream.status, stream.events]).toEqual([200, [EXPIRED]]);
    }
  });

  test('keeps the ticket alive while it is open', async () => {
    const fleet = await createFleet(testApp.admin, { pods: {}, settings: { idle_s: 60 } });
    const ticket = await fleet.join();
    const stream = await openTicketStream(fleet.api, ticket);
    await testApp.advanceClock(50_000);
    // The event shows that the stream has read the ticket since the clock moved.
    await fleet.patch({ retry_after_s: 4 });
    await stream.waitFor(({ retry_after }) => retry_after === 4);
    stream.close();
    await testApp.advanceClock(50_000);
    expect(await fleet.getStats()).toMatchObject({ waiting: 1 });
  });

  test('reports a reservation made through another node, and ends when its node stops', async () => {
    const { fleet, holder, first } = await createFullFleet();
    const node = await startSecondNode(testApp);
    const stream = await openTicketStream(node.via(fleet.api), first);
    await fleet.endSession(holder);
    await stream.waitFor(({ state }) => state === 'claimable').finally(node.stop);
    await stream.waitForEnd();
    expect(stream.events.at(-1).state).toBe('claimable');
  });
});
