import { describe, expect, test } from '@jest/globals';
import { getErrorSummary } from '../../support/api.js';
import { openEventStream } from '../../support/event-stream.js';
import {
  createFleet,
  createSeatClient,
  getTicketStatuses,
  SESSIONS_PATH,
} from '../../support/fleet.js';
import { trustIssuer } from '../../support/issuer.js';
import { useTestApp } from '../../support/test-app.js';

const testApp = useTestApp();
const IDEMPOTENCY_HEADERS = { 'idempotency-key': 'a-key-of-sixteen-or-more' };
const getTicketPath = (ticket: string) => `${SESSIONS_PATH}/queue/${ticket}`;

/** A ticket with a reservation, on a fleet that has further free seats. */
async function createClaimableTicket() {
  const fleet = await createFleet(testApp.admin, { pods: {}, settings: { idle_s: 100 } });
  const page = createSeatClient(await fleet.issueKey('publishable'));
  const ticket = await page.join();
  await fleet.putPod('pod-a', { seats: 3 });
  return { fleet, page, ticket };
}

describe('a claimed ticket', () => {
  test('returns its session to the claiming credential and to secret keys while it lives', async () => {
    const { fleet, page, ticket } = await createClaimableTicket();
    const session = await page.poll(ticket);
    await testApp.advanceClock(62_000);
    expect([await page.poll(ticket), await fleet.poll(ticket)]).toEqual([session, session]);
    expect(await fleet.getStats()).toMatchObject({ seated: 1, reserved: 0, waiting: 0 });
  });

  test('is ticket_claimed for any other credential, until its session ends', async () => {
    const { fleet, page, ticket } = await createClaimableTicket();
    const session = await fleet.poll(ticket);
    for (const api of [page.api, await fleet.createBrowserSession()]) {
      const reply = api.post(SESSIONS_PATH, { queue_ticket: ticket });
      expect(await getErrorSummary(reply)).toBe('409 ticket_claimed');
    }
    const otherTenant = await fleet.addTenant();
    expect((await otherTenant.poll(ticket)).session_id).not.toBe(session.session_id);
    await fleet.endSession(session);
    expect(await page.poll(ticket)).toMatchObject({ status: 'ready' });
  });
});

test('a ticket cancelled with a reservation is ticket_cancelled until the claim deadline', async () => {
  const { fleet, page, ticket } = await createClaimableTicket();
  const { claim_deadline } = await page.getStatus(ticket);
  await page.cancel(ticket);
  await testApp.advanceClock(claim_deadline * 1000 - testApp.nowMs - 1);
  const reply = fleet.api.post(SESSIONS_PATH, { queue_ticket: ticket });
  expect(await getErrorSummary(reply)).toBe('410 ticket_cancelled');
  expect(await fleet.getStats()).toMatchObject({ seated: 0, reserved: 0 });
  await testApp.advanceClock(1);
  expect(await fleet.poll(ticket)).toMatchObject({ status: 'ready' });
});

describe('a deferred cancel', () => {
  test('takes effect after 4 seconds, unless the page polls first', async () => {
    const fleet = await createFleet(testApp.admin, { pods: {} });
    const page = createSeatClient(await fleet.issueKey('publishable'));
    const tickets = [await page.join(), await page.join()];
    for (const ticket of tickets) await page.cancel(`${ticket}?defer=true`);
    await testApp.advanceClock(3900);
    expect(await page.poll(tickets[1]!)).toMatchObject({ position: 2 });
    await testApp.advanceClock(200);
    expect(await fleet.getStats()).toMatchObject({ waiting: 1 });
    expect(await getTicketStatuses(page, ...tickets)).toEqual(['expired', 'waiting 1']);
  });

  test("of a page is not revoked by the backend's claim", async () => {
    const { fleet, page, ticket } = await createClaimableTicket();
    await page.cancel(`${ticket}?defer=true`);
    expect(await fleet.poll(ticket)).toMatchObject({ state: 'waiting' });
    await testApp.advanceClock(4000);
    const reply = fleet.api.post(SESSIONS_PATH, { queue_ticket: ticket });
    expect(await getErrorSummary(reply)).toBe('410 ticket_cancelled');
  });
});

test('a deferred end takes effect after 4 seconds, unless a heartbeat arrives first', async () => {
  const fleet = await createFleet(testApp.admin, { pods: { 'pod-a': { seats: 2 } } });
  const [closed, reloaded] = [await fleet.mint(), await fleet.mint()];
  for (const { session_id } of [closed, reloaded]) {
    await fleet.api.delete(`${SESSIONS_PATH}/${session_id}?defer=true`);
  }
  await testApp.advanceClock(3900);
  await fleet.api.post(`${SESSIONS_PATH}/${reloaded.session_id}/heartbeat`);
  await testApp.advanceClock(100);
  expect(await fleet.getStats()).toMatchObject({ seated: 1 });
  expect([await fleet.isLive(closed), await fleet.isLive(reloaded)]).toEqual([false, true]);
});

describe.each(['an account key', 'an id_token'])('%s with no workspace_id', (credential) => {
  test('reads, streams and cancels only the tickets of its own workspaces', async () => {
    const fleet = await createFleet(testApp.admin, { pods: {} });
    const { account_id } = fleet.workspace;
    const client = createSeatClient(
      credential === 'an id_token'
        ? await (await trustIssuer(testApp.admin, account_id)).signIn()
        : await fleet.issueAccountKey(),
    );
    const foreignTenant = await fleet.addTenant();
    const foreignTicket = await foreignTenant.join();
    await client.cancel(foreignTicket);
    expect(await getTicketStatuses(client, foreignTicket)).toEqual(['expired']);
    expect(await getTicketStatuses(foreignTenant, foreignTicket)).toEqual(['waiting 1']);

    const laterFleet = await createFleet(testApp.admin, { pods: {}, workspace: { account_id } });
    const ticket = await laterFleet.join();
    expect(await getTicketStatuses(client, ticket)).toEqual(['waiting 1']);
    const stream = await openEventStream(client.api, `${getTicketPath(ticket)}/events`);
    await stream.waitFor(({ state }) => state === 'waiting');
    await client.cancel(ticket);
    await stream.waitForEnd();
    expect(await laterFleet.getStats()).toMatchObject({ waiting: 0 });
  });
});

describe('one Idempotency-Key', () => {
  test.each(['publishable', 'device'] as const)(
    'of a %s key yields a session for each address',
    async (kind) => {
      const fleet = await createFleet(testApp.admin, { pods: { 'pod-a': { seats: 3 } } });
      const client = createSeatClient(await fleet.issueKey(kind));
      const mintFrom = (address: string) =>
        client.mint({}, { ...IDEMPOTENCY_HEADERS, 'x-forwarded-for': address });
      const [first, second] = [await mintFrom('127.0.0.2'), await mintFrom('127.0.0.3')];
      expect(second.session_id).not.toBe(first.session_id);
      expect(await mintFrom('127.0.0.2')).toEqual(first);
    },
  );

  test('of a secret key yields a ticket for each subject', async () => {
    const fleet = await createFleet(testApp.admin, { pods: {} });
    const positions = [];
    for (const subject of ['user-1', 'user-2', 'user-1']) {
      positions.push((await fleet.mint({ subject }, IDEMPOTENCY_HEADERS)).position);
    }
    expect(positions).toEqual([1, 2, 1]);
  });
});

test('a mint field that differs from a known one only in case or separators is a 400', async () => {
  const fleet = await createFleet(testApp.admin, { pods: {} });
  const url = 'https://127.0.0.1:1/hook';
  const fields = [
    'queueTicket',
    'queue-ticket',
    'QUEUE_TICKET',
    'workspaceId',
    'Persona',
    'meta_data',
  ];
  const cases = [
    ...fields.map((field) => [field, { [field]: 'x' }] as const),
    ['notify.Secret', { notify: { url, Secret: 'x' } }],
    ['notify.URL', { notify: { URL: url } }],
  ] as const;
  for (const [field, body] of cases) {
    const reply = await fleet.api.post(SESSIONS_PATH, body);
    expect([reply.status, reply.body.error.details]).toEqual([400, { field }]);
  }
  expect(await fleet.mint({ avatar: 'x', constructor: 1 })).toMatchObject({ position: 1 });
});

test('ticket, session and workspace ids are accepted in upper case', async () => {
  const fleet = await createFleet(testApp.admin);
  const [session, ticket] = [await fleet.mint(), await fleet.join()];
  const session_id = session.session_id.toUpperCase();
  expect(await fleet.poll(` ${ticket.toUpperCase()}\n`)).toMatchObject({ queue_ticket: ticket });
  expect(await fleet.putPod('pod-a', { sessions: [session_id] })).toMatchObject({
    sessions: [session.session_id],
  });
  await fleet.cancel(`${ticket.toUpperCase()}?workspace_id=${fleet.workspace.id.toUpperCase()}`);
  await createSeatClient(fleet.api.as(session.session_token)).endSession({ session_id });
  expect(await fleet.getStats()).toMatchObject({ seated: 0, reserved: 0, waiting: 0 });
});
