import { afterAll, expect, test } from '@jest/globals';
import { useTestApp } from '../support/test-app.js';
import { expectSuccess } from '../support/api.js';
import { createFleet, enqueueTickets, runConcurrently } from '../support/fleet.js';
import { neverRespond, type MockEndpoint, startReceiver } from '../support/receiver.js';
import { waitUntil } from '../support/wait-until.js';
import { createEndpoint, computeReferenceSignature } from '../support/webhooks.js';

const testApp = useTestApp({ env: { WEBHOOK_RETRY_SCHEDULE_S: '3600' } });
const receiver = await startReceiver();
afterAll(() => receiver.close());

const getEventTypes = (hook: MockEndpoint) => hook.received.map(({ body }) => body.event).sort();

test('an endpoint gets what it subscribed to, including tickets without notify, from its workspace alone', async () => {
  const fleet = await createFleet(testApp.admin);
  const neighbour = await createEndpoint(
    (await fleet.addTenant()).secret,
    receiver.createEndpoint(),
  );
  const session = await fleet.mint();
  const [first] = [await fleet.join(), await fleet.join()];
  const subscribe = (...events: string[]) =>
    createEndpoint(fleet.secret, receiver.createEndpoint(), { events });
  const all = await subscribe('*');
  const queue = await subscribe('queue.*');
  const sessions = await subscribe('session.*');
  const named = await subscribe('queue.dropped', 'session.ended');

  await fleet.endSession(session);
  await fleet.poll(first);
  await testApp.advanceClock(0);
  await fleet.drain();
  const queueEvents = ['queue.claimable', 'queue.dropped', 'queue.position'];
  const sessionEvents = ['session.ended', 'session.started'];
  for (const [endpoint, events] of [
    [all, [...queueEvents, ...sessionEvents]],
    [queue, queueEvents],
    [sessions, sessionEvents],
    [named, ['queue.dropped', 'session.ended']],
  ] as const) {
    await endpoint.waitForDeliveries('succeeded', events.length);
    expect(getEventTypes(endpoint.hook)).toEqual(events);
    for (const { text, headers } of endpoint.hook.received) {
      expect(headers['x-signature-256']).toBe(computeReferenceSignature(endpoint.secret, text));
    }
  }
  expect(neighbour.hook.received).toEqual([]);
});

test('session events name the session, its pod, its persona and why it ended', async () => {
  const fleet = await createFleet(testApp.admin, { settings: { max_session_s: 100 } });
  const { hook } = await createEndpoint(fleet.secret, receiver.createEndpoint());
  const endings = {
    released: fleet.endSession,
    max_duration: () => testApp.advanceClock(101_000),
    async idle({ session_id }: { session_id: string }) {
      await expectSuccess(fleet.secret.post(`/api/v1/sessions/${session_id}/heartbeat`));
      await testApp.advanceClock(61_000);
    },
    pod_lost: () => fleet.removePod('pod-a'),
  };
  for (const [reason, end] of Object.entries(endings)) {
    const persona = reason === 'released' ? 'mei' : null;
    const session = await fleet.mint({ persona });
    await end(session);
    await hook.waitFor(2);
    const data = { session_id: session.session_id, pod_host: 'pod-a', persona };
    expect(hook.received.splice(0).map(({ body }) => [body.event, body.data])).toEqual([
      ['session.started', { ...data, ticket: null, wait_s: 0 }],
      ['session.ended', { ...data, reason, duration_s: expect.any(Number) }],
    ]);
  }
});

test('a change applies to the very next event', async () => {
  const fleet = await createFleet(testApp.admin, { pods: { 'pod-a': { seats: 9 } } });
  const endpoint = await createEndpoint(fleet.secret, receiver.createEndpoint());
  const witness = await createEndpoint(fleet.secret, receiver.createEndpoint(), {
    events: ['session.*'],
  });
  const moved = receiver.createEndpoint();
  const changes = [
    {},
    { enabled: false },
    { enabled: true, url: moved.url },
    { events: ['queue.*'] },
  ];
  const ids: string[] = [];
  for (const change of changes) {
    await endpoint.patch(change);
    ids.push((await fleet.mint()).session_id);
    await witness.waitForDeliveries('succeeded', ids.length);
  }
  expect(endpoint.hook.filterByEvent().map(({ body }) => body.data.session_id)).toEqual([ids[0]]);
  expect(moved.filterByEvent().map(({ body }) => body.data.session_id)).toEqual([ids[2]]);
});

test("events of one resource are delivered in order, without blocking another resource's", async () => {
  const fleet = await createFleet(testApp.admin);
  const { hook } = await createEndpoint(fleet.secret, receiver.createEndpoint(neverRespond, 200));
  await fleet.endSession(await fleet.mint());
  const [hanging] = await hook.waitFor(1);
  await fleet.mint();
  await hook.waitFor(2, 'session.started');
  expect(hook.filterByEvent('session.ended')).toEqual([]);

  hanging.response.writeHead(500).end();
  await hook.waitFor(1, 'session.ended');
});

test('a receiver that hangs holds a few sockets, and delays no other destination', async () => {
  const fleet = await createFleet(testApp.admin);
  const other = await fleet.addTenant();
  const unresponsive = await createEndpoint(fleet.secret, receiver.createEndpoint(neverRespond), {
    events: ['queue.dropped'],
  });
  const live = await createEndpoint(fleet.secret, receiver.createEndpoint(), {
    events: ['queue.dropped'],
  });
  const session = await other.mint();
  await Promise.all(Array.from({ length: 60 }, () => fleet.join()));
  const hook = receiver.createEndpoint();
  await other.join({ notify: { url: hook.url } });

  await fleet.drain({ workspace_id: fleet.workspace.id });
  await other.endSession(session);
  await hook.waitFor(1, 'queue.claimable');
  await live.hook.waitFor(60);
  await unresponsive.waitForDeliveries('pending', 60);
  await unresponsive.hook.waitFor(8);
  expect(
    unresponsive.hook.filterByEvent().filter(({ response }) => !response.destroyed).length,
  ).toBeLessThan(9);

  unresponsive.hook.respondWith(200);
  for (const { response } of unresponsive.hook.filterByEvent()) response.end();
  await unresponsive.waitForDeliveries('succeeded', 60);
});

test('the log is newest first, in pages', async () => {
  const fleet = await createFleet(testApp.admin, { pods: { 'pod-a': { seats: 5 } } });
  const endpoint = await createEndpoint(fleet.secret, receiver.createEndpoint());
  const minted: string[] = [];
  while (minted.length < 5) minted.unshift((await fleet.mint()).session_id);
  await endpoint.waitForDeliveries('succeeded', 5);

  const pages: string[][] = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await expectSuccess(
      fleet.secret.get(`${endpoint.path}/deliveries?limit=2&cursor=${cursor}`),
    );
    pages.push(page.data.map(({ payload }) => payload.data.session_id));
    cursor = page.next_cursor;
  }
  expect(pages).toEqual([minted.slice(0, 2), minted.slice(2, 4), minted.slice(4)]);
  expect(await endpoint.listDeliveries('failed')).toEqual([]);
});

test('an endpoint is disabled once it has only failed for five days', async () => {
  const fleet = await createFleet(testApp.admin);
  const endpoint = await createEndpoint(fleet.secret, receiver.createEndpoint(500, 200, 500));
  async function failAfterDays(days: number) {
    await testApp.simulateOutage(days * 86_400_000);
    await endpoint.ping();
    await waitUntil(async () => (await endpoint.read()).failing_since);
    return endpoint.read();
  }
  await failAfterDays(0);
  await endpoint.ping();
  await waitUntil(async () => (await endpoint.read()).failing_since === null);

  await failAfterDays(6);
  expect(await failAfterDays(4.9)).toMatchObject({ enabled: true });
  await failAfterDays(0.1);
  await waitUntil(async () => (await endpoint.read()).disabled_reason === 'failing');
  expect(await endpoint.patch({ enabled: true })).toMatchObject({
    enabled: true,
    failing_since: null,
  });
});

test('in a mass drop, each ticket is emitted as an event once, and to its own workspace and target', async () => {
  const fleet = await createFleet(testApp.admin, { pods: {} });
  const events = ['queue.dropped'];
  const workspaces = await runConcurrently(2, async (index) => {
    const tenant = index === 0 ? fleet : await fleet.addTenant();
    const { hook } = await createEndpoint(tenant.secret, receiver.createEndpoint(), { events });
    const own = receiver.createEndpoint();
    const armed = await enqueueTickets(tenant, 5, { notify: { url: own.url } });
    return {
      hook,
      own,
      armed,
      all: [...armed, ...(await enqueueTickets(tenant, index === 0 ? 420 : 20))],
    };
  });
  await fleet.drain();

  const waitForDroppedTickets = async (hook: MockEndpoint, count: number) =>
    (await hook.waitFor(count, 'queue.dropped')).map(({ body }) => body.data.ticket).sort();
  for (const { hook, own, armed, all } of workspaces) {
    expect(await waitForDroppedTickets(hook, all.length)).toEqual(all.sort());
    expect(await waitForDroppedTickets(own, armed.length)).toEqual(armed.sort());
  }
});
