import { expect, test } from '@jest/globals';
import { expectSuccess, getErrorSummary } from '../support/api.js';
import { createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';
import { ENDPOINTS_PATH } from '../support/webhooks.js';

const PATH = '/api/v1/portal-sessions';
const testApp = useTestApp();

test('a portal token has only webhooks:manage, creates no token, and expires after an hour', async () => {
  const { secret, workspace } = await createTenant(testApp.admin);
  const { status, body } = await secret.post(PATH);
  expect([status, body.url]).toEqual([201, `${testApp.server.url}/portal#${body.token}`]);
  expect(Date.parse(body.expires_at)).toBe(testApp.nowMs + 3_600_000);

  const portal = secret.as(body.token);
  const me = await expectSuccess(portal.get('/api/v1/me'));
  expect(me).toMatchObject({ kind: 'portal', scopes: ['webhooks:manage'] });
  expect(JSON.stringify(me)).toContain(workspace.id);
  expect(await getErrorSummary(portal.post(PATH))).toBe('403 forbidden');
  await testApp.advanceClock(3_599_000);
  expect((await portal.get(ENDPOINTS_PATH)).status).toBe(200);
  await testApp.advanceClock(1000);
  expect((await portal.get(ENDPOINTS_PATH)).status).toBe(401);
});

test('a portal token is revoked with its key, and is not valid as a browser session', async () => {
  const { secret, issueKey } = await createTenant(testApp.admin);
  const key = await issueKey('secret');
  const { token } = await expectSuccess(key.post(PATH, { ttl_s: 60 }));
  expect((await key.as(token).get(ENDPOINTS_PATH)).status).toBe(200);
  expect((await key.as(token.replace('ps_', 'bs_')).get('/api/v1/me')).status).toBe(401);
  await expectSuccess(secret.delete(`/api/v1/keys/${key.keyId}`));
  expect((await key.as(token).get(ENDPOINTS_PATH)).status).toBe(401);
});
