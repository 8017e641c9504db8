import { describe, expect, test } from '@jest/globals';
import { createLocalJWKSet, jwtVerify } from 'jose';
import { useTestApp } from '../../support/test-app.js';
import { type Json, expectSuccess, getErrorSummary } from '../../support/api.js';
import { createFleet, SESSIONS_PATH, getTicketStatuses } from '../../support/fleet.js';

const testApp = useTestApp();
const getSessionPath = (session: Json) => `${SESSIONS_PATH}/${session.session_id}`;

async function createSession(settings: object = {}) {
  const fleet = await createFleet(testApp.admin, { settings: { idle_s: 9000, ...settings } });
  const session = await fleet.mint();
  const heartbeat = () => fleet.api.post(`${getSessionPath(session)}/heartbeat`);
  /** By the fleet's counters, since reading a session would itself enforce its end. */
  async function isSeatedAfter(ms: number) {
    await testApp.advanceClock(ms);
    return (await fleet.getStats()).seated === 1;
  }
  return { fleet, session, heartbeat, isSeatedAfter };
}

test('a token is checked against the JWKS, and is good for its own pod alone', async () => {
  const fleet = await createFleet(testApp.admin);
  const session = await fleet.mint({ persona: 'mei' });
  const keys = createLocalJWKSet(
    await expectSuccess(testApp.anonymous.get('/.well-known/jwks.json')),
  );
  const verify = (audience: string) => jwtVerify(session.session_token, keys, { audience });

  expect((await verify('pod-a')).payload).toEqual({
    iss: testApp.server.url,
    sub: session.session_id,
    aud: 'pod-a',
    exp: session.expires_at,
    workspace_id: fleet.workspace.id,
    persona: 'mei',
  });
  await expect(verify('pod-b')).rejects.toThrow('aud');
});

test('a session is read and heartbeated until it is ended, and ending is always 204', async () => {
  const { fleet, session, heartbeat } = await createSession();
  expect(await expectSuccess(fleet.api.get(getSessionPath(session)))).toEqual({
    session_id: session.session_id,
    workspace_id: fleet.workspace.id,
    pod_host: 'pod-a',
    persona: null,
    started_at: new Date(testApp.nowMs).toISOString(),
    expires_at: session.expires_at,
  });
  expect((await heartbeat()).status).toBe(204);

  for (const path of [
    getSessionPath(session),
    getSessionPath(session),
    `${SESSIONS_PATH}/nonsense`,
  ]) {
    expect((await fleet.api.delete(path)).status).toBe(204);
    expect(await getErrorSummary(fleet.api.get(path))).toBe('404 not_found');
    expect(await getErrorSummary(fleet.api.post(`${path}/heartbeat`))).toBe('404 not_found');
  }
  expect((await fleet.mint()).session_id).not.toBe(session.session_id);
});

test("a session's own token and its fleet's key may end it, and session:connect may not", async () => {
  const { fleet, session } = await createSession();
  const publishable = await fleet.issueKey('publishable');
  expect(await getErrorSummary(publishable.get(getSessionPath(session)))).toBe('403 forbidden');
  expect(await getErrorSummary(publishable.delete(getSessionPath(session)))).toBe('403 forbidden');

  await expectSuccess(fleet.api.as(session.session_token).delete(getSessionPath(session)));
  const next = await fleet.mint();
  expect(next.status).toBe('ready');
  await expectSuccess((await fleet.issueKey('fleet')).delete(getSessionPath(next)));
  expect(await fleet.getStats()).toMatchObject({ seated: 0 });
});

test('to another workspace, fleet or token, a session does not exist', async () => {
  const [{ fleet, session }, other] = [await createSession(), await createSession()];
  for (const foreignClient of [
    (await fleet.addTenant()).api,
    await other.fleet.issueKey('fleet'),
    fleet.api.as(other.session.session_token),
  ]) {
    expect(await getErrorSummary(foreignClient.get(getSessionPath(session)))).toBe('404 not_found');
    expect(await getErrorSummary(foreignClient.post(`${getSessionPath(session)}/heartbeat`))).toBe(
      '404 not_found',
    );
    expect((await foreignClient.delete(getSessionPath(session))).status).toBe(204);
  }
  expect(await fleet.isLive(session)).toBe(true);
});

describe('a session ends by itself', () => {
  test('at max_session_s, if it never sent a heartbeat, and its seat is reassigned', async () => {
    const { fleet, session, isSeatedAfter } = await createSession({ max_session_s: 100 });
    const ticket = await fleet.join();
    expect(session.expires_at).toBe(Math.ceil(testApp.nowMs / 1000) + 100);
    expect(await isSeatedAfter(session.expires_at * 1000 - testApp.nowMs - 1)).toBe(true);
    expect(await isSeatedAfter(1)).toBe(false);
    expect(await getTicketStatuses(fleet, ticket)).toEqual(['claimable 1']);
  });

  test('session_idle_s after its last heartbeat', async () => {
    const { heartbeat, isSeatedAfter } = await createSession();
    await heartbeat();
    await testApp.advanceClock(59_000);
    await heartbeat();
    expect(await isSeatedAfter(59_999)).toBe(true);
    expect(await isSeatedAfter(1)).toBe(false);
  });

  test('session_idle_s after the mint, with require_heartbeat', async () => {
    const { isSeatedAfter } = await createSession({ require_heartbeat: true, session_idle_s: 5 });
    expect(await isSeatedAfter(4999)).toBe(true);
    expect(await isSeatedAfter(1)).toBe(false);
  });

  test('sooner, when session_idle_s is shortened', async () => {
    const { fleet, heartbeat, isSeatedAfter } = await createSession();
    await heartbeat();
    await fleet.patch({ session_idle_s: 5 });
    expect(await isSeatedAfter(4999)).toBe(true);
    expect(await isSeatedAfter(1)).toBe(false);
  });

  test('a full idle timeout after an outage, but no later than max_session_s', async () => {
    const [idle, capped] = [await createSession(), await createSession({ max_session_s: 100 })];
    await idle.heartbeat();
    await testApp.simulateOutage(200_000);
    expect(await capped.isSeatedAfter(0)).toBe(false);
    expect(await idle.isSeatedAfter(59_999)).toBe(true);
    expect(await idle.isSeatedAfter(1)).toBe(false);
  });
});
