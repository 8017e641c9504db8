import { afterAll, expect, test } from '@jest/globals';
import { DnsResolverService } from '../../src/infrastructure/http-client/dns-resolver.service.js';
import { useTestApp } from '../support/test-app.js';
import type { Json } from '../support/api.js';
import { createIdentity, RECEIVER_NAME } from '../support/certificates.js';
import { createFleet } from '../support/fleet.js';
import {
  type MockResponse,
  neverRespond,
  MockEndpoint,
  resetConnection,
  startReceiver,
} from '../support/receiver.js';
import { waitUntil } from '../support/wait-until.js';
import { createEndpoint, getRetryQueue } from '../support/webhooks.js';

// Retries run on real time, so these tests run side by side, the slowest first.
let lookups = 0;
const testApp = useTestApp({
  env: { WEBHOOK_RETRY_SCHEDULE_S: '1,1' },
  prepare(app) {
    app.get(DnsResolverService).resolve = async () => {
      if (++lookups === 1) throw new Error('EAI_AGAIN');
      return [{ address: '127.0.0.1', family: 4 }];
    };
  },
});
const receiver = await startReceiver();
const impostor = await startReceiver(await createIdentity());
afterAll(() => Promise.all([receiver.close(), impostor.close()]));

/** Sends one event to a new endpoint, and returns its log entry once it has that status. */
async function deliverEvent(hook: MockEndpoint, status: string) {
  const fleet = await createFleet(testApp.admin);
  const endpoint = await createEndpoint(fleet.secret, hook);
  await fleet.mint();
  const [delivery] = await endpoint.waitForDeliveries(status);
  const outcomes = delivery.attempts.map((one: Json) => one.status_code ?? one.error);
  return { ...delivery, outcomes, endpoint };
}

const getIntervalsMs = ({ received }: MockEndpoint) =>
  received.slice(1).map((r, i) => r.atMs - received[i]!.atMs);

test.concurrent('a notify URL gets three attempts: now, after 2 s, and 5 s later', async () => {
  const fleet = await createFleet(testApp.admin);
  const hook = receiver.createEndpoint((response) =>
    response.writeHead(429, { 'retry-after': 60 }).end(),
  );
  await fleet.mint();
  await fleet.join({ notify: { url: hook.url } });
  await fleet.drain();
  const sent = await hook.waitFor(3);
  expect(getIntervalsMs(hook)[0]).toBeGreaterThan(1950);
  expect(getIntervalsMs(hook)[1]).toBeGreaterThan(4950);
  expect(new Set(sent.map(({ text, headers }) => text + headers['webhook-id'])).size).toBe(1);
  const id = String(sent[0].headers['webhook-id']);
  await waitUntil(async () => !(await getRetryQueue(testApp).getJob(id)));
  expect(hook.received).toHaveLength(3);
});

test.concurrent(
  'a delivery to an unresponsive receiver is pending, and aborted after 5 s',
  async () => {
    const hook = receiver.createEndpoint(neverRespond, 200);
    const { endpoint, outcomes } = await deliverEvent(hook, 'pending');
    expect(outcomes).toEqual([]);
    const [{ attempts }] = await endpoint.waitForDeliveries('succeeded');
    expect(attempts).toMatchObject([{ error: 'timeout', status_code: null }, { status_code: 200 }]);
    expect(attempts[0].duration_ms).toBeGreaterThan(4900);
    expect(hook.received[0]!.response.destroyed).toBe(true);
  },
);

test.concurrent('a 2xx whose body never ends is a success, and is aborted', async () => {
  const hook = receiver.createEndpoint((response) => response.writeHead(200).write('Thanks, and'));
  const { attempts } = await deliverEvent(hook, 'succeeded');
  expect(attempts).toMatchObject([{ status_code: 200, response_body: 'Thanks, and' }]);
  await waitUntil(() => hook.received[0]!.response.destroyed);
});

test.concurrent('a 429 is retried no sooner than its Retry-After', async () => {
  const rateLimited: MockResponse = (response) =>
    response.writeHead(429, { 'retry-after': 2 }).end();
  const hook = receiver.createEndpoint(rateLimited, 202);
  expect((await deliverEvent(hook, 'succeeded')).outcomes).toEqual([429, 202]);
  expect(getIntervalsMs(hook)[0]).toBeGreaterThan(1950);
});

test.concurrent(
  'every attempt has the same id and bytes, until the schedule runs out',
  async () => {
    const hook = receiver.createEndpoint(
      resetConnection,
      (response) => response.writeHead(500).end('\0é'),
      404,
    );
    const { id, outcomes, attempts, payload } = await deliverEvent(hook, 'failed');
    expect(outcomes).toEqual(['connection_reset', 500, 404]);
    expect(attempts[1].response_body).toBe('\0é');
    expect(hook.received.map(({ text, headers }) => [text, headers['webhook-id']])).toEqual(
      Array(3).fill([JSON.stringify(payload), id]),
    );
  },
);

test.concurrent('a redirect is a failure, and is not followed', async () => {
  const elsewhere = receiver.createEndpoint();
  const hook = receiver.createEndpoint((response) =>
    response.writeHead(307, { location: elsewhere.url }).end(),
  );
  expect((await deliverEvent(hook, 'failed')).outcomes).toEqual([307, 307, 307]);
  expect(elsewhere.received).toEqual([]);
});

test.concurrent('nothing is sent to a receiver whose certificate is not trusted', async () => {
  const hook = impostor.createEndpoint();
  expect((await deliverEvent(hook, 'failed')).outcomes).toEqual(Array(3).fill('tls_error'));
  expect(hook.received).toEqual([]);
});

test.concurrent('a name that fails to resolve is retried', async () => {
  const hook = new MockEndpoint(receiver.createEndpoint().url.replace('127.0.0.1', RECEIVER_NAME));
  expect((await deliverEvent(hook, 'succeeded')).outcomes).toEqual(['name_not_resolved', 200]);
});

test.concurrent('a 410 gets no retry, and disables the endpoint', async () => {
  const { outcomes, endpoint } = await deliverEvent(receiver.createEndpoint(410), 'failed');
  expect(outcomes).toEqual([410]);
  await waitUntil(async () => !(await endpoint.read()).enabled);
  expect(await endpoint.read()).toMatchObject({ disabled_reason: 'gone' });
});

test.concurrent('an unbounded response body is not read in full', async () => {
  const hook = receiver.createEndpoint((response) =>
    response.writeHead(200).write('x'.repeat(100_000)),
  );
  const { attempts } = await deliverEvent(hook, 'succeeded');
  expect(attempts).toMatchObject([{ response_body: 'x'.repeat(1024) }]);
});
