import { describe, expect, test } from '@jest/globals';
import { getGlobalDispatcher } from 'undici';
import { useTestApp } from '../../support/test-app.js';
import { expectSuccess, getErrorSummary } from '../../support/api.js';
import { createFleet, enqueueTickets, getTicketStatuses } from '../../support/fleet.js';

const testApp = useTestApp();
const { admin } = testApp;

test('an omitted field keeps its value, and null clears it', async () => {
  const fleet = await createFleet(admin, { pods: {} });
  const fields = { personas: ['mei'], connect_url: 'wss://a.test', ttl_s: 30, draining: true };
  const pod = {
    version: expect.any(String),
    host: 'a.test:8443',
    seats: 2,
    seated: 0,
    reserved: 0,
  };
  const reply = await admin.put(`${fleet.path}/pods/a.test:8443`, { seats: 1, ...fields });
  expect(reply.status).toBe(200);
  expect(await fleet.putPod(pod.host, { seats: 2 })).toEqual({ ...pod, ...fields });

  const cleared = { personas: null, connect_url: null, ttl_s: null, draining: null };
  expect(await fleet.putPod(pod.host, cleared)).toEqual({ ...pod, ...cleared, draining: false });
  await testApp.advanceClock(31_000);
  expect(await fleet.mint()).toMatchObject({ pod_host: pod.host });
});

test.each([{}, { seats: -1 }, { seats: null }, { seats: 1, personas: 'mei' }, { seat: 1 }])(
  'a new pod cannot be %j',
  async (body) => {
    const fleet = await createFleet(admin, { pods: {} });
    expect(await getErrorSummary(admin.put(`${fleet.path}/pods/a`, body))).toBe(
      '400 validation_error',
    );
    expect(await getErrorSummary(admin.get(`${fleet.path}/pods/a`))).toBe('404 not_found');
  },
);

test("a fleet's pods name at most 256 personas between them", async () => {
  const createPodWithPersonas = (from: number, to: number) => ({
    seats: 1,
    personas: Array.from({ length: to - from }, (_, at) => `p${from + at}`),
  });
  const fleet = await createFleet(admin, {
    pods: { a: createPodWithPersonas(0, 200), b: createPodWithPersonas(100, 256) },
  });
  const putC = () => admin.put(`${fleet.path}/pods/c`, createPodWithPersonas(256, 257));
  expect(await getErrorSummary(putC())).toBe('400 validation_error');
  await fleet.putPod('b', createPodWithPersonas(100, 255));
  expect((await putC()).status).toBe(200);
});

test('pods are listed by page, each with its seated and reserved', async () => {
  const fleet = await createFleet(admin, { pods: { c: { seats: 0 }, a: { seats: 1 } } });
  await fleet.mint();
  await fleet.join();
  await fleet.putPod('b', { seats: 2 });
  const page = await expectSuccess(admin.get(`${fleet.path}/pods?limit=2`));
  expect(page.data).toMatchObject([
    { host: 'a', seated: 1, reserved: 0 },
    { host: 'b', seated: 0, reserved: 1 },
  ]);
  const rest = await expectSuccess(admin.get(`${fleet.path}/pods?cursor=${page.next_cursor}`));
  expect(rest).toMatchObject({ data: [{ host: 'c' }], next_cursor: null });
});

test("a fleet's key manages its own pods, and nothing else", async () => {
  const [fleet, other] = [await createFleet(admin), await createFleet(admin)];
  const agent = await fleet.issueKey('fleet');
  expect((await agent.put(`${fleet.path}/pods/b`, { seats: 1 })).status).toBe(200);
  expect(await getErrorSummary(agent.put(`${other.path}/pods/b`, { seats: 1 }))).toBe(
    '403 forbidden',
  );
  expect(await getErrorSummary(agent.post(`${fleet.path}/drain`))).toBe('403 forbidden');
});

test('a pod that shrinks ends no session, and assigns no seat until one is free', async () => {
  const fleet = await createFleet(admin, { pods: { 'pod-a': { seats: 2 } } });
  const [one, two, ticket] = [await fleet.mint(), await fleet.mint(), await fleet.join()];
  expect(await fleet.putPod('pod-a', { seats: 1 })).toMatchObject({ seats: 1, seated: 2 });
  await fleet.endSession(one);
  expect(await getTicketStatuses(fleet, ticket)).toEqual(['waiting 1']);
  await fleet.endSession(two);
  expect(await getTicketStatuses(fleet, ticket)).toEqual(['claimable 1']);
});

test.each([
  ['shrinks', { seats: 1 }, true],
  ['drains', { draining: true }, true],
  ['serves others', { personas: ['kai'] }, true],
  ['is removed', undefined, false],
])('when a pod %s, reservations move with no lapse charged', async (_, change, keepsSessions) => {
  const fleet = await createFleet(admin, { settings: { max_lapses: 1 } });
  const [session, tickets] = [await fleet.mint(), await enqueueTickets(fleet, 2)];
  await fleet.putPod('pod-a', { seats: 3 });
  await fleet.putPod('pod-b', { seats: 1 });

  await (change ? fleet.putPod('pod-a', change) : fleet.removePod('pod-a'));
  expect(await getTicketStatuses(fleet, ...tickets)).toEqual(['claimable 1', 'waiting 2']);
  expect(await fleet.poll(tickets[0]!)).toMatchObject({ pod_host: 'pod-b' });
  expect(await fleet.isLive(session)).toBe(keepsSessions);
});

test('a pod with ttl_s is removed unless it is PUT again in time', async () => {
  const fleet = await createFleet(admin, { pods: { 'pod-a': { seats: 1, ttl_s: 10 } } });
  const session = await fleet.mint();
  await testApp.advanceClock(9000);
  await fleet.putPod('pod-a', {});
  await testApp.advanceClock(9999);
  expect(await fleet.getStats()).toMatchObject({ seats: 1, seated: 1 });
  await testApp.advanceClock(1);
  expect(await fleet.getStats()).toMatchObject({ seats: 0, seated: 0 });
  expect(await fleet.isLive(session)).toBe(false);
});

test('a host that a client would resolve as a dot segment is rejected', async () => {
  const fleet = await createFleet(admin, { pods: {} });
  for (const host of ['.', '..', '%2e%2e']) {
    const { body } = await getGlobalDispatcher().request({
      origin: testApp.server.url,
      method: 'PUT',
      path: `${fleet.path}/pods/${host}`,
      headers: { authorization: `Bearer ${admin.credential}` },
      body: '{"seats": 1}',
    });
    expect(await body.json()).toMatchObject({ error: { details: { field: 'host' } } });
  }
});

describe("a pod's list of sessions", () => {
  test('is their heartbeat, and a session omitted for session_idle_s ends', async () => {
    const fleet = await createFleet(admin, { pods: { 'pod-a': { seats: 3 } } });
    const [listed, late] = [(await fleet.mint()).session_id, (await fleet.mint()).session_id];
    const absent = await fleet.mint();
    await fleet.putPod('pod-a', { sessions: [listed] });
    await testApp.advanceClock(59_999);
    expect(await fleet.putPod('pod-a', { sessions: [listed, late] })).toMatchObject({ seated: 3 });

    await testApp.advanceClock(1);
    expect(await fleet.getStats()).toMatchObject({ seated: 2 });
    expect(await fleet.isLive(absent)).toBe(false);
    await testApp.advanceClock(60_000);
    expect(await fleet.getStats()).toMatchObject({ seated: 0 });
  });

  test('returns those that are live on that pod', async () => {
    const fleet = await createFleet(admin, { pods: { 'pod-a': { seats: 2 } } });
    const [live, ended] = [await fleet.mint(), await fleet.mint()];
    await fleet.endSession(ended);
    const sessions = [live.session_id, ended.session_id, 'unheard-of'];
    expect((await fleet.putPod('pod-a', { sessions })).sessions).toEqual([live.session_id]);
    expect((await fleet.putPod('pod-b', { seats: 1, sessions })).sessions).toEqual([]);
  });
});
