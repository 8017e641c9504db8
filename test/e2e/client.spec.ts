import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { useTestApp } from '../support/test-app.js';
import { dropResponse, type ProxiedRequest } from '../support/gateway.js';
import {
  MINT_REQUEST,
  POLL_REQUEST,
  STREAM_REQUEST,
  useQueueClients,
} from '../support/queue-clients.js';
import { waitUntil } from '../support/wait-until.js';

const testApp = useTestApp();
const createFixture = useQueueClients(testApp);

const answer =
  (status: number, headers = {}) =>
  ({ response }: ProxiedRequest) =>
    response.writeHead(status, headers).end('<h1>From the gateway</h1>');

test('the built client is one file that imports nothing, under 5 KB gzipped', () => {
  const built = readFileSync('dist/client/index.js', 'utf8');
  expect(built).toContain(' as waitForSeat');
  expect(built).not.toMatch(/\b(import|require)\b/);
  expect(gzipSync(built).length).toBeLessThan(5000);
});

describe('waiting', () => {
  test('the client follows the stream, and claims as soon as the ticket is claimable', async () => {
    const { fleet, holder, gateway, startClient, waitForStream } = await createFixture();
    const ahead = await fleet.join();
    const { session, progress } = startClient();
    await waitForStream();
    await fleet.cancel(ahead);
    await waitUntil(() => progress.some((news) => 'position' in news && news.position === 1));
    await fleet.endSession(holder);

    expect(await session).toMatchObject({ status: 'ready', pod_host: 'pod-a' });
    const [ticket, eta_seconds] = [expect.any(String), expect.any(Number)];
    expect(progress[0]).toEqual({ state: 'waiting', position: 2, ticket, eta_seconds });
    expect(progress.at(-1)).toMatchObject({ state: 'claimable', position: 1 });
    expect([
      gateway.getRequests(MINT_REQUEST).length,
      gateway.getRequests(POLL_REQUEST).length,
    ]).toEqual([2, 0]);
  });

  test.each([
    ['is refused', answer(404)],
    ['is buffered', () => undefined],
    ['is cut', dropResponse],
  ])('it polls when the stream %s', async (_how, fault) => {
    const { fleet, holder, gateway, startClient } = await createFixture();
    gateway.injectFault(STREAM_REQUEST, fault, Infinity);
    const { session } = startClient();
    await waitUntil(() => gateway.getRequests(POLL_REQUEST).length > 0);
    await fleet.endSession(holder);
    expect(await fleet.isLive(await session)).toBe(true);
    expect(gateway.getRequests(STREAM_REQUEST)).toHaveLength(1);
  });

  test('a ticket that expired rejoins, and holds one ticket', async () => {
    const { fleet, holder, startClient, waitForStream } = await createFixture();
    const { session } = startClient();
    await waitForStream();
    await fleet.drain();
    await waitForStream(2);
    expect(await fleet.getStats()).toMatchObject({ waiting: 1 });
    await fleet.endSession(holder);
    expect(await fleet.isLive(await session)).toBe(true);
  });

  test('a ticket that was claimed elsewhere does not rejoin', async () => {
    const { fleet, holder, startClient } = await createFixture();
    const ticket = await fleet.join();
    await fleet.endSession(holder);
    const claimed = await fleet.poll(ticket);
    await expect(startClient({ ticket }).session).rejects.toMatchObject({ code: 'claimed' });
    expect(await fleet.getStats()).toMatchObject({ waiting: 0 });
    expect(await fleet.isLive(claimed)).toBe(true);
  });

  test('the persona, priority and workspace reach the mint and the stream', async () => {
    const { fleet, holder, startClient, waitForStream } = await createFixture({
      workspace: { max_priority: 5 },
    });
    await fleet.join();
    const key = (await fleet.issueAccountKey()).credential!;
    const { session } = startClient({
      key,
      workspaceId: fleet.workspace.id,
      persona: 'mei',
      priority: 5,
    });
    await waitForStream();
    await fleet.endSession(holder);
    const { body } = await fleet.api.get(`/api/v1/sessions/${(await session).session_id}`);
    expect(body.persona).toBe('mei');
  });

  test('an expired credential is refreshed, and the ticket is kept', async () => {
    const { fleet, holder, startClient, waitForStream } = await createFixture();
    const keys = [await fleet.issueKey('device'), await fleet.issueKey('device')];
    const revokedId = keys[0]!.keyId;
    const { session } = startClient({ key: async () => keys.shift()!.credential! });
    await waitForStream();
    await fleet.join();
    await testApp.admin.delete(`/api/v1/admin/keys/${revokedId}`);
    await waitUntil(() => keys.length === 0);
    await fleet.endSession(holder);
    expect(await fleet.isLive(await session)).toBe(true);
  });

  test('a client error rejects with its code, and is not retried', async () => {
    const { fleet, gateway, startClient } = await createFixture({ settings: { max_waiting: 1 } });
    await fleet.join();
    await expect(startClient().session).rejects.toMatchObject({
      code: 'queue_full',
      retryAfterS: 1,
    });
    await expect(startClient({ key: 'pk_wrong' }).session).rejects.toMatchObject({ status: 401 });
    expect(gateway.getRequests(MINT_REQUEST)).toHaveLength(2);
  });

  test.each([{ url: 'not a url' }, { key: '' }, { key: 'pk_\n_1' }, { heartbeatS: 0 }])(
    'the option %j is rejected, and not treated as an outage',
    async (options) => {
      const { startClient } = await createFixture();
      await expect(startClient(options).session).rejects.toMatchObject({ name: 'TypeError' });
    },
  );
});

describe('outages', () => {
  test('it backs off through failures, for no less than Retry-After', async () => {
    const { gateway, startClient } = await createFixture({ free: true });
    gateway.injectFault(MINT_REQUEST, answer(502));
    gateway.injectFault(MINT_REQUEST, ({ response }) => response.destroy());
    gateway.injectFault(MINT_REQUEST, answer(503, { 'retry-after': 1 }));
    const { session, progress } = startClient();
    await session;
    expect(progress).toMatchObject(
      ['bad_reply', 'unreachable', 'bad_reply'].map((code) => ({ error: { code } })),
    );
    const [first, second, third, fourth] = gateway
      .getRequests(MINT_REQUEST)
      .map(({ atMs }) => atMs);
    expect(second! - first!).toBeGreaterThan(100);
    expect(third! - second!).toBeGreaterThan(200);
    expect(fourth! - third!).toBeGreaterThan(990);
  });

  test('lost join and claim responses create no duplicate ticket or session', async () => {
    const { fleet, holder, gateway, startClient, waitForStream } = await createFixture();
    gateway.injectFault(MINT_REQUEST, dropResponse);
    const { session } = startClient();
    await waitForStream();
    expect(await fleet.getStats()).toMatchObject({ waiting: 1 });
    gateway.injectFault(MINT_REQUEST, dropResponse);
    await fleet.endSession(holder);
    expect(await fleet.isLive(await session)).toBe(true);
    expect(await fleet.getStats()).toMatchObject({ seated: 1, waiting: 0 });
  });
});

describe('cancellation', () => {
  test('an abort rejects with its reason, and cancels the ticket', async () => {
    const { fleet, startClient, waitForStream } = await createFixture();
    const { session, abort, ticket } = startClient();
    await waitForStream();
    abort('changed my mind');
    await expect(session).rejects.toBe('changed my mind');
    await waitUntil(async () => (await fleet.getStatus(await ticket())).state === 'expired');
  });

  test('a signal that has already aborted sends nothing', async () => {
    const { gateway, startClient } = await createFixture();
    await expect(startClient({ signal: AbortSignal.abort('late') }).session).rejects.toBe('late');
    expect(gateway.getRequests(/./)).toEqual([]);
  });

  test.each([
    ['session', 'arrives', true],
    ['session', 'is lost', true],
    ['ticket', 'arrives', false],
    ['ticket', 'is lost', false],
  ])('a %s whose reply %s after an abort is released', async (_what, fate, free) => {
    const { fleet, gateway, startClient } = await createFixture({ free });
    gateway.injectFault(MINT_REQUEST, async ({ fetchUpstream: ask, forward: pass, response }) => {
      const reply = await ask();
      abort('gone');
      return fate === 'arrives' ? pass(reply) : response.destroy();
    });
    const { session, abort } = startClient();
    await expect(session).rejects.toBe('gone');
    await waitUntil(() => gateway.getRequests(/^DELETE/)[0]?.response.headersSent);
    expect(await fleet.getStats()).toMatchObject({ seated: free ? 0 : 1, waiting: 0 });
  });

  test('an error in onProgress rejects, and cancels the ticket', async () => {
    const { fleet, startClient } = await createFixture();
    const onProgress = () => JSON.parse('{');
    await expect(startClient({ onProgress }).session).rejects.toMatchObject({
      name: 'SyntaxError',
    });
    await waitUntil(async () => (await fleet.getStats()).waiting === 0);
  });
});

describe('the session', () => {
  test('its heartbeats keep it alive, through failures', async () => {
    const { fleet, gateway, startClient } = await createFixture({
      free: true,
      settings: { session_idle_s: 5 },
    });
    const session = await startClient({ heartbeatS: 0.02 }).session;
    for (let round = 0; round < 3; round++) {
      await testApp.advanceClock(4000);
      const before = gateway.getRequests(/heartbeat/).length;
      gateway.injectFault(/heartbeat/, answer(503));
      await waitUntil(() => gateway.getRequests(/heartbeat/).length > before + 2);
    }
    expect(await fleet.isLive(session)).toBe(true);
  });

  test('end() frees the seat, and an abort after the wait does not', async () => {
    const { fleet, gateway, startClient } = await createFixture({ free: true });
    const waiter = startClient();
    const session = await waiter.session;
    waiter.abort();
    expect(await fleet.isLive(session)).toBe(true);
    gateway.injectFault(/^DELETE/, answer(503));
    await Promise.all([session.end(), session.ended]);
    expect(await fleet.isLive(session)).toBe(false);
  });

  test("extend() updates it, and so does a heartbeat after the backend's extension", async () => {
    const { fleet, startClient } = await createFixture({ free: true });
    const session = await startClient({ key: fleet.api.credential!, heartbeatS: 0.02 }).session;
    const initialExpiryS = session.expires_at;
    await testApp.advanceClock(5000);
    await session.extend();
    expect(session.expires_at).toBe(initialExpiryS + 5);

    await testApp.advanceClock(5000);
    const { body } = await fleet.api.post(`/api/v1/sessions/${session.session_id}/extend`);
    await waitUntil(() => session.session_token === body.session_token);
    expect(session.expires_at).toBe(initialExpiryS + 10);

    await fleet.join();
    await expect(session.extend()).rejects.toMatchObject({ code: 'seat_contended' });
  });

  test("with one_per_subject, two clients get one session, which a third's abort keeps", async () => {
    const { fleet, holder, gateway, startClient, waitForStream } = await createFixture({
      workspace: { one_per_subject: true },
    });
    const key = async () => (await fleet.createBrowserSession({ subject: 'user-1' })).credential!;
    const clients = [startClient({ key }), startClient({ key })];
    await waitForStream(2);
    await fleet.endSession(holder);
    const [first, second] = await Promise.all(clients.map(({ session }) => session));
    expect(second!.session_id).toBe(first!.session_id);

    const third = startClient({ key });
    gateway.injectFault(MINT_REQUEST, (request) => {
      third.abort();
      return request.forward();
    });
    await waitUntil(() => gateway.getRequests(/^DELETE/)[0]?.response.headersSent);
    expect(await fleet.isLive(first)).toBe(true);
  });

  test('it detects that the server has ended it', async () => {
    const { fleet, gateway, startClient } = await createFixture({ free: true });
    const session = await startClient({ heartbeatS: 0.02 }).session;
    await fleet.removePod('pod-a');
    await session.ended;
    expect(gateway.getRequests(/heartbeat/).at(-1)!.response.statusCode).toBe(404);
  });
});
