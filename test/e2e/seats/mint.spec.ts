import { describe, expect, test } from '@jest/globals';
import { useTestApp } from '../../support/test-app.js';
import { expectSuccess, getErrorSummary } from '../../support/api.js';
import {
  createFleet,
  SESSIONS_PATH,
  createSeatClient,
  getTicketStatuses,
} from '../../support/fleet.js';
import { createTenant } from '../../support/tenants.js';

const testApp = useTestApp();
const UUID = /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/;
const IDEMPOTENCY_HEADERS = { 'idempotency-key': 'a-key-of-sixteen-or-more' };
const createEmptyFleet = (options: object = {}) =>
  createFleet(testApp.admin, { pods: {}, ...options });

test('a free seat is a 201, and a full fleet a 202 with Retry-After', async () => {
  const pods = { 'pod-a': { seats: 1, connect_url: 'wss://pod-a.test/live' } };
  const fleet = await createFleet(testApp.admin, { pods });
  const [ready, queued] = [
    await fleet.api.post(SESSIONS_PATH),
    await fleet.api.post(SESSIONS_PATH),
  ];

  expect([ready.status, queued.status, queued.headers['retry-after']]).toEqual([201, 202, '3']);
  expect(ready.body).toEqual({
    status: 'ready',
    session_id: expect.any(String),
    session_token: expect.any(String),
    pod_host: 'pod-a',
    connect_url: 'wss://pod-a.test/live',
    expires_at: Math.ceil(testApp.nowMs / 1000) + 1800,
  });
  expect(queued.body).toEqual({
    status: 'queued',
    queue_ticket: expect.stringMatching(UUID),
    position: 1,
    eta_seconds: expect.any(Number),
    retry_after: 3,
    state: 'waiting',
  });
  expect(await fleet.poll(queued.body.queue_ticket)).toEqual(queued.body);
});

describe('a rejected request changes no state', () => {
  test('only a secret key may send notify or priority', async () => {
    const fleet = await createEmptyFleet({ workspace: { max_priority: 9 } });
    const notify = { url: 'https://127.0.0.1:1/hook' };
    const others = [
      fleet.issueKey('publishable'),
      fleet.issueKey('device'),
      fleet.createBrowserSession(),
    ];
    for (const api of await Promise.all(others)) {
      expect(await getErrorSummary(api.post(SESSIONS_PATH, { notify }))).toBe(
        '400 notify_not_allowed',
      );
      expect(await getErrorSummary(api.post(SESSIONS_PATH, { priority: 0 }))).toBe(
        '403 priority_not_allowed',
      );
    }
    expect(await fleet.getStats()).toMatchObject({ waiting: 0 });
  });

  test.each([
    [{ notify: { url: 'http://127.0.0.1:1/hook' } }, '400 invalid_notify_url'],
    [{ notify: { url: 'https://user:word@127.0.0.1:1/' } }, '400 invalid_notify_url'],
    [{ notify: { url: 'not a url' } }, '400 invalid_notify_url'],
    [{ notify: {} }, '400 invalid_notify_url'],
    [{ priority: 4 }, '403 priority_not_allowed'],
    [{ priority: 10 }, '400 validation_error'],
    [{ persona: 'zed' }, '404 persona_not_found'],
  ])('%j is %s', async (body, expected) => {
    const fleet = await createEmptyFleet({ workspace: { personas: ['mei'], max_priority: 3 } });
    expect(await getErrorSummary(fleet.api.post(SESSIONS_PATH, body))).toBe(expected);
    expect(await fleet.getStats()).toMatchObject({ waiting: 0 });
  });

  test('a live ticket with another persona is a mismatch, and does not reset its idle timeout', async () => {
    const fleet = await createEmptyFleet();
    const queue_ticket = await fleet.join({ persona: 'mei' });
    await testApp.advanceClock(11_000);
    const reply = fleet.api.post(SESSIONS_PATH, { queue_ticket, persona: 'kai' });
    expect(await getErrorSummary(reply)).toBe('409 persona_mismatch');
    await testApp.advanceClock(1000);
    expect(await getTicketStatuses(fleet, queue_ticket)).toEqual(['expired']);
  });

  test('a workspace with no fleet cannot mint', async () => {
    const { secret } = await createTenant(testApp.admin);
    expect(await getErrorSummary(secret.post(SESSIONS_PATH))).toBe('409 no_fleet');
  });
});

test.each([
  ['429 quota_exceeded', { workspace: { max_active: 2 } }],
  ['429 queue_full', { settings: { max_waiting: 1 } }],
])('%s rejects new requests, never a poll or a claim', async (expected, options) => {
  const fleet = await createFleet(testApp.admin, options);
  const [holder, ticket] = [await fleet.mint(), await fleet.join()];
  const refused = await fleet.api.post(SESSIONS_PATH);
  expect([await getErrorSummary(refused), refused.headers['retry-after']]).toEqual([expected, '3']);

  expect(await fleet.poll(ticket)).toMatchObject({ position: 1 });
  await fleet.endSession(holder);
  await fleet.join();
  expect(await fleet.poll(ticket)).toMatchObject({ status: 'ready', connect_url: null });
});

describe('a claim is idempotent', () => {
  async function createClaimedTicket() {
    const fleet = await createEmptyFleet();
    const ticket = await fleet.join();
    await fleet.putPod('pod-a', { seats: 1 });
    return { fleet, ticket, session: await fleet.poll(ticket) };
  }

  test('while the session lives', async () => {
    const { fleet, ticket, session } = await createClaimedTicket();
    await fleet.endSession(session);
    const again = await fleet.poll(ticket);
    expect(again.status).toBe('ready');
    expect(again.session_id).not.toBe(session.session_id);
  });
});

describe('an Idempotency-Key', () => {
  test('yields one session for as long as that lives', async () => {
    const fleet = await createFleet(testApp.admin, { pods: { 'pod-a': { seats: 5 } } });
    const [first, second] = await Promise.all([
      fleet.mint({}, IDEMPOTENCY_HEADERS),
      fleet.mint({}, IDEMPOTENCY_HEADERS),
    ]);
    await testApp.advanceClock(120_000);
    expect([second, await fleet.mint({}, IDEMPOTENCY_HEADERS)]).toEqual([first, first]);
    await fleet.endSession(first);
    expect((await fleet.mint({}, IDEMPOTENCY_HEADERS)).session_id).not.toBe(first.session_id);
  });

  test('yields one ticket, and belongs to the credential that sent it', async () => {
    const fleet = await createEmptyFleet();
    const [first, second] = await Promise.all([
      fleet.mint({}, IDEMPOTENCY_HEADERS),
      fleet.mint({}, IDEMPOTENCY_HEADERS),
    ]);
    expect(second).toEqual({ ...first, queue_ticket: expect.stringMatching(UUID), position: 1 });
    const other = createSeatClient(await fleet.issueKey('secret'));
    expect(await other.mint({}, IDEMPOTENCY_HEADERS)).toMatchObject({ position: 2 });
  });

  test('is 16 characters or more', async () => {
    const { api } = await createEmptyFleet();
    const reply = api.post(SESSIONS_PATH, {}, { 'idempotency-key': 'x'.repeat(15) });
    expect(await getErrorSummary(reply)).toBe('400 validation_error');
  });
});

describe('a ticket that is not queued', () => {
  test('rejoins at the back under the same id, if this workspace was given it', async () => {
    const fleet = await createEmptyFleet();
    const [expiredTicket] = [await fleet.join(), await fleet.join()];
    await fleet.cancel(expiredTicket);
    const back = { queue_ticket: expiredTicket, position: 2 };
    expect([await fleet.poll(expiredTicket), await fleet.poll(expiredTicket)]).toMatchObject([
      back,
      back,
    ]);
  });

  test.each([['8a6b2d10-51c4-4f7e-b0a9-71d3e9c4f882'], ['nonsense'], [''], [7], [{}]])(
    'gets a new id if it is %j',
    async (queue_ticket) => {
      const reply = await (await createEmptyFleet()).mint({ queue_ticket });
      expect(reply.queue_ticket).toMatch(UUID);
      expect(reply.queue_ticket).not.toBe(queue_ticket);
    },
  );

  test("gets a new id if it is another workspace's, whose seat stays reserved", async () => {
    const fleet = await createEmptyFleet();
    const ticket = await fleet.join();
    await fleet.putPod('pod-a', { seats: 1 });
    const reply = await (await fleet.addTenant()).poll(ticket);
    expect(reply).toMatchObject({ state: 'waiting', position: 1 });
    expect(reply.queue_ticket).not.toBe(ticket);
    expect(await getTicketStatuses(fleet, ticket)).toEqual(['claimable 1']);
  });
});

test("an account's key names its workspace, and reads and cancels never say that it did not", async () => {
  const [fleet, other] = [await createEmptyFleet(), await createTenant(testApp.admin)];
  const api = await fleet.issueAccountKey();
  expect(await getErrorSummary(api.post(SESSIONS_PATH))).toBe('400 workspace_required');
  expect(await getErrorSummary(api.post(SESSIONS_PATH, { workspace_id: other.workspace.id }))).toBe(
    '403 forbidden',
  );

  const ticket = await createSeatClient(api).join({ workspace_id: fleet.workspace.id });
  const path = `${SESSIONS_PATH}/queue/${ticket}`;
  const otherPath = `${path}?workspace_id=${other.workspace.id}`;
  expect(await expectSuccess(api.get(otherPath))).toEqual({ state: 'expired', retry_after: 3 });
  expect((await api.delete(otherPath)).status).toBe(204);
  const own = await expectSuccess(api.get(`${path}?workspace_id=${fleet.workspace.id}`));
  expect(own).toMatchObject({ state: 'waiting' });
});
