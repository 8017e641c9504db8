import { rmSync } from 'node:fs';
import { afterAll, expect, test } from '@jest/globals';
import { expectSuccess, getErrorSummary } from '../support/api.js';
import { createTestEnvironment } from '../support/environment.js';
import { createFleet, SESSIONS_PATH } from '../support/fleet.js';
import { createGate } from '../support/gate.js';
import { startProcess } from '../support/process.js';
import { startRedis } from '../support/redis.js';
import { startTcpProxy } from '../support/tcp-proxy.js';
import { waitUntil } from '../support/wait-until.js';
import { createQueue } from '../support/walk-in.js';

const redis = await startRedis();
const proxy = await startTcpProxy(redis.url);
const env = { ...(await createTestEnvironment()), REDIS_URL: proxy.url };
const server = await startProcess(env);

afterAll(async () => {
  await server.stop('SIGKILL');
  await proxy.close();
  await redis.remove();
  rmSync(env.DATA_DIR!, { recursive: true });
});

const isReady = async () => (await server.anonymous.get('/readyz')).status === 200;

/** Drops the reply to the next script whose input contains `text`, so that the script is resent. */
function dropFirstReply(text: string) {
  const matches = { count: 0 };
  proxy.dropReplies((request) => request.includes(text) && matches.count++ === 0);
  return matches;
}

async function runWithDroppedReply<T>(text: string, request: () => Promise<T>) {
  await waitUntil(isReady);
  const matches = dropFirstReply(text);
  const reply = await request();
  expect(matches.count).toBeGreaterThan(1);
  return reply;
}

test('a script whose reply is lost runs again, and takes effect once', async () => {
  const fleet = await createFleet(server.admin, { pods: { 'pod-a': { seats: 2 } } });
  const queue = await createQueue(fleet.secret);
  const [first] = [await runWithDroppedReply('"join"', () => fleet.mint()), await fleet.mint()];
  const ticket = await runWithDroppedReply('"join"', () => fleet.join());
  await fleet.join();
  await fleet.endSession(first);
  expect(await runWithDroppedReply('"credential"', () => fleet.poll(ticket))).toMatchObject({
    status: 'ready',
  });
  expect(await fleet.getStats()).toMatchObject({ seated: 2, waiting: 1 });
  expect(await runWithDroppedReply(`"nonce"`, () => fleet.drain())).toEqual({ dropped: 1 });

  await runWithDroppedReply('"metadata"', () => queue.join());
  await queue.join();
  expect(await runWithDroppedReply('"idempotency"', () => queue.dequeue())).toMatchObject({
    number: 1,
  });
  expect(await queue.listNumbers()).toEqual([2]);
});

test('scripts that timed out on a suspended Redis have no effect when it resumes', async () => {
  const fleet = await createFleet(server.admin);
  const queue = await createQueue(fleet.secret);
  await queue.addEntries(1);
  await fleet.mint();

  redis.child().kill('SIGSTOP');
  const errors = await Promise.all([
    getErrorSummary(fleet.secret.post(SESSIONS_PATH)),
    getErrorSummary(fleet.secret.post(`${queue.path}/dequeue`)),
    getErrorSummary(server.admin.put(`${fleet.path}/pods/pod-b`, { seats: 5 })),
  ]);
  // Takes one more timeout, so the scripts above are well past their deadline.
  errors.push(await getErrorSummary(server.anonymous.get('/readyz')));
  redis.child().kill('SIGCONT');

  expect(errors).toEqual(Array(4).fill('503 unavailable'));
  await waitUntil(isReady);
  expect(await fleet.getStats()).toMatchObject({ seats: 1, waiting: 0 });
  expect(await queue.listNumbers()).toEqual([1]);
});

test('while Redis is suspended, the gate passes an admitted visitor and nobody new', async () => {
  const gate = await createGate(server.admin, { seats: 2 });
  const admitted = await gate.createVisitor();
  await expectSuccess(admitted.poll());

  redis.child().kill('SIGSTOP');
  try {
    const newVisitor = await gate.createVisitor();
    const [status, pollReply] = await Promise.all([admitted.verify(), newVisitor.poll()]);
    expect([status, pollReply.status, await newVisitor.verify()]).toEqual([204, 503, 401]);
  } finally {
    redis.child().kill('SIGCONT');
  }
  await waitUntil(isReady);
  expect(await admitted.verify()).toBe(204);
});

test('a full Redis rejects joins, and keeps serving queued tickets and enforcing deadlines', async () => {
  const fleet = await createFleet(server.admin);
  const queue = await createQueue(fleet.secret, { entry_ttl: 1 });
  const [session, ticket, entry] = [await fleet.mint(), await fleet.join(), await queue.join()];
  const expiringFleet = await createFleet(server.admin, { settings: { max_session_s: 1 } });
  await expiringFleet.mint();

  await redis.client.config('SET', 'maxmemory', 1);
  expect(await getErrorSummary(fleet.secret.post(SESSIONS_PATH))).toBe('503 unavailable');
  expect(await getErrorSummary(fleet.secret.post(`${queue.path}/entries`))).toBe('503 unavailable');
  await fleet.endSession(session);
  expect(await fleet.poll(ticket)).toMatchObject({ status: 'ready' });
  await waitUntil(async () => (await expiringFleet.getStats()).seated === 0);
  await waitUntil(async () => (await queue.getEntry(entry)).state === 'expired');

  await redis.client.config('SET', 'maxmemory', 0);
  expect(server.output()).toContain('Redis is unavailable: ');
  expect(await fleet.mint()).toMatchObject({ position: 1 });
});

test('half-open connections are replaced, including the subscriber', async () => {
  const getSubscriberCount = async () =>
    (await redis.client.pubsub('NUMSUB', 'anteroom:tickets'))[1];
  proxy.dropTraffic();
  proxy.restoreTraffic();
  await waitUntil(async () => (await getSubscriberCount()) === 0);
  await waitUntil(isReady);
  await waitUntil(getSubscriberCount);
  await expectSuccess((await createFleet(server.admin)).secret.post(SESSIONS_PATH));
});

test('SIGTERM ends the server cleanly while Redis is unresponsive', async () => {
  proxy.dropTraffic();
  expect(await getErrorSummary(server.anonymous.get('/readyz'))).toBe('503 unavailable');
  expect(await server.stop()).toBe(0);
});
