import { expect, test } from '@jest/globals';
import { expectSuccess, getErrorSummary } from '../support/api.js';
import { createKey, createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';

const KEYS_PATH = '/api/v1/admin/keys';
const testApp = useTestApp();
const { admin } = testApp;

test('an operator key has no owner, has the scope operator, and works until it is revoked', async () => {
  await createTenant(admin);
  const key = await expectSuccess(admin.post(KEYS_PATH, { kind: 'operator' }));
  expect(key).toMatchObject({ key: expect.stringMatching(/^ok_/), scopes: ['operator'] });
  const operator = admin.as(key.key);
  const { data } = await expectSuccess(operator.get(`${KEYS_PATH}?kind=operator`));
  expect(data).toMatchObject([
    { id: key.id, workspace_id: null, account_id: null, fleet_id: null },
  ]);

  await expectSuccess(admin.delete(`${KEYS_PATH}/${key.id}`));
  expect(await getErrorSummary(operator.get(KEYS_PATH))).toBe('401 unauthorized');
});

test("operator keys and tenants' keys share neither owners nor scopes", async () => {
  const { workspace, secret } = await createTenant(admin);
  for (const [body, field] of [
    [{ kind: 'operator', workspace_id: workspace.id }, 'workspace_id'],
    [{ kind: 'operator', scopes: ['keys:manage'] }, 'scopes'],
    [{ kind: 'secret', workspace_id: workspace.id, scopes: ['operator'] }, 'scopes'],
    [{ kind: 'secret', workspace_id: workspace.id, scopes: ['metrics:read'] }, 'scopes'],
  ]) {
    expect((await admin.post(KEYS_PATH, body)).body.error.details).toEqual({ field });
  }
  expect((await secret.post('/api/v1/keys', { kind: 'operator' })).status).toBe(403);
  const patch = { scopes: ['operator'] };
  expect((await secret.patch(`/api/v1/keys/${secret.keyId}`, patch)).status).toBe(400);
});

test('an expiring operator key cannot extend its own access', async () => {
  const expires_at = new Date(testApp.nowMs + 60_000).toISOString();
  const operator = await createKey(admin, 'operator', { expires_at });
  const ownPath = `${KEYS_PATH}/${operator.keyId}`;
  expect((await operator.patch(ownPath, { expires_at: null })).status).toBe(403);
  expect((await operator.post(KEYS_PATH, { kind: 'operator' })).status).toBe(403);
  expect((await operator.post(KEYS_PATH, { kind: 'operator', expires_at })).status).toBe(201);
});
