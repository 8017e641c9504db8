import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import pg from 'pg';
import { Api } from '../support/api.js';
import { ADMIN_KEY, createTestEnvironment } from '../support/environment.js';
import { createFleet } from '../support/fleet.js';
import { startProcess } from '../support/process.js';
import { neverRespond, startReceiver } from '../support/receiver.js';
import { createEndpoint } from '../support/webhooks.js';

const env = {
  ...(await createTestEnvironment()),
  WEBHOOK_RETRY_SCHEDULE_S: '1',
  LOG_LEVEL: 'debug',
};
const receiver = await startReceiver();
const servers = [await startProcess(env)];
const admin = new Api(() => servers.at(-1)!.url, ADMIN_KEY);
afterAll(async () => {
  await servers.at(-1)!.stop();
  await receiver.close();
  rmSync(env.DATA_DIR!, { recursive: true, force: true });
});

const NOTIFY_SECRET = 'a-secret-that-only-the-backend-knows';
const secrets = [NOTIFY_SECRET];

test('a first attempt and a retry interrupted by kill -9 are both resumed', async () => {
  const fleet = await createFleet(admin, { pods: {} });
  const first = await createEndpoint(fleet.secret, receiver.createEndpoint(neverRespond, 200));
  const retried = await createEndpoint(
    fleet.secret,
    receiver.createEndpoint(500, neverRespond, 200),
  );
  const notified = receiver.createEndpoint(500, neverRespond, 200);
  const { body } = await fleet.secret.post(`${first.path}/rotate-secret`);
  secrets.push(first.secret, retried.secret, body.signing_secret, fleet.secret.credential!);
  await fleet.join({ notify: { url: notified.url, secret: NOTIFY_SECRET } });
  await fleet.drain();
  await Promise.all([retried.hook.waitFor(2), notified.waitFor(2)]);

  await servers[0]!.stop('SIGKILL');
  servers.push(await startProcess(env));
  await Promise.all([first, retried].map((one) => one.waitForDeliveries('succeeded', 1, 30_000)));
  await notified.waitFor(3, undefined, 30_000);
  for (const { received } of [first.hook, retried.hook, notified]) {
    expect(new Set(received.map(({ text, headers }) => text + headers['webhook-id'])).size).toBe(1);
  }
}, 60_000);

test('no key or webhook secret was ever written in plaintext to a store or a log', async () => {
  // Redis's append-only file holds every write that it was sent, and SQLite's file every page.
  const written = readdirSync(env.DATA_DIR!, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
  if (env.DATABASE_URL) {
    const client = new pg.Client(env.DATABASE_URL);
    await client.connect();
    const dump = await client.query(`SELECT schema_to_xml('public', true, false, '') AS xml`);
    written.push(dump.rows[0].xml);
    await client.end();
  }
  const everything = [...written, ...servers.map((server) => server.output())].join();
  for (const trace of ['XADD', 'delivery-retries', `${receiver.port}/hook-0`]) {
    expect(everything.includes(trace)).toBe(true);
  }
  expect(secrets).toHaveLength(5);
  expect(secrets.filter((secret) => everything.includes(secret.slice(-24)))).toEqual([]);
});
