import { expect, test } from '@jest/globals';
import { decodeJwt } from 'jose';
import { type Api, expectSuccess, getErrorSummary, type Json } from '../../support/api.js';
import { createFleet, SESSIONS_PATH } from '../../support/fleet.js';
import { useTestApp } from '../../support/test-app.js';

const testApp = useTestApp();
const extendSession = (api: Api, session: Json) =>
  api.post(`${SESSIONS_PATH}/${session.session_id}/extend`);
const setMaxSeats = (workspaceId: string, max_seats: number) =>
  expectSuccess(testApp.admin.patch(`/api/v1/admin/workspaces/${workspaceId}`, { max_seats }));

test('an extension moves the expiry to max_session_s from now, with a new token', async () => {
  const fleet = await createFleet(testApp.admin, { settings: { max_session_s: 100 } });
  const session = await fleet.mint({ subject: 'user-1' });
  await testApp.advanceClock(60_000);
  const extended = await expectSuccess(extendSession(await fleet.issueKey('fleet'), session));
  expect(extended.expires_at).toBe(session.expires_at + 60);
  expect(decodeJwt(extended.session_token)).toEqual({
    ...decodeJwt(session.session_token),
    exp: extended.expires_at,
  });

  const heartbeatPath = `${SESSIONS_PATH}/${session.session_id}/heartbeat`;
  await testApp.advanceClock(30_000);
  const oldToken = fleet.api.as(session.session_token);
  expect((await oldToken.post(heartbeatPath)).status).toBe(204);
  expect((await oldToken.post(`${heartbeatPath}?renew_token=true`)).body).toEqual(extended);
  for (let index = 0; index < 3; index++) {
    await testApp.advanceClock(20_000);
    const reply = await fleet.api
      .as(extended.session_token)
      .post(`${heartbeatPath}?renew_token=true`);
    expect(reply.status).toBe(204);
  }
  await testApp.advanceClock(11_000);
  expect(await getErrorSummary(extendSession(fleet.api, session))).toBe('404 not_found');
});

test("another workspace's session is not found", async () => {
  const fleet = await createFleet(testApp.admin);
  const reply = extendSession((await fleet.addTenant()).api, await fleet.mint());
  expect(await getErrorSummary(reply)).toBe('404 not_found');
});

test.each(['the same', 'another'])(
  'a seat is contended by a compatible ticket of %s workspace',
  async (owner) => {
    const fleet = await createFleet(testApp.admin, {
      pods: { 'pod-a': { seats: 1, personas: ['mei'] } },
    });
    const waiter = owner === 'another' ? await fleet.addTenant() : fleet;
    const session = await fleet.mint({ persona: 'mei' });
    await waiter.join({ persona: 'kai' });
    expect((await extendSession(fleet.api, session)).status).toBe(200);
    const ticket = await waiter.join({ persona: 'mei' });
    expect(await getErrorSummary(extendSession(fleet.api, session))).toBe('409 seat_contended');
    await waiter.cancel(ticket);
    expect((await extendSession(fleet.api, session)).status).toBe(200);
  },
);

test("a ticket that max_seats holds back contends only for its own workspace's seats", async () => {
  const fleet = await createFleet(testApp.admin, { pods: { 'pod-a': { seats: 3 } } });
  const capped = await fleet.addTenant({ max_seats: 1 });
  const [session, cappedSession] = [await fleet.mint(), await capped.mint(), await capped.join()];
  expect((await extendSession(fleet.api, session)).status).toBe(200);
  expect(await getErrorSummary(extendSession(capped.api, cappedSession))).toBe(
    '409 seat_contended',
  );
});

test('a workspace above its max_seats cannot extend', async () => {
  const fleet = await createFleet(testApp.admin, { pods: { 'pod-a': { seats: 2 } } });
  const [first, second] = [await fleet.mint(), await fleet.mint()];
  await setMaxSeats(fleet.workspace.id, 1);
  expect(await getErrorSummary(extendSession(fleet.api, first))).toBe('409 seat_contended');
  await fleet.endSession(second);
  expect((await extendSession(fleet.api, first)).status).toBe(200);
});
