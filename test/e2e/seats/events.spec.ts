// Which events the seat queue sends, and when. The delivery specs cover how they travel.
import { createHmac } from 'node:crypto';
import { afterAll, expect, test } from '@jest/globals';
import { useTestApp } from '../../support/test-app.js';
import { expectSuccess } from '../../support/api.js';
import { createFleet, enqueueTickets, type Fleet, runConcurrently } from '../../support/fleet.js';
import { type MockEndpoint, startReceiver } from '../../support/receiver.js';

const testApp = useTestApp();
const receiver = await startReceiver();
afterAll(() => receiver.close());

const createEmptyFleet = (settings: object = {}) =>
  createFleet(testApp.admin, { pods: {}, settings });

async function joinWithNotify(fleet: Fleet, secret?: string) {
  const hook = receiver.createEndpoint();
  return { hook, ticket: await fleet.join({ notify: { url: hook.url, secret } }) };
}

async function subscribe(fleet: Fleet, ...events: string[]) {
  const hook = receiver.createEndpoint();
  await expectSuccess(fleet.api.post('/api/v1/webhook-endpoints', { url: hook.url, events }));
  return hook;
}

/** Waits for `count` events, and returns a summary of each, such as `queue.position 2`. */
async function waitForEventSummaries(hook: MockEndpoint, count: number) {
  await testApp.advanceClock(0);
  const received = await hook.waitFor(count);
  return received.map(({ body: { event, data } }) => `${event} ${data.reason ?? data.position}`);
}

test('each event has the one envelope, and is signed if there is a secret', async () => {
  const fleet = await createEmptyFleet();
  const [first, second] = [await joinWithNotify(fleet, 'whsec_a'), await joinWithNotify(fleet)];
  const createEnvelope = (event: string, { ticket }: typeof first, data: object) => ({
    event,
    workspace_id: fleet.workspace.id,
    data: { ticket, ...data },
    timestamp: testApp.nowMs,
  });

  await fleet.putPod('pod-a', { seats: 1 });
  const [claimable] = await first.hook.waitFor(1);
  const claim_deadline = Math.ceil(testApp.nowMs / 1000) + 45;
  expect(claimable.body).toEqual(
    createEnvelope('queue.claimable', first, { position: 1, claim_deadline, pod_host: 'pod-a' }),
  );
  const digest = createHmac('sha256', 'whsec_a').update(claimable.text).digest('hex');
  expect(claimable.headers['x-signature-256']).toBe(`sha256=${digest}`);

  await fleet.poll(first.ticket);
  await waitForEventSummaries(second.hook, 1);
  await fleet.drain();
  const [position, dropped] = await second.hook.waitFor(2);
  expect([position.body, dropped!.body]).toEqual([
    createEnvelope('queue.position', second, { position: 1, eta_seconds: expect.any(Number) }),
    createEnvelope('queue.dropped', second, { reason: 'drained' }),
  ]);
  expect(position.headers).not.toHaveProperty('x-signature-256');
});

test('a position change is sent when the throttle ends, and an unchanged position is not sent', async () => {
  const fleet = await createEmptyFleet({ idle_s: 900 });
  const ahead = await enqueueTickets(fleet, 3);
  const { hook } = await joinWithNotify(fleet);
  await fleet.cancel(await fleet.join());
  await testApp.advanceClock(1000);
  const movedMs = testApp.nowMs;
  await fleet.cancel(ahead[0]!);
  await waitForEventSummaries(hook, 1);
  for (const ticket of ahead.slice(1))
    await fleet.cancel(ticket).then(() => testApp.advanceClock(500));
  await testApp.advanceClock(100_000);
  await waitForEventSummaries(hook, 2);
  await fleet.drain();

  expect((await hook.waitFor(3)).map(({ body }) => body)).toMatchObject([
    { timestamp: movedMs, data: { position: 3, eta_seconds: null } },
    { timestamp: movedMs + 30_000, data: { position: 1 } },
    { event: 'queue.dropped' },
  ]);
});

test('a shortened throttle applies to a pending position change', async () => {
  const fleet = await createEmptyFleet();
  const ahead = await enqueueTickets(fleet, 2);
  const { hook } = await joinWithNotify(fleet);
  await fleet.cancel(ahead[0]!);
  await waitForEventSummaries(hook, 1);
  await fleet.cancel(ahead[1]!);
  await fleet.patch({ position_throttle_s: 2 });
  await testApp.advanceClock(2000);
  expect(await waitForEventSummaries(hook, 2)).toEqual(['queue.position 2', 'queue.position 1']);
});

test('a lapse sends the next ticket its correct position, and the final lapse drops the ticket', async () => {
  const fleet = await createEmptyFleet();
  const [first, second] = [await joinWithNotify(fleet), await joinWithNotify(fleet)];
  await fleet.putPod('pod-a', { seats: 1 });
  await waitForEventSummaries(first.hook, 1);
  await testApp.advanceClock(46_000);
  expect(await waitForEventSummaries(second.hook, 1)).toEqual(['queue.claimable 2']);
  await testApp.advanceClock(45_000);
  await waitForEventSummaries(first.hook, 2);
  await testApp.advanceClock(45_000);
  expect(await waitForEventSummaries(first.hook, 3)).toEqual([
    'queue.claimable 1',
    'queue.claimable 1',
    'queue.dropped lapsed',
  ]);
});

test('a reservation that an outage extended is emitted as an event again', async () => {
  const fleet = await createEmptyFleet();
  const { hook } = await joinWithNotify(fleet);
  await fleet.putPod('pod-a', { seats: 1 });
  await hook.waitFor(1);
  await testApp.simulateOutage(10_000);
  const [, again] = await hook.waitFor(2, 'queue.claimable');
  expect(again!.body.data.claim_deadline).toBe(Math.ceil(testApp.nowMs / 1000) + 45);
});

test("a secret key's poll replaces notify, or takes it away", async () => {
  const fleet = await createEmptyFleet();
  const everything = await subscribe(fleet, 'queue.dropped');
  const [moved, notifyCleared] = [await joinWithNotify(fleet), await joinWithNotify(fleet)];
  const newer = receiver.createEndpoint();
  await fleet.poll(moved.ticket, { notify: { url: newer.url } });
  await fleet.poll(notifyCleared.ticket);
  await fleet.drain();
  await everything.waitFor(2);
  expect(await waitForEventSummaries(newer, 1)).toEqual(['queue.dropped drained']);
  expect([moved.hook.received, notifyCleared.hook.received]).toEqual([[], []]);
});

test('an endpoint receives events of already queued tickets without notify, but none for a cancel', async () => {
  const fleet = await createEmptyFleet();
  const [cancelled, ticket] = await enqueueTickets(fleet, 2);
  const hook = await subscribe(fleet, 'queue.*');
  await fleet.cancel(cancelled!);
  await waitForEventSummaries(hook, 1);
  await testApp.advanceClock(12_100);
  expect(await waitForEventSummaries(hook, 2)).toEqual(['queue.position 1', 'queue.dropped idle']);
  expect(hook.received.map(({ body }) => body.data.ticket)).toEqual([ticket, ticket]);
});

test('a session is emitted as an event when it starts, and when it ends with the reason', async () => {
  const fleet = await createEmptyFleet({ max_session_s: 100 });
  const hook = await subscribe(fleet, 'session.*');
  await fleet.putPod('pod-a', { seats: 4 });
  const sessions = await runConcurrently(3, () => fleet.mint({ persona: 'mei' }));
  await fleet.endSession(sessions[0]);
  await expectSuccess(fleet.api.post(`/api/v1/sessions/${sessions[1].session_id}/heartbeat`));
  await testApp.advanceClock(101_000);
  sessions.push(await fleet.mint({ persona: 'mei' }));
  await fleet.removePod('pod-a');

  const bodies = (await hook.waitFor(8)).map(({ body }) => body);
  ['released', 'idle', 'max_duration', 'pod_lost'].forEach((reason, at) => {
    const data = { session_id: sessions[at].session_id, pod_host: 'pod-a', persona: 'mei' };
    const own = bodies.filter((body) => body.data.session_id === data.session_id);
    expect(own.map((body) => [body.event, body.data])).toEqual([
      ['session.started', { ...data, ticket: null, wait_s: 0 }],
      ['session.ended', { ...data, reason, duration_s: expect.any(Number) }],
    ]);
  });
});

test('draining 2,000 tickets drops each once, and offers their seats to none of them', async () => {
  const fleet = await createEmptyFleet();
  const tickets = await enqueueTickets(fleet, 2000);
  const hook = await subscribe(fleet, 'queue.claimable', 'queue.dropped');
  await fleet.putPod('pod-a', { seats: 150 });
  await hook.waitFor(150, 'queue.claimable');

  expect(await fleet.drain()).toEqual({ dropped: 2000 });
  const dropped = await hook.waitFor(2000, 'queue.dropped');
  expect(dropped.map(({ body }) => body.data.ticket).sort()).toEqual(tickets.sort());
  expect(hook.filterByEvent('queue.claimable')).toHaveLength(150);
});
