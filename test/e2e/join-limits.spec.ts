import { expect, test } from '@jest/globals';
import { useTestApp } from '../support/test-app.js';
import { type Api, expectSuccess, getErrorSummary } from '../support/api.js';
import { createFleet, SESSIONS_PATH, createSeatClient } from '../support/fleet.js';
import { trustIssuer } from '../support/issuer.js';
import { startSecondNode } from '../support/second-node.js';
import { createQueue } from '../support/walk-in.js';

const testApp = useTestApp();
const { admin, anonymous } = testApp;

const createFullFleet = (workspace?: object) => createFleet(admin, { pods: {}, workspace });
const forwardedFor = (address: string) => ({ 'x-forwarded-for': address });

/** Sends concurrent joins, and returns how many succeed. The rest must get 429 rate_limit. */
async function countAcceptedJoins(
  count: number,
  client: Api,
  path = SESSIONS_PATH,
  headers?: Record<string, string>,
) {
  const replies = await Promise.all(
    Array.from({ length: count }, () => client.post(path, {}, headers)),
  );
  const rejected = replies.filter(({ status }) => status >= 300);
  for (const reply of rejected) expect(await getErrorSummary(reply)).toBe('429 rate_limit');
  return count - rejected.length;
}

test('the limit is 60 unless the key says otherwise', async () => {
  expect(
    await countAcceptedJoins(62, await (await createFullFleet()).issueKey('publishable')),
  ).toBe(60);
});

test('the limit applies to a sliding 60 s window, and Retry-After gives the remaining wait', async () => {
  const kiosk = await (await createFullFleet()).issueKey('device', { joins_per_minute: 3 });
  await countAcceptedJoins(1, kiosk);
  await testApp.advanceClock(20_000);
  expect(await countAcceptedJoins(3, kiosk)).toBe(2);
  expect((await kiosk.post(SESSIONS_PATH)).headers['retry-after']).toBe('40');
  await testApp.advanceClock(39_999);
  expect(await countAcceptedJoins(1, kiosk)).toBe(0);
  await testApp.advanceClock(1);
  expect(await countAcceptedJoins(3, kiosk)).toBe(1);
});

test('polls and idempotent replays are not counted, and a rejoin is', async () => {
  const kiosk = await (await createFullFleet()).issueKey('device', { joins_per_minute: 1 });
  const client = createSeatClient(kiosk);
  const idempotencyHeaders = { 'idempotency-key': 'a-key-of-16-or-more' };
  const { queue_ticket } = await client.mint({}, idempotencyHeaders);
  expect((await client.mint({}, idempotencyHeaders)).queue_ticket).toBe(queue_ticket);
  expect((await client.poll(queue_ticket)).queue_ticket).toBe(queue_ticket);
  expect((await client.getStatus(queue_ticket)).state).toBe('waiting');
  await client.cancel(queue_ticket);
  expect(await getErrorSummary(kiosk.post(SESSIONS_PATH, { queue_ticket }))).toBe('429 rate_limit');
});

test('a join that is rejected for another reason is not counted', async () => {
  const fleet = await createFullFleet({ max_active: 1 });
  const kiosk = await fleet.issueKey('device', { joins_per_minute: 1 });
  const ticket = await fleet.join();
  expect(await getErrorSummary(kiosk.post(SESSIONS_PATH))).toBe('429 quota_exceeded');
  await fleet.cancel(ticket);
  expect(await countAcceptedJoins(1, kiosk)).toBe(1);
});

test('tickets and entries count together, per key and client address', async () => {
  const { issueKey, secret } = await createFullFleet();
  const entries = `${(await createQueue(secret)).path}/entries`;
  const kiosk = await issueKey('device', { joins_per_minute: 2 });
  expect(await countAcceptedJoins(1, kiosk, SESSIONS_PATH, forwardedFor('127.0.0.2'))).toBe(1);
  expect(await countAcceptedJoins(2, kiosk, entries, forwardedFor('127.0.0.2'))).toBe(1);
  expect(await countAcceptedJoins(3, kiosk, entries, forwardedFor('127.0.0.3'))).toBe(2);
  expect(
    await countAcceptedJoins(3, await issueKey('device'), entries, forwardedFor('127.0.0.3')),
  ).toBe(3);
});

test('secret and staff keys are not limited', async () => {
  const { issueKey, secret } = await createFullFleet();
  const entries = `${(await createQueue(secret)).path}/entries`;
  expect(await countAcceptedJoins(3, await issueKey('secret', { joins_per_minute: 1 }))).toBe(3);
  expect(
    await countAcceptedJoins(3, await issueKey('staff', { joins_per_minute: 1 }), entries),
  ).toBe(3);
});

test('tokens are limited per subject, whichever token and address it uses', async () => {
  const { workspace, secret, createBrowserSession } = await createFullFleet();
  await expectSuccess(admin.patch(`/api/v1/admin/keys/${secret.keyId}`, { joins_per_minute: 2 }));
  const { signIn } = await trustIssuer(admin, workspace.account_id, { joins_per_minute: 2 });
  const path = `${SESSIONS_PATH}?workspace_id=${workspace.id}`;

  for (const createToken of [
    (subject?: string) => createBrowserSession({ subject }),
    (sub?: string) => signIn({ sub }),
  ]) {
    expect(await countAcceptedJoins(3, await createToken('ann'), path)).toBe(2);
    expect(
      await countAcceptedJoins(1, await createToken('ann'), path, forwardedFor('127.0.0.2')),
    ).toBe(0);
    expect(await countAcceptedJoins(3, await createToken('bob'), path)).toBe(2);
    expect(await countAcceptedJoins(3, await createToken(), path)).toBe(2);
    expect(await countAcceptedJoins(1, await createToken(), path)).toBe(0);
  }
});

test('the public join page is limited per queue and address', async () => {
  const { secret } = await createFullFleet();
  const createPublicJoinPath = async () =>
    `${(await createQueue(secret, { self_join: true, joins_per_minute: 60 })).publicPath}/entries`;
  const entries = await createPublicJoinPath();
  expect(await countAcceptedJoins(61, anonymous, entries)).toBe(60);
  expect(await countAcceptedJoins(1, anonymous, entries, forwardedFor('127.0.0.2'))).toBe(1);
  expect(await countAcceptedJoins(1, anonymous, await createPublicJoinPath())).toBe(1);
});

test('nodes share one count', async () => {
  const other = await startSecondNode(testApp);
  try {
    const kiosk = await (await createFullFleet()).issueKey('device', { joins_per_minute: 5 });
    const [here, there] = await Promise.all([
      countAcceptedJoins(5, kiosk),
      countAcceptedJoins(5, other.via(kiosk)),
    ]);
    expect(here + there).toBe(5);
  } finally {
    await other.stop();
  }
});
