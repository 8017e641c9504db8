import { describe, expect, test } from '@jest/globals';
import { useTestApp } from '../../support/test-app.js';
import { copyToSql, disableUsageScheduler } from '../../support/usage.js';
import { expectSuccess, getErrorSummary } from '../../support/api.js';
import {
  createFleet,
  enqueueTickets,
  runConcurrently,
  SESSIONS_PATH,
  getTicketStatuses,
} from '../../support/fleet.js';

const testApp = useTestApp({ prepare: disableUsageScheduler, env: { QUEUE_NOTIFY_IDLE_S: '240' } });
const { admin } = testApp;
const FLEETS = '/api/v1/admin/fleets';

describe('settings', () => {
  test('have their defaults, some from the environment', async () => {
    const created = await admin.post(FLEETS, { name: 'Avatars', idle_s: null });
    expect(created.status).toBe(201);
    expect(created.body).toEqual({
      id: expect.any(String),
      name: 'Avatars',
      version: expect.any(String),
      idle_s: 12,
      notify_idle_s: 240,
      claim_window_s: 45,
      max_lapses: 2,
      retry_after_s: 3,
      max_retry_after_s: 60,
      position_throttle_s: 30,
      max_session_s: 1800,
      session_idle_s: 60,
      require_heartbeat: false,
      typical_session_s: 180,
      max_waiting: 100_000,
      paused: false,
      admissions_per_minute: null,
      opens_at: null,
      stats: {
        free: 0,
        demand: 0,
        seats: 0,
        seated: 0,
        reserved: 0,
        waiting: 0,
        oldest_wait_s: 0,
        by_persona: {},
      },
      created_at: expect.any(String),
    });
    expect((await expectSuccess(admin.get(FLEETS))).data).toContainEqual(created.body);
  });

  test.each([
    ['idle_s', 0],
    ['idle_s', 3],
    ['retry_after_s', 12],
    ['max_retry_after_s', 0],
    ['claim_window_s', 1.5],
    ['max_lapses', '2'],
    ['max_waiting', 1_000_001],
    ['paused', 'yes'],
    ['admissions_per_minute', 0],
    ['opens_at', '2030-01-31T09:00:00'],
    ['opens_at', 1893488445],
    ['idle_seconds', 5],
  ])('%s cannot be %j', async (field, value) => {
    const { path } = await createFleet(admin);
    const body = { name: 'Avatars', [field]: value };
    for (const reply of [await admin.post(FLEETS, body), await admin.patch(path, body)]) {
      expect(await getErrorSummary(reply)).toBe('400 validation_error');
      expect(reply.body.error.message).toContain(field);
    }
  });

  test('change while the queue runs, and null restores a default', async () => {
    const fleet = await createFleet(admin, { settings: { max_lapses: 7 } });
    const [holder, ticket] = [await fleet.mint(), await fleet.join()];
    const changes = { retry_after_s: 5, claim_window_s: 9, max_session_s: 70 };
    expect(await fleet.patch(changes)).toMatchObject({ ...changes, max_lapses: 7 });
    expect(await fleet.patch({ max_lapses: null })).toMatchObject({ ...changes, max_lapses: 2 });
    expect((await fleet.api.post(SESSIONS_PATH)).headers['retry-after']).toBe('5');

    await fleet.endSession(holder);
    const nowS = Math.ceil(testApp.nowMs / 1000);
    expect(await fleet.getStatus(ticket)).toMatchObject({
      retry_after: 5,
      claim_deadline: nowS + 9,
    });
    expect(await fleet.poll(ticket)).toMatchObject({ expires_at: nowS + 70 });
  });

  test('typical_session_s is where the estimate starts', async () => {
    const [short, long] = await runConcurrently(2, async (at) => {
      const fleet = await createFleet(admin, { settings: { typical_session_s: at ? 600 : 60 } });
      await fleet.mint();
      return (await fleet.mint()).eta_seconds;
    });
    expect(long).toBeGreaterThan(short * 3);
  });
});

test('stats count the reserved apart from the waiting', async () => {
  const fleet = await createFleet(admin, { workspace: { max_priority: 5 } });
  await fleet.mint();
  await fleet.join({ persona: 'mei', priority: 5 });
  await testApp.advanceClock(2000);
  await fleet.join({ persona: 'mei' });
  await testApp.advanceClock(7000);
  await Promise.all([fleet.join({ persona: 'kai', priority: 4 }), fleet.join()]);
  await fleet.putPod('pod-b', { seats: 1 });
  expect(await fleet.getStats()).toEqual({
    free: 0,
    demand: 5,
    seats: 2,
    seated: 1,
    reserved: 1,
    waiting: 3,
    oldest_wait_s: 7,
    by_persona: { mei: 1, kai: 1 },
  });
});

test('while paused everyone waits, but a reservation already made can be claimed', async () => {
  const fleet = await createFleet(admin, { pods: {} });
  const [reserved, waiter] = [await fleet.join(), await fleet.join()];
  await fleet.putPod('pod-a', { seats: 1 });
  await fleet.patch({ paused: true });
  await fleet.putPod('pod-a', { seats: 3 });
  const newTicket = await fleet.join();
  expect(await fleet.getStatus(waiter)).toMatchObject({ state: 'waiting', eta_seconds: null });
  expect(await fleet.poll(reserved)).toMatchObject({ status: 'ready' });

  await fleet.patch({ paused: false });
  expect(await getTicketStatuses(fleet, waiter, newTicket)).toEqual(['claimable 1', 'claimable 2']);
});

describe('a drain', () => {
  test('drops every ticket, ends no session, and allows rejoins', async () => {
    const fleet = await createFleet(admin);
    const [holder, tickets] = [await fleet.mint(), await enqueueTickets(fleet, 3)];
    await fleet.putPod('pod-a', { seats: 2 });
    const reply = await admin.post(`${fleet.path}/drain`);
    expect([reply.status, reply.body]).toEqual([200, { dropped: 3 }]);
    expect(await fleet.getStats()).toMatchObject({ seated: 1, reserved: 0, waiting: 0 });
    expect(await fleet.isLive(holder)).toBe(true);
    expect(await fleet.poll(tickets[2]!)).toMatchObject({ status: 'ready' });
    expect(await fleet.drain()).toEqual({ dropped: 0 });
  });

  test("of one workspace passes its seats to the others' tickets", async () => {
    const fleet = await createFleet(admin, { pods: {} });
    const other = await fleet.addTenant();
    await enqueueTickets(fleet, 2);
    const ticket = await other.join();
    await fleet.putPod('pod-a', { seats: 1 });
    expect(await fleet.drain({ workspace_id: fleet.workspace.id })).toEqual({ dropped: 2 });
    expect(await getTicketStatuses(other, ticket)).toEqual(['claimable 1']);
  });
});

test('a fleet is deleted only once unused, and leaves nothing in Redis', async () => {
  const pods = { any: { seats: 150, ttl_s: 900 }, m: { seats: 1, personas: ['mei'] } };
  const fleet = await createFleet(admin, { pods });
  const [session] = await runConcurrently(151, () => fleet.mint({ persona: 'mei' }));
  await enqueueTickets(fleet, 5, { persona: 'mei' });
  await fleet.endSession(session);
  expect(await getErrorSummary(admin.delete(fleet.path))).toBe('409 in_use');

  await expectSuccess(admin.delete(`/api/v1/admin/workspaces/${fleet.workspace.id}`));
  expect((await admin.delete(fleet.path)).status).toBe(204);
  expect(await getErrorSummary(admin.get(fleet.path))).toBe('404 not_found');
  // Idle-check buckets are deleted when they become due, and usage buckets once SQL has them.
  await testApp.advanceClock(80_000);
  await copyToSql(testApp);
  expect(await testApp.sendToRedisMasters((client) => client.keys(`*${fleet.id}*`))).toEqual([]);
  const sharedRecords = await testApp.sendToRedisMasters(async (client) => {
    const hashes = (await client.keys('anteroom:*')).filter((key) =>
      /}:(fleets|sessions)$/.test(key),
    );
    return Promise.all(hashes.map((key) => client.hgetall(key)));
  });
  expect(JSON.stringify(sharedRecords)).not.toContain(fleet.id);
});

test('after Redis restarts empty, fleets and static pods work again', async () => {
  const pods = {
    lasting: { seats: 1, personas: ['mei'], connect_url: 'wss://lasting.test' },
    leased: { seats: 1, personas: ['kai'], ttl_s: 60 },
    removed: { seats: 1 },
  };
  const fleet = await createFleet(admin, { pods, settings: { retry_after_s: 7 } });
  await fleet.removePod('removed');
  const [lost, ticket] = [await fleet.mint({ persona: 'mei' }), await fleet.join()];
  await testApp.sendToRedisMasters((client) => client.flushall());

  expect(await fleet.mint({ persona: 'mei' })).toMatchObject({ connect_url: 'wss://lasting.test' });
  expect(await fleet.isLive(lost)).toBe(false);
  expect(await fleet.poll(ticket)).toMatchObject({ queue_ticket: ticket, retry_after: 7 });
  expect((await expectSuccess(admin.get(`${fleet.path}/pods`))).data).toMatchObject([
    { host: 'lasting' },
  ]);
  await testApp.advanceClock(12_100);
  expect(await fleet.getStats()).toMatchObject({ seats: 1, seated: 1, waiting: 0 });
});
