import { expect, test } from '@jest/globals';
import { type Api, expectSuccess, getErrorSummary } from '../../support/api.js';
import { createFleet, enqueueTickets, getTicketStatuses } from '../../support/fleet.js';
import { listAllPages } from '../../support/pages.js';
import { useTestApp } from '../../support/test-app.js';

const testApp = useTestApp();
const { admin } = testApp;
const [QUEUE, SESSIONS] = ['/api/v1/sessions/queue', '/api/v1/sessions'];

const listIds = async (api: Api, path: string) =>
  (await listAllPages(api, path)).map((item) => item.ticket ?? item.session_id);

test('tickets are listed in line order across personas, priorities, reservations and pages', async () => {
  const fleet = await createFleet(admin, { workspace: { max_priority: 9 } });
  const holder = await fleet.mint();
  const reserved = await fleet.join();
  await fleet.endSession(holder);
  const body = '{"persona":"mei","subject":"ann","metadata":{"n":12345678901234567890}}';
  const named = (await expectSuccess(fleet.secret.post(SESSIONS, body))).queue_ticket;
  const [plain, urgent] = [await fleet.join(), await fleet.join({ priority: 5 })];

  expect(await listIds(fleet.secret, `${QUEUE}?limit=1`)).toEqual([urgent, reserved, named, plain]);
  const reply = await fleet.secret.get(`${QUEUE}?subject=ann`);
  expect(reply.text).toContain('"metadata":{"n":12345678901234567890}');
  expect(reply.body.data).toMatchObject([
    {
      ticket: named,
      state: 'waiting',
      position: 3,
      eta_seconds: expect.any(Number),
      priority: 0,
      persona: 'mei',
      subject: 'ann',
      joined_at: new Date(testApp.nowMs).toISOString(),
    },
  ]);
  expect((await fleet.secret.get(`${QUEUE}?ticket=${reserved}`)).body.data).toMatchObject([
    { state: 'claimable' },
  ]);
});

test('a subject with more tickets than one batch is listed completely and in order', async () => {
  const fleet = await createFleet(admin, { pods: {} });
  const tickets = await enqueueTickets(fleet, 520, { subject: 'batch' });
  expect(await listIds(fleet.secret, `${QUEUE}?subject=batch&limit=200`)).toEqual(tickets);
  await fleet.drain();
});

test('a list conceals the draw until the opening, and then follows it', async () => {
  const settings = { opens_at: new Date(testApp.nowMs + 5000).toISOString() };
  const fleet = await createFleet(admin, { pods: {}, settings });
  const tickets = [];
  while (tickets.length < 12) tickets.push(await fleet.join({ subject: 'ann' }));
  for (const query of ['?limit=5', '?limit=5&subject=ann']) {
    expect(await listIds(fleet.secret, QUEUE + query)).toEqual(tickets);
  }
  await testApp.advanceClock(6000);
  const listed = await listAllPages(fleet.secret, `${QUEUE}?limit=5`);
  expect(listed.map(({ position }) => position)).toEqual(tickets.map((_, index) => index + 1));
});

test('neither a lookup nor a priority change restarts the idle timeout', async () => {
  const fleet = await createFleet(admin, { pods: {}, workspace: { max_priority: 1 } });
  const ticket = await fleet.join({ subject: 'ann' });
  await testApp.advanceClock(11_000);
  expect(await listIds(fleet.secret, `${QUEUE}?subject=ann`)).toEqual([ticket]);
  await expectSuccess(admin.get(`${fleet.path}/tickets/${ticket}`));
  await expectSuccess(fleet.secret.patch(`${QUEUE}/${ticket}`, { priority: 1 }));
  await testApp.advanceClock(1100);
  expect(await getTicketStatuses(fleet, ticket)).toEqual(['expired']);
});

test('a priority change keeps the arrival, and is limited by max_priority', async () => {
  const fleet = await createFleet(admin, { pods: {}, workspace: { max_priority: 2 } });
  const tickets = [await fleet.join(), await fleet.join(), await fleet.join({ priority: 2 })];

  expect((await fleet.secret.patch(`${QUEUE}/${tickets[1]}`, { priority: 2 })).body).toMatchObject({
    priority: 2,
    position: 1,
  });
  expect(await getTicketStatuses(fleet, ...tickets)).toEqual([
    'waiting 3',
    'waiting 1',
    'waiting 2',
  ]);
  await expectSuccess(admin.patch(`/api/v1/admin/sessions/queue/${tickets[1]}`, { priority: 0 }));
  expect(await getTicketStatuses(fleet, ...tickets)).toEqual([
    'waiting 2',
    'waiting 3',
    'waiting 1',
  ]);
  expect(await getErrorSummary(fleet.secret.patch(`${QUEUE}/${tickets[0]}`, { priority: 3 }))).toBe(
    '403 priority_not_allowed',
  );
});

test("a workspace sees only its own tickets and sessions, and the operator everyone's", async () => {
  const fleet = await createFleet(admin, { pods: { 'pod-a': { seats: 2 } } });
  const other = await fleet.addTenant();
  const user = { subject: 'shared-name' };
  const ownSession = (await fleet.mint(user)).session_id;
  await testApp.advanceClock(1);
  const otherSession = (await other.mint(user)).session_id;
  const [otherTicket, ownTicket] = [await other.join(user), await fleet.join(user)];

  for (const query of ['?limit=1', '?limit=1&subject=shared-name']) {
    expect(await listIds(fleet.secret, QUEUE + query)).toEqual([ownTicket]);
    expect(await listIds(other.secret, SESSIONS + query)).toEqual([otherSession]);
    expect(await listIds(admin, `${fleet.path}/tickets${query}`)).toEqual([otherTicket, ownTicket]);
    expect(await listIds(admin, `${fleet.path}/sessions${query}`)).toEqual([
      ownSession,
      otherSession,
    ]);
    const filter = `${query}&workspace_id=${fleet.workspace.id}`;
    expect(await listIds(admin, `/api/v1/admin/sessions/queue${filter}`)).toEqual([ownTicket]);
    expect(await listIds(admin, `/api/v1/admin/sessions${filter}`)).toEqual([ownSession]);
    expect(await listIds(admin, `/api/v1/admin/sessions${query}`)).toEqual(
      expect.arrayContaining([ownSession, otherSession]),
    );
    expect(await listIds(admin, `/api/v1/admin/sessions/queue${query}`)).toEqual(
      expect.arrayContaining([ownTicket, otherTicket]),
    );
  }
  expect(await listIds(fleet.secret, `${QUEUE}?ticket=${otherTicket}`)).toEqual([]);
  expect(
    await getErrorSummary(fleet.secret.patch(`${QUEUE}/${otherTicket}`, { priority: 0 })),
  ).toBe('404 not_found');
});

test('a session stays listed after its workspace moves to another fleet', async () => {
  const [fleet, target] = [await createFleet(admin), await createFleet(admin)];
  const { session_id } = await fleet.mint({ subject: 'ann' });
  await expectSuccess(
    admin.patch(`/api/v1/admin/workspaces/${fleet.workspace.id}`, { fleet_id: target.id }),
  );
  expect(await listIds(fleet.secret, `${SESSIONS}?subject=ann`)).toEqual([session_id]);
});

test("the operator's removals pass the seat on, and apply only within the named fleet", async () => {
  const [fleet, otherFleet] = [await createFleet(admin), await createFleet(admin)];
  const session = await fleet.mint();
  const [first, second] = [await fleet.join(), await fleet.join()];
  for (const path of [`sessions/${session.session_id}`, `tickets/${first}`]) {
    expect((await admin.delete(`${otherFleet.path}/${path}`)).status).toBe(404);
    expect((await admin.delete(`${fleet.path}/${path}`)).status).toBe(204);
    expect((await admin.get(`${fleet.path}/${path}`)).status).toBe(404);
  }
  expect(await getTicketStatuses(fleet, first, second)).toEqual(['expired', 'claimable 1']);
});

test("a tenant's removal applies only to its own live ticket", async () => {
  const fleet = await createFleet(admin);
  await fleet.mint();
  const path = `${SESSIONS}/tickets/${await fleet.join()}`;
  const statuses = [];
  for (const { secret } of [await fleet.addTenant(), fleet, fleet])
    statuses.push((await secret.delete(path)).status);
  expect(statuses).toEqual([404, 204, 404]);
  expect(await fleet.getStats()).toMatchObject({ waiting: 0 });
});

test('the longest subject of a browser session can be looked up and erased', async () => {
  const fleet = await createFleet(admin);
  const subject = 's'.repeat(256);
  const { token } = await expectSuccess(fleet.secret.post('/api/v1/browser-sessions', { subject }));
  const { session_id } = await expectSuccess(admin.as(token).post(SESSIONS));
  expect(await listIds(fleet.secret, `${SESSIONS}?subject=${subject}`)).toEqual([session_id]);
  await expectSuccess(fleet.secret.delete(`/api/v1/history?subject=${subject}`));
});
