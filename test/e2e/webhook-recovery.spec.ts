import { afterAll, expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { Api, type Json, expectSuccess, getErrorSummary } from '../support/api.js';
import { createFleet } from '../support/fleet.js';
import { type MockResponse, neverRespond, startReceiver } from '../support/receiver.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';
import { createQueue } from '../support/walk-in.js';
import { computeReferenceSignature, createEndpoint, getRetryQueue } from '../support/webhooks.js';

// A retry is an hour away, until a test promotes its job.
const testApp = useTestApp({ env: { WEBHOOK_RETRY_SCHEDULE_S: '3600' } });
const receiver = await startReceiver();
afterAll(() => receiver.close());

const since = '2020-01-01T00:00:00Z';

async function createFixture(events: string[], ...responses: MockResponse[]) {
  const settings = { idle_s: 600, position_throttle_s: 1 };
  const fleet = await createFleet(testApp.admin, { settings });
  const hook = receiver.createEndpoint(...responses);
  const endpoint = await createEndpoint(fleet.secret, hook, { events });
  return {
    fleet,
    hook,
    endpoint,
    recover: () => expectSuccess(fleet.secret.post(`${endpoint.path}/recover`, { since })),
    async waitForAttempts(count: number) {
      const countAttempts = async () =>
        (await endpoint.listDeliveries()).flatMap(({ attempts }) => attempts).length;
      await waitUntil(async () => (await countAttempts()) === count);
      return endpoint.listDeliveries();
    },
  };
}

test('recover sends a delivery that awaits a retry, and returns the count', async () => {
  const { fleet, endpoint, recover, waitForAttempts } = await createFixture(['*'], 500, 200);
  await fleet.mint();
  const [pending] = await waitForAttempts(1);
  const delayS = (Date.parse(pending.next_attempt_at) - Date.parse(pending.created_at)) / 1000;
  expect(delayS).toBeGreaterThanOrEqual(3600);
  expect(delayS).toBeLessThan(4400);

  expect(await recover()).toEqual({ count: 1 });
  expect(await endpoint.waitForDeliveries('succeeded')).toMatchObject([
    { id: pending.id, next_attempt_at: null },
  ]);
  expect(await recover()).toEqual({ count: 0 });
});

test('recover supersedes stale positions and offers, and only those', async () => {
  const { fleet, hook, endpoint, recover, waitForAttempts } = await createFixture(['queue.*'], 500);
  const session = await fleet.mint();
  const [first, second, third] = [await fleet.join(), await fleet.join(), await fleet.join()];
  await fleet.endSession(session);
  await waitForAttempts(1);
  await fleet.cancel(first);
  await testApp.advanceClock(1000);
  await waitUntil(() => hook.received.some(({ body }) => body.data.ticket === third));
  await waitUntil(() => hook.filterByEvent('queue.claimable').length === 2);
  const requestCount = hook.received.length;
  await waitForAttempts(requestCount);

  hook.respondWith(200);
  await recover();
  await waitUntil(async () => (await endpoint.listDeliveries('pending')).length === 0);
  const resent = hook.received
    .slice(requestCount)
    .map(({ body }) => [body.event, body.data.ticket]);
  expect(resent.sort()).toEqual([
    ['queue.claimable', second],
    ['queue.position', third],
  ]);
  expect(await endpoint.listDeliveries('superseded')).toHaveLength(requestCount - 2);
});

test('a recovered position that is still current is retried after a failure', async () => {
  const { fleet, endpoint, recover, waitForAttempts } = await createFixture(
    ['queue.position'],
    500,
    500,
    200,
  );
  await fleet.mint();
  const [first] = [await fleet.join(), await fleet.join()];
  await fleet.cancel(first);
  await testApp.advanceClock(1000);
  await waitForAttempts(1);
  await recover();
  const [{ id }] = await waitForAttempts(2);
  await waitUntil(async () =>
    (await getRetryQueue(testApp).getJob(id))!.promote().then(() => true),
  );
  expect((await endpoint.waitForDeliveries('succeeded'))[0].attempts).toHaveLength(3);
});

test("recover supersedes a walk-in entry's stale position, and sends its current confirmation", async () => {
  const { secret } = await createFleet(testApp.admin);
  const hook = receiver.createEndpoint(500);
  const on_events = ['position_changed', 'confirmation_required'];
  const queue = await createQueue(secret, {
    webhook_url: hook.url,
    on_events,
    confirmation_window: 600,
    retry_for_s: 7200,
  });
  const listPending = async (): Promise<Json[]> =>
    (await expectSuccess(secret.get(`${queue.path}/deliveries?status=pending`))).data;
  const [first, second, third] = await queue.addEntries(3);
  await queue.removeEntry(second);
  await queue.removeEntry(first);
  await waitUntil(
    async () => (await listPending()).filter(({ attempts }) => attempts.length).length === 4,
  );

  hook.respondWith(200);
  expect(await expectSuccess(secret.post(`${queue.path}/recover`, { since }))).toEqual({
    count: 4,
  });
  await waitUntil(async () => (await listPending()).length === 0);
  expect(
    hook.received
      .slice(4)
      .map(({ body }) => `${body.entry_id} ${body.position ?? body.event}`)
      .sort(),
  ).toEqual([`${third.id} 1`, `${third.id} confirmation_required`]);
});

test('events of a disabled endpoint are logged as failed, and can be recovered', async () => {
  const { fleet, hook, endpoint, recover } = await createFixture(['*']);
  await endpoint.patch({ enabled: false });
  await fleet.endSession(await fleet.mint());
  expect(await endpoint.waitForDeliveries('failed', 2)).toMatchObject([
    { attempts: [] },
    { attempts: [] },
  ]);
  expect(hook.received).toEqual([]);

  await endpoint.patch({ enabled: true });
  expect(await recover()).toEqual({ count: 2 });
  // Recovered deliveries are retry jobs, which any node may take, so they keep no order.
  const events = (await hook.waitFor(2)).map(({ body }) => body.event);
  expect(events.toSorted()).toEqual(['session.ended', 'session.started']);
});

test('a replay of an unsubscribed event is refused, and leaves its status unchanged', async () => {
  const { fleet, endpoint } = await createFixture(['*']);
  await fleet.mint();
  const [{ id }] = await endpoint.waitForDeliveries('succeeded');
  await endpoint.patch({ events: ['queue.*'] });
  const reply = await fleet.secret.post(`${endpoint.path}/deliveries/${id}/replay`);
  expect(await getErrorSummary(reply)).toBe('409 not_subscribed');
  expect(reply.body.error.message).toContain('session.started');
  expect(await endpoint.listDeliveries()).toMatchObject([{ status: 'succeeded' }]);
});

test('each old secret signs until its own overlap ends, or until finish-rotation', async () => {
  const { fleet, hook, endpoint } = await createFixture(['*']);
  const secrets = [endpoint.secret];
  for (const overlap_s of [100, 200, 300])
    secrets.push(
      (await expectSuccess(fleet.secret.post(`${endpoint.path}/rotate-secret`, { overlap_s })))
        .signing_secret,
    );
  async function expectSigningSecrets(expectedSecrets: string[]) {
    await endpoint.ping();
    const { text, headers } = hook.received.at(-1)!;
    expect(headers['x-signature-256']).toBe(computeReferenceSignature(expectedSecrets[0]!, text));
    expect(String(headers['webhook-signature']).split(' ')).toHaveLength(expectedSecrets.length);
    for (const secret of expectedSecrets) new Webhook(secret).verify(text, headers as never);
  }
  await expectSigningSecrets(secrets);
  await testApp.advanceClock(100_000);
  await expectSigningSecrets(secrets.slice(1));
  expect(await expectSuccess(fleet.secret.post(`${endpoint.path}/finish-rotation`))).toMatchObject({
    overlap_ends_at: null,
  });
  await expectSigningSecrets(secrets.slice(3));
});

test('an endpoint has at most 10 old secrets', async () => {
  const { fleet, endpoint } = await createFixture(['*']);
  const rotate = () => fleet.secret.post(`${endpoint.path}/rotate-secret`);
  for (let count = 0; count < 10; count++) await expectSuccess(rotate());
  expect(await getErrorSummary(rotate())).toBe('429 quota_exceeded');
});

test('test pings count against the concurrency limit, and excess pings are refused', async () => {
  const { fleet, hook, endpoint } = await createFixture(['*'], neverRespond);
  const api = new Api(() => testApp.server.url, fleet.secret.credential);
  const statuses: number[] = [];
  const pings = Array.from({ length: 80 }, async () =>
    statuses.push((await api.post(`${endpoint.path}/test`)).status),
  );
  await waitUntil(() => statuses.length === 16);
  await hook.waitFor(8);
  expect([hook.received.length, ...new Set(statuses)]).toEqual([8, 429]);

  hook.respondWith(200);
  for (const { response } of hook.received) response.end();
  await Promise.all(pings);
  expect(hook.received).toHaveLength(64);
});

test("a walk-in queue's test ping is signed and logged, and needs a webhook_url", async () => {
  const { secret } = await createFleet(testApp.admin);
  const queue = await createQueue(secret);
  expect(await getErrorSummary(secret.post(`${queue.path}/test`))).toBe('409 not_subscribed');

  const hook = receiver.createEndpoint(204);
  await queue.updateSettings({ webhook_url: hook.url, webhook_secret: 'a-test-secret' });
  const ping = await expectSuccess(secret.post(`${queue.path}/test`));
  expect(ping).toMatchObject({ status: 'succeeded', status_code: 204 });
  const [{ body, text, headers }] = await hook.waitFor(1, 'ping');
  expect(body.queue_id).toBe(queue.id);
  expect(headers['x-linie-signature']).toBe(computeReferenceSignature('a-test-secret', text));
  await waitUntil(
    async () => (await secret.get(`${queue.path}/deliveries`)).body.data[0].id === ping.delivery_id,
  );
});

test('custom headers are sent, and are shown by name only', async () => {
  const { hook, endpoint } = await createFixture(['*']);
  const patched = await endpoint.patch({
    headers: { Authorization: 'Bearer s3cret\n', 'X-Team': 'a' },
  });
  expect(patched.headers).toEqual(['Authorization', 'X-Team']);
  expect(JSON.stringify(patched)).not.toContain('s3cret');
  await endpoint.patch({ description: 'Keeps the headers' });
  await endpoint.ping();
  await endpoint.patch({ headers: { authorization: true, 'User-Agent': 'Custom' } });
  await endpoint.ping();
  await endpoint.patch({ headers: null });
  await endpoint.ping();
  expect(
    hook.received.map(({ headers }) => [
      headers.authorization,
      headers['x-team'],
      headers['user-agent'],
    ]),
  ).toEqual([
    ['Bearer s3cret', 'a', 'Anteroom'],
    ['Bearer s3cret', undefined, 'Custom'],
    [undefined, undefined, 'Anteroom'],
  ]);
});

test('signature, framing, malformed and excess headers are rejected', async () => {
  const { fleet, endpoint } = await createFixture(['*']);
  const reservedNames = [
    'Webhook-Signature',
    'X-Signature-256',
    'Host',
    'content-length',
    'Transfer-Encoding',
  ];
  for (const headers of [
    ...reservedNames.map((name) => ({ [name]: '1' })),
    ...['a\r\nb: c', '', 'é€', 1, true].map((value) => ({ 'X-A': value })),
    { 'a b': '1' },
    { a: '1', A: '2' },
    Object.fromEntries(Array.from({ length: 11 }, (_, index) => [`x-${index}`, '1'])),
  ]) {
    const { status, body } = await fleet.secret.patch(endpoint.path, { headers });
    expect([headers, status, body.error?.details.field]).toEqual([headers, 400, 'headers']);
  }
});

test('the log filters by event, ticket and time', async () => {
  const { fleet, endpoint } = await createFixture(['session.started', 'queue.dropped']);
  await fleet.mint();
  const [{ created_at }] = await endpoint.waitForDeliveries('succeeded');
  const [ticket] = [await fleet.join(), await fleet.join()];
  await fleet.drain();
  await endpoint.waitForDeliveries('succeeded', 3);
  const listEvents = async (query: string) =>
    (await expectSuccess(fleet.secret.get(`${endpoint.path}/deliveries?${query}`))).data.map(
      ({ event }: Json) => event,
    );
  const afterStart = new Date(Date.parse(created_at) + 1).toISOString();

  expect(await listEvents('event=session.started')).toEqual(['session.started']);
  expect(await listEvents(`ticket=${ticket.toUpperCase()}`)).toEqual(['queue.dropped']);
  expect(await listEvents(`from=${afterStart}`)).toEqual(['queue.dropped', 'queue.dropped']);
  expect(await listEvents(`from=${created_at}&to=${afterStart}`)).toEqual(['session.started']);
  const date = created_at.slice(0, 10);
  expect(await listEvents(`from=${date}&to=${date}`)).toContain('session.started');
  expect(await listEvents(`to=${afterStart.replace('Z', '+00:00')}`)).toEqual(['session.started']);
  const reversedRange = `from=${afterStart}&to=${created_at}`;
  for (const query of ['event=sesion.started', 'ticket=%25', 'from=yesterday', reversedRange])
    expect(await getErrorSummary(fleet.secret.get(`${endpoint.path}/deliveries?${query}`))).toBe(
      '400 validation_error',
    );
});
