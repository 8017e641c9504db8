// `FLOOD_SIZE=100000` runs the flood at the default `max_waiting`, which takes half a minute.
import { describe, expect, test } from '@jest/globals';
import { formatRequest, runLoad } from '../../../bench/harness/load.js';
import { expectSuccess, getErrorSummary, type Json } from '../../support/api.js';
import {
  createFleet,
  enqueueTickets,
  type Fleet,
  getTicketStatuses,
  SESSIONS_PATH,
} from '../../support/fleet.js';
import { createTenant } from '../../support/tenants.js';
import { useTestApp } from '../../support/test-app.js';

const WORKSPACES_PATH = '/api/v1/admin/workspaces';
const FLOOD_SIZE = Number(process.env.FLOOD_SIZE ?? 3000);
const LONG_TIMEOUTS = { idle_s: 3600, claim_window_s: 3600 };
const testApp = useTestApp({ clock: Date.now() });

type Tenant = Awaited<ReturnType<Fleet['addTenant']>>;

const patchWorkspace = (tenant: Tenant, changes: object) =>
  testApp.admin.patch(`${WORKSPACES_PATH}/${tenant.workspace.id}`, changes);
const getShare = (tenant: Pick<Tenant, 'secret'>) =>
  expectSuccess(tenant.secret.get('/api/v1/workspace'));
const getJoinError = (tenant: Tenant) => getErrorSummary(tenant.secret.post(SESSIONS_PATH));

describe('the limits', () => {
  test('have defaults, which null restores', async () => {
    const defaults = { max_seats: null, guaranteed_seats: 0, weight: 1, max_waiting: null };
    expect(await getShare(await createTenant(testApp.admin))).toMatchObject({
      ...defaults,
      seated: 0,
    });
    const limits = { max_seats: 5, guaranteed_seats: 2, weight: 7, max_waiting: 9 };
    const fleet = await createFleet(testApp.admin, { workspace: limits });
    expect(await getShare(fleet)).toMatchObject(limits);
    const cleared = { max_seats: null, guaranteed_seats: null, weight: null, max_waiting: null };
    expect((await patchWorkspace(fleet, cleared)).body).toMatchObject(defaults);
  });

  test.each([
    [{ weight: 0 }, /weight/],
    [{ weight: 1001 }, /weight/],
    [{ max_seats: -1 }, /max_seats/],
    [
      { guaranteed_seats: 4 },
      /guaranteed_seats must be at most max_seats, but they would be 4 and 3/,
    ],
  ])('reject %j', async (changes, message) => {
    const fleet = await createFleet(testApp.admin, { workspace: { max_seats: 3 } });
    const { status, body } = await patchWorkspace(fleet, changes);
    expect([status, body.error.message]).toEqual([400, expect.stringMatching(message)]);
  });

  test('follow a workspace to another fleet, and back', async () => {
    const tenant = await createFleet(testApp.admin, { workspace: { max_seats: 0 } });
    const otherFleet = await createFleet(testApp.admin);
    for (const fleet_id of [otherFleet.id, tenant.id]) {
      await patchWorkspace(tenant, { fleet_id });
      expect(await tenant.mint()).toMatchObject({ state: 'waiting' });
    }
  });
});

test('at max_seats tickets wait; a change applies to them at once, and ends no session', async () => {
  const fleet = await createFleet(testApp.admin, {
    pods: { 'pod-a': { seats: 5 } },
    workspace: { max_seats: 1 },
  });
  const session = await fleet.mint();
  const tickets = await enqueueTickets(fleet, 3);
  expect(await fleet.getStats()).toMatchObject({ free: 4, waiting: 3, demand: 1 });

  await patchWorkspace(fleet, { max_seats: 3 });
  expect(await fleet.getStats()).toMatchObject({ free: 2, reserved: 2, demand: 3 });
  await patchWorkspace(fleet, { max_seats: 0 });
  expect(await fleet.isLive(session)).toBe(true);
  expect(await getTicketStatuses(fleet, ...tickets)).toEqual([
    'claimable 1',
    'claimable 2',
    'waiting 3',
  ]);
  await fleet.patch({ paused: true });
  expect(await fleet.getStats()).toMatchObject({ free: 0 });
});

test('quota that is freed on one pod unblocks the first ticket, on another pod', async () => {
  const pods = {
    'pod-a': { seats: 1, personas: ['ada'] },
    'pod-b': { seats: 1, personas: ['bob'] },
  };
  const fleet = await createFleet(testApp.admin, { pods, workspace: { max_seats: 1 } });
  const session = await fleet.mint({ persona: 'ada' });
  const tickets = [await fleet.join({ persona: 'bob' }), await fleet.join({ persona: 'ada' })];
  await fleet.endSession(session);
  expect(await getTicketStatuses(fleet, ...tickets)).toEqual(['claimable 1', 'waiting 1']);
});

test('unused guaranteed seats are lent, and come back ahead of any priority', async () => {
  const borrower = await createFleet(testApp.admin, {
    pods: { 'pod-a': { seats: 2 } },
    workspace: { priority: 9 },
  });
  const owner = await borrower.addTenant({ guaranteed_seats: 1 });
  const sessions = [await borrower.mint(), await borrower.mint()];
  const borrowerTicket = await borrower.join();
  const ownerTickets = await enqueueTickets(owner, 2);
  await borrower.endSession(sessions[0]);
  expect(await getTicketStatuses(owner, ...ownerTickets)).toEqual(['claimable 1', 'waiting 2']);
  await borrower.endSession(sessions[1]);
  expect(await getTicketStatuses(borrower, borrowerTicket)).toEqual(['claimable 1']);
});

test('seat time divides within 5% of the weights, although one has sessions five times longer', async () => {
  const fleet = await createFleet(testApp.admin, {
    settings: LONG_TIMEOUTS,
    pods: {},
    workspace: { weight: 2 },
  });
  const createLoad = async (tenant: Tenant, sessionS: number) => ({
    tenant,
    sessionS,
    tickets: await enqueueTickets(tenant, 200),
    sessions: [] as { reply: Json; endS: number }[],
    seatSeconds: 0,
  });
  const loads = [await createLoad(fleet, 1), await createLoad(await fleet.addTenant(), 5)];
  await fleet.putPod('pod-a', { seats: 9 });

  for (let nowS = 0; nowS < 20; nowS++) {
    for (const { tenant, sessions } of loads) {
      while (sessions[0]?.endS <= nowS) await tenant.endSession(sessions.shift()!.reply);
    }
    for (const load of loads) {
      for (let { reserved } = await getShare(load.tenant); reserved > 0; reserved--) {
        load.sessions.push({
          reply: await load.tenant.poll(load.tickets.shift()!),
          endS: nowS + load.sessionS,
        });
      }
      load.seatSeconds += (await getShare(load.tenant)).seated;
    }
    await testApp.advanceClock(1000);
  }
  expect(loads[0].seatSeconds + loads[1].seatSeconds).toBe(9 * 20);
  expect(Math.abs(loads[0].seatSeconds / loads[1].seatSeconds / 2 - 1)).toBeLessThan(0.05);
});

test("a flood that reaches max_waiting delays a neighbour's first ticket by at most two freed seats", async () => {
  const fleet = await createFleet(testApp.admin, {
    settings: { ...LONG_TIMEOUTS, max_waiting: FLOOD_SIZE },
  });
  const neighbour = await fleet.addTenant();
  const session = await fleet.mint();
  const firstTicket = await fleet.join();
  const request = formatRequest('POST', SESSIONS_PATH, fleet.secret.credential, {});
  await runLoad(
    { url: testApp.server.url, buildRequest: () => request, isCorrect: () => true },
    { count: FLOOD_SIZE - 1 },
  );
  expect(await getShare(fleet)).toMatchObject({ waiting: FLOOD_SIZE });
  expect(await getJoinError(fleet)).toBe('429 queue_full');

  const { queue_ticket: ticket, position } = await neighbour.mint();
  expect(position).toBe(1);
  await fleet.endSession(session);
  await fleet.endSession(await fleet.poll(firstTicket));
  expect(await neighbour.poll(ticket)).toMatchObject({ status: 'ready' });
}, 180_000);

describe('max_waiting', () => {
  test('of a workspace refuses only its own new waiters', async () => {
    const fleet = await createFleet(testApp.admin, { pods: {}, workspace: { max_waiting: 2 } });
    await enqueueTickets(fleet, 2);
    expect((await fleet.secret.post(SESSIONS_PATH)).body.error).toMatchObject({
      code: 'queue_full',
      message: "The workspace's waiting count 2 has reached its max_waiting (2).",
    });
    expect(await (await fleet.addTenant()).mint()).toMatchObject({ position: 1 });
  });

  test('of the fleet refuses a workspace that has its equal part, and all at twice the setting', async () => {
    const fleet = await createFleet(testApp.admin, { pods: {}, settings: { max_waiting: 6 } });
    const admittedCounts = [];
    for (let index = 0; index < 5; index++) {
      const tenant = await fleet.addTenant();
      for (let attempt = 0; attempt < 6; attempt++) await tenant.secret.post(SESSIONS_PATH);
      expect(await getJoinError(tenant)).toBe('429 queue_full');
      admittedCounts.push((await getShare(tenant)).waiting);
    }
    expect(admittedCounts).toEqual([6, 3, 2, 1, 0]);
  });
});

test("the operator lists each workspace's share, and a workspace reads its own", async () => {
  const fleet = await createFleet(testApp.admin, {
    settings: LONG_TIMEOUTS,
    workspace: { max_priority: 9 },
  });
  const neighbour = await fleet.addTenant({ weight: 3, max_seats: 1 });
  await fleet.mint();
  await fleet.join();
  await testApp.advanceClock(2000);
  await fleet.join({ priority: 9 });
  await neighbour.join({ persona: 'ada' });
  await fleet.putPod('pod-ada', { seats: 1, personas: ['ada'] });

  const { data } = await expectSuccess(testApp.admin.get(`${fleet.path}/workspaces?order=asc`));
  expect(data).toMatchObject([
    {
      workspace_id: fleet.workspace.id,
      seated: 1,
      reserved: 0,
      waiting: 2,
      oldest_wait_s: 2,
      weight: 1,
    },
    {
      workspace_id: neighbour.workspace.id,
      seated: 0,
      reserved: 1,
      waiting: 0,
      oldest_wait_s: 0,
      weight: 3,
    },
  ]);
  expect([await getShare(fleet), await getShare(neighbour)]).toEqual(data);
});
