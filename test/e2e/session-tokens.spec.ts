import { expect, test } from '@jest/globals';
import { calculateJwkThumbprint, createLocalJWKSet, decodeJwt, jwtVerify } from 'jose';
import { useTestApp } from '../support/test-app.js';
import { expectSuccess, getErrorSummary } from '../support/api.js';
import { createFleet, SESSIONS_PATH } from '../support/fleet.js';

const testApp = useTestApp();
const { admin, anonymous } = testApp;
const JWKS = '/.well-known/jwks.json';

test('a pod can check the token with nothing but the JWKS', async () => {
  const fleet = await createFleet(admin);
  const session = await fleet.mint({ persona: 'mei' });
  const jwks = await expectSuccess(anonymous.get(JWKS));
  const { payload, protectedHeader } = await jwtVerify(
    session.session_token,
    createLocalJWKSet(jwks),
  );
  expect(payload).toEqual({
    iss: testApp.server.url,
    sub: session.session_id,
    aud: 'pod-a',
    exp: session.expires_at,
    workspace_id: fleet.workspace.id,
    persona: 'mei',
  });
  expect(protectedHeader.kid).toBe(await calculateJwkThumbprint(jwks.keys[0]));
  expect(jwks.keys[0]).not.toHaveProperty('d');
});

test("a token acts on its own session alone, and cannot be rewritten for another's", async () => {
  const fleet = await createFleet(admin, { pods: { 'pod-a': { seats: 2 } } });
  const [own, other] = [await fleet.mint(), await fleet.mint()];
  const holder = anonymous.as(own.session_token);
  const otherPath = `${SESSIONS_PATH}/${other.session_id}`;
  expect(await getErrorSummary(holder.get(otherPath))).toBe('404 not_found');

  const claims = JSON.stringify({ ...decodeJwt(own.session_token), sub: other.session_id });
  const rewritten = own.session_token.split('.').with(1, Buffer.from(claims).toString('base64url'));
  expect(await getErrorSummary(anonymous.as(rewritten.join('.')).get(otherPath))).toBe(
    '401 unauthorized',
  );
  expect(await getErrorSummary(anonymous.as(`bs_${own.session_token}`).post(SESSIONS_PATH))).toBe(
    '401 unauthorized',
  );

  for (const { session_id } of [own, other])
    await expectSuccess(holder.delete(`${SESSIONS_PATH}/${session_id}`));
  expect([await fleet.isLive(own), await fleet.isLive(other)]).toEqual([false, true]);
});

test('a token outlives a restart, and not its exp', async () => {
  const session = await (await createFleet(admin, { settings: { max_session_s: 5 } })).mint();
  const heartbeat = () =>
    anonymous.as(session.session_token).post(`${SESSIONS_PATH}/${session.session_id}/heartbeat`);
  await testApp.restart();
  expect((await heartbeat()).status).toBe(204);
  await testApp.advanceClock(session.expires_at * 1000 - testApp.nowMs);
  expect(await getErrorSummary(heartbeat())).toBe('401 unauthorized');
});
