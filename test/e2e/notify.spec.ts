import { afterAll, expect, test } from '@jest/globals';
import { useTestApp } from '../support/test-app.js';
import { createFleet } from '../support/fleet.js';
import { neverRespond, startReceiver } from '../support/receiver.js';
import { computeReferenceSignature } from '../support/webhooks.js';

const testApp = useTestApp();
const receiver = await startReceiver();
afterAll(() => receiver.close());

/** A full fleet, `ahead` tickets without a notify target, and then one ticket with a target. */
async function createFixture({
  ahead = 0,
  secret = undefined as string | undefined,
  settings = {},
} = {}) {
  const fleet = await createFleet(testApp.admin, { settings: { idle_s: 600, ...settings } });
  const session = await fleet.mint();
  const others: string[] = [];
  while (others.length < ahead) others.push(await fleet.join());
  const hook = receiver.createEndpoint();
  const notify = { url: `${hook.url}?user=7`, secret };
  return { fleet, session, others, hook, notify, ticket: await fleet.join({ notify }) };
}

test('queue.claimable comes in the envelope, signed over its raw bytes', async () => {
  const secret = 'whsec_sécret';
  const { fleet, session, hook, ticket } = await createFixture({ secret });
  await fleet.endSession(session);
  const [{ body, text, headers, path }] = await hook.waitFor(1);
  const { claim_deadline } = await fleet.getStatus(ticket);
  expect(body).toEqual({
    event: 'queue.claimable',
    workspace_id: fleet.workspace.id,
    data: { ticket, position: 1, claim_deadline, pod_host: 'pod-a' },
    timestamp: testApp.nowMs,
  });
  expect(path).toMatch(/\?user=7$/);
  expect(headers['content-type']).toBe('application/json');
  expect(headers['x-signature-256']).toBe(computeReferenceSignature(secret, text));
  expect(await fleet.poll(ticket)).toMatchObject({ status: 'ready' });
});

test("a URL gets its own ticket's events only, unsigned if there is no secret", async () => {
  const { fleet, hook, ticket } = await createFixture({ ahead: 2 });
  await fleet.drain();
  const [{ headers }] = await hook.waitFor(1);
  expect(headers).not.toHaveProperty('x-signature-256');
  expect(hook.filterByEvent().map(({ body }) => [body.event, body.data])).toEqual([
    ['queue.dropped', { ticket, reason: 'drained' }],
  ]);
});

test('a changed notify block takes effect on that poll', async () => {
  const { fleet, session, hook, ticket } = await createFixture();
  const moved = receiver.createEndpoint();
  await fleet.poll(ticket, { notify: { url: moved.url } });
  await fleet.endSession(session);
  await moved.waitFor(1, 'queue.claimable');
  expect(hook.received).toEqual([]);
});

test("an idle ticket's notify target receives queue.dropped with reason idle", async () => {
  const { hook, ticket } = await createFixture();
  await testApp.advanceClock(301_000);
  expect((await hook.waitFor(1))[0].body.data).toEqual({ ticket, reason: 'idle' });
});

test('a ticket that never claims gets two reservations, and is then dropped as lapsed', async () => {
  const { fleet, session, hook } = await createFixture();
  await fleet.endSession(session);
  for (const count of [1, 2]) {
    await hook.waitFor(count);
    await testApp.advanceClock(46_000);
  }
  expect((await hook.waitFor(3)).map(({ body }) => body.data.reason ?? body.event)).toEqual([
    'queue.claimable',
    'queue.claimable',
    'lapsed',
  ]);
});

test('queue.position goes once per 30 s, and a move inside that window when it ends', async () => {
  const { fleet, others, hook, ticket } = await createFixture({ ahead: 3 });
  await fleet.cancel(others[0]!);
  await testApp.advanceClock(0);
  const [first] = await hook.waitFor(1);
  expect(first.body.data).toEqual({ ticket, position: 3, eta_seconds: expect.any(Number) });

  await fleet.cancel(others[1]!);
  await fleet.cancel(others[2]!);
  await testApp.advanceClock(90_000);
  await fleet.drain();
  const [, second, third] = await hook.waitFor(3);
  expect(second!.body).toMatchObject({
    data: { position: 1 },
    timestamp: first.body.timestamp + 30_000,
  });
  expect(third!.body.event).toBe('queue.dropped');
});

test('queue.claimable waits for no position event, and replaces those not yet sent', async () => {
  const settings = { position_throttle_s: 1 };
  const { fleet, session, others, hook } = await createFixture({ ahead: 2, settings });
  hook.respondWith(neverRespond, 200);
  for (const other of others) {
    await fleet.cancel(other);
    await testApp.advanceClock(1000);
  }
  const [hanging] = await hook.waitFor(1);
  await fleet.endSession(session);
  await hook.waitFor(1, 'queue.claimable');
  expect(hanging.response.destroyed).toBe(false);

  hanging.response.end();
  await fleet.drain();
  await hook.waitFor(1, 'queue.dropped');
  expect(hook.filterByEvent().map(({ body }) => [body.event, body.data.position])).toEqual([
    ['queue.position', 2],
    ['queue.claimable', 1],
    ['queue.dropped', undefined],
  ]);
});
