import { afterAll, describe, expect, test } from '@jest/globals';
import { decodeJwt } from 'jose';
import { expectSuccess, getErrorSummary } from '../../support/api.js';
import { openEventStream } from '../../support/event-stream.js';
import {
  createFleet,
  createSeatClient,
  getTicketStatuses,
  runConcurrently,
  SESSIONS_PATH,
} from '../../support/fleet.js';
import { trustIssuer } from '../../support/issuer.js';
import { startReceiver } from '../../support/receiver.js';
import { useTestApp } from '../../support/test-app.js';
import { createEndpoint } from '../../support/webhooks.js';

const testApp = useTestApp();
const receiver = await startReceiver();
afterAll(() => receiver.close());

const METADATA = '{"b":12345678901234567890,"2":[1.50,{}],"1":"\\ud800é","__proto__":[]}';
const USER_JSON = `"subject":"user 1","metadata":${METADATA}}`;

describe('subject and metadata', () => {
  test('are fixed on joining, and verbatim on the session and in every event', async () => {
    const fleet = await createFleet(testApp.admin, { pods: {} });
    const { hook } = await createEndpoint(fleet.secret, receiver.createEndpoint());
    const ticket = (await expectSuccess(fleet.api.post(SESSIONS_PATH, `{${USER_JSON}`)))
      .queue_ticket;
    await testApp.advanceClock(7000);
    await fleet.putPod('pod-a', { seats: 1 });
    await hook.waitFor(1, 'queue.claimable');
    const claim = await fleet.api.post(SESSIONS_PATH, {
      queue_ticket: ticket,
      subject: 'other',
      metadata: 1,
    });
    const read = await fleet.api.get(`${SESSIONS_PATH}/${claim.body.session_id}`);
    await testApp.advanceClock(30_000);
    await fleet.endSession(claim.body);

    const events = await hook.waitFor(3);
    for (const { text } of [claim, read, ...events]) expect(text).toContain(USER_JSON);
    expect(decodeJwt(claim.body.session_token).subject).toBe('user 1');
    expect(hook.filterByEvent('session.started')[0]!.body.data).toMatchObject({
      ticket,
      wait_s: 7,
    });
    expect(hook.filterByEvent('session.ended')[0]!.body.data).toMatchObject({ duration_s: 30 });
  });

  test('stay with their own ticket when many are dropped at once', async () => {
    const fleet = await createFleet(testApp.admin, { pods: {} });
    const { hook } = await createEndpoint(fleet.secret, receiver.createEndpoint());
    const expected = [];
    for (const user of [{}, { subject: 'a' }, {}, { metadata: false }, { subject: 'b' }]) {
      expected.push({ ticket: await fleet.join(user), reason: 'idle', ...user });
    }
    await testApp.advanceClock(12_100);
    const events = await hook.waitFor(5, 'queue.dropped');
    expect(new Set(events.map(({ body }) => body.data))).toEqual(new Set(expected));
  });

  test('come from the token, never from the body, unless the key is secret', async () => {
    const fleet = await createFleet(testApp.admin, { pods: { 'pod-a': { seats: 3 } } });
    const { signIn } = await trustIssuer(testApp.admin, fleet.workspace.account_id);
    const body = { subject: 'other', metadata: { plan: 'pro' }, workspace_id: fleet.workspace.id };
    for (const [api, expected] of [
      [await fleet.issueKey('publishable'), undefined],
      [await fleet.createBrowserSession({ subject: 'user-7' }), 'user-7'],
      [await signIn({ sub: 42 }), '42'],
    ] as const) {
      const { subject, metadata, session_token } = await createSeatClient(api).mint(body);
      expect([subject, decodeJwt(session_token).subject, metadata]).toEqual([
        expected,
        expected,
        undefined,
      ]);
    }
  });

  test('are limited to 128 characters and 1 KiB', async () => {
    const fleet = await createFleet(testApp.admin, { pods: {} });
    for (const body of [
      { subject: 'é'.repeat(129) },
      { subject: '' },
      { subject: 7 },
      { metadata: 'é'.repeat(512) },
    ]) {
      const reply = await fleet.api.post(SESSIONS_PATH, body);
      expect([reply.status, reply.body.error.details.field]).toEqual([400, Object.keys(body)[0]]);
    }
    const largest = { subject: 'é'.repeat(128), metadata: 'é'.repeat(511) };
    expect(await fleet.mint(largest)).toMatchObject({ position: 1 });
  });
});

describe('one_per_subject', () => {
  const USER = { subject: 'user-1' };

  async function createFixture() {
    const fleet = await createFleet(testApp.admin, {
      pods: {},
      workspace: { one_per_subject: true },
    });
    const openTab = async () => createSeatClient(await fleet.createBrowserSession(USER));
    return { fleet, firstTab: await openTab(), secondTab: await openTab() };
  }

  test('gives a subject one ticket and then one session, whatever its credential', async () => {
    const { fleet, firstTab, secondTab } = await createFixture();
    const tickets = await runConcurrently(9, (index) =>
      [fleet, firstTab, secondTab][index % 3]!.join(USER),
    );
    expect(new Set(tickets).size).toBe(1);
    await fleet.putPod('pod-a', { seats: 5 });
    const session = await secondTab.mint();
    expect([await firstTab.poll(tickets[0]!), await fleet.mint(USER)]).toEqual([session, session]);
    expect(await fleet.getStats()).toMatchObject({ seated: 1, reserved: 0, waiting: 0 });

    await fleet.endSession(session);
    expect((await firstTab.mint()).session_id).not.toBe(session.session_id);
  });

  test("a second tab is a poll, to which the workspace's limits do not apply", async () => {
    const { fleet, firstTab, secondTab } = await createFixture();
    const ticket = await firstTab.join();
    await expectSuccess(
      testApp.admin.patch(`/api/v1/admin/workspaces/${fleet.workspace.id}`, { max_active: 1 }),
    );
    expect(await secondTab.join()).toBe(ticket);
    expect(await getErrorSummary(fleet.api.post(SESSIONS_PATH, { subject: 'user-2' }))).toBe(
      '429 quota_exceeded',
    );
  });

  test('one subject is a different user for each issuer and each workspace', async () => {
    const { fleet } = await createFixture();
    const body = { ...USER, workspace_id: fleet.workspace.id };
    const tickets = [
      await fleet.join(USER),
      await (await fleet.addTenant({ one_per_subject: true })).join(USER),
    ];
    for (let index = 0; index < 2; index++) {
      const { signIn } = await trustIssuer(testApp.admin, fleet.workspace.account_id);
      tickets.push(await createSeatClient(await signIn()).join(body));
      expect(await createSeatClient(await signIn({ jti: 'renewed' })).join(body)).toBe(
        tickets.at(-1),
      );
    }
    expect(new Set(tickets).size).toBe(4);
  });

  test('is off by default, and once on, earlier tickets of a subject yield one session', async () => {
    const fleet = await createFleet(testApp.admin, { pods: {} });
    const [first, second] = [await fleet.join(USER), await fleet.join(USER)];
    expect(second).not.toBe(first);
    await expectSuccess(
      testApp.admin.patch(`/api/v1/admin/workspaces/${fleet.workspace.id}`, {
        one_per_subject: true,
      }),
    );
    await fleet.putPod('pod-a', { seats: 2 });
    expect(await fleet.poll(first, USER)).toEqual(await fleet.poll(second, USER));
    expect(await fleet.getStats()).toMatchObject({ seated: 1, reserved: 0 });
  });

  test("one tab's cancel keeps the ticket for a tab that polls, and the last one frees it", async () => {
    const { fleet, firstTab, secondTab } = await createFixture();
    const [ticket] = [await firstTab.join(), await secondTab.join(), await fleet.join()];
    await firstTab.cancel(ticket);
    await testApp.advanceClock(3000);
    await secondTab.getStatus(ticket);
    await testApp.advanceClock(3000);
    expect(await getTicketStatuses(secondTab, ticket)).toEqual(['waiting 1']);
    await secondTab.cancel(ticket);
    await testApp.advanceClock(4100);
    expect(await fleet.getStats()).toMatchObject({ waiting: 1 });
  });

  test("one tab's cancel keeps the ticket for a tab that streams", async () => {
    const { fleet, firstTab, secondTab } = await createFixture();
    const [ticket] = [await firstTab.join(), await secondTab.join()];
    const stream = await openEventStream(secondTab.api, `${SESSIONS_PATH}/queue/${ticket}/events`);
    await firstTab.cancel(ticket);
    await testApp.advanceClock(1000);
    // The event shows that the stream has read the ticket since the clock moved.
    await fleet.patch({ retry_after_s: 4 });
    await stream.waitFor(({ retry_after }) => retry_after === 4);
    await testApp.advanceClock(5000);
    expect(await getTicketStatuses(secondTab, ticket)).toEqual(['waiting 1']);
    stream.close();
  });

  test("one tab's deferred end keeps a session that another tab shares", async () => {
    const { fleet, firstTab, secondTab } = await createFixture();
    await fleet.putPod('pod-a', { seats: 1 });
    const [session] = [await firstTab.mint(), await secondTab.mint()];
    await fleet.api
      .as(session.session_token)
      .delete(`${SESSIONS_PATH}/${session.session_id}?defer=true`);
    await testApp.advanceClock(10_000);
    expect(await fleet.isLive(session)).toBe(true);
  });
});

test('the subject indexes hold exactly the live tickets and sessions that have a subject', async () => {
  const fleet = await createFleet(testApp.admin);
  const countEntries = async (indexName: string) => {
    const counts = await testApp.sendToRedisMasters(async (redis) =>
      Promise.all((await redis.keys(`*${fleet.id}:${indexName}`)).map((key) => redis.zcard(key))),
    );
    return counts[0] ?? 0;
  };
  const getCounts = async () => [
    await countEntries('subject-tickets'),
    await countEntries('subject-sessions'),
  ];
  await fleet.mint({ subject: 'a' });
  const [ticket] = [
    await fleet.join({ subject: 'a' }),
    await fleet.join({ subject: 'b' }),
    await fleet.join(),
  ];
  expect(await getCounts()).toEqual([2, 1]);
  await fleet.putPod('pod-a', { seats: 2 });
  await fleet.poll(ticket);
  expect(await getCounts()).toEqual([1, 2]);
  await fleet.drain();
  await fleet.removePod('pod-a');
  expect(await getCounts()).toEqual([0, 0]);
});
