import { describe, expect, test } from '@jest/globals';
import { useTestApp } from '../support/test-app.js';
import { expectSuccess, getErrorSummary } from '../support/api.js';
import { createTenant } from '../support/tenants.js';

const testApp = useTestApp();
const { admin } = testApp;
const ADMIN_KEYS = '/api/v1/admin/keys';
const KEYS = '/api/v1/keys';
const ME = '/api/v1/me';
const getIsoTimeAfter = (ms: number) => new Date(testApp.nowMs + ms).toISOString();

describe("the operator's routes", () => {
  test.each([
    ['secret', 'sk_', 'sessions:write webhooks:manage queues:manage queues:join keys:manage'],
    ['publishable', 'pk_', 'session:connect queues:join'],
    ['device', 'dk_', 'session:connect queues:join'],
    ['staff', 'st_', 'queues:call queues:join'],
  ])(
    'a %s key starts with %s, has its default scopes and is shown once',
    async (kind, prefix, scopes) => {
      const { workspace } = await createTenant(admin);
      const { status, body } = await admin.post(ADMIN_KEYS, { kind, workspace_id: workspace.id });
      const { key, ...view } = body;
      expect([status, key.slice(0, 3), view.scopes.join(' ')]).toEqual([201, prefix, scopes]);
      expect(await expectSuccess(admin.get(`${ADMIN_KEYS}/${view.id}`))).toEqual(view);
      const list = await admin.get(`${ADMIN_KEYS}?workspace_id=${workspace.id}`);
      expect(list.body.data).toEqual([expect.anything(), view]);
      expect(list.text).not.toContain(key.slice(3, -4));
    },
  );

  test.each([
    ['kind', { kind: 'root' }],
    ['workspace_id', { workspace_id: undefined }],
    ['workspace_id', { workspace_id: 'ws_unknown' }],
    ['account_id', { account_id: 'acct_any' }],
    ['account_id', { workspace_id: undefined, account_id: 'acct_any' }],
    ['fleet_id', { kind: 'fleet' }],
    ['fleet_id', { kind: 'fleet', workspace_id: undefined, fleet_id: 'fl_unknown' }],
    ['scopes', { scopes: ['sessions:write'] }],
    ['scopes', { kind: 'secret', scopes: ['operator'] }],
    ['scopes', { kind: 'secret', scopes: ['fleet'] }],
    ['allowed_origins', { allowed_origins: ['localhost:8080'] }],
    ['allowed_origins', { allowed_origins: ['https://localhost/page'] }],
    ['allowed_origins', { allowed_origins: ['https://*.localhost'] }],
    ['joins_per_minute', { joins_per_minute: 0 }],
    ['expires_at', { expires_at: 'tomorrow' }],
  ])('an invalid %s is rejected by name (%#)', async (field, fields) => {
    const { workspace } = await createTenant(admin);
    const key = { kind: 'publishable', workspace_id: workspace.id, ...fields };
    const { status, body } = await admin.post(ADMIN_KEYS, key);
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(field)]);
  });

  test('a change of scopes applies to the next request, and null restores the default', async () => {
    const { secret } = await createTenant(admin);
    const path = `${ADMIN_KEYS}/${secret.keyId}`;
    await expectSuccess(secret.get(KEYS));
    await expectSuccess(admin.patch(path, { scopes: ['queues:manage'] }));
    expect(await getErrorSummary(secret.get(KEYS))).toBe('403 forbidden');
    expect((await expectSuccess(secret.get(ME))).scopes).toEqual(['queues:manage', 'queues:call']);
    await expectSuccess(admin.patch(path, { scopes: null }));
    expect((await secret.get(KEYS)).status).toBe(200);
  });

  test('a PATCH cannot take a key beyond its kind, or change its kind or owner', async () => {
    const { issueKey, workspace } = await createTenant(admin);
    const device = await issueKey('device');
    for (const patch of [
      { scopes: ['keys:manage'] },
      { kind: 'secret' },
      { workspace_id: workspace.id },
    ]) {
      const reply = admin.patch(`${ADMIN_KEYS}/${device.keyId}`, patch);
      expect(await getErrorSummary(reply)).toBe('400 validation_error');
    }
    expect((await expectSuccess(device.get(ME))).scopes).toEqual([
      'session:connect',
      'queues:join',
    ]);
  });

  test('a key works until expires_at, and again once that is cleared', async () => {
    const key = await (
      await createTenant(admin)
    ).issueKey('staff', { expires_at: getIsoTimeAfter(1000) });
    await testApp.advanceClock(999);
    await expectSuccess(key.get(ME));
    await testApp.advanceClock(1);
    expect(await getErrorSummary(key.get(ME))).toBe('401 unauthorized');
    await expectSuccess(admin.patch(`${ADMIN_KEYS}/${key.keyId}`, { expires_at: null }));
    expect((await key.get(ME)).status).toBe(200);
  });
});

describe("a workspace's own keys", () => {
  test('keys:manage makes, lists, changes and revokes them', async () => {
    const { workspace, secret, issueAccountKey } = await createTenant(admin);
    await issueAccountKey();
    const created = await expectSuccess(secret.post(KEYS, { kind: 'staff', name: 'Desk 1' }));
    const staff = admin.as(created.key);
    expect((await expectSuccess(staff.get(ME))).workspaces).toEqual([
      { id: workspace.id, name: workspace.name },
    ]);
    expect(
      (await expectSuccess(secret.patch(`${KEYS}/${created.id}`, { name: 'Desk 2' }))).name,
    ).toBe('Desk 2');
    expect((await expectSuccess(secret.get(KEYS))).data.map(({ id }) => id)).toEqual([
      secret.keyId,
      created.id,
    ]);
    expect((await secret.delete(`${KEYS}/${created.id}`)).status).toBe(204);
    expect(await getErrorSummary(staff.get(ME))).toBe('401 unauthorized');
  });

  test('a caller cannot make, change or revoke a key with scopes that it lacks', async () => {
    const { workspace, secret, issueKey } = await createTenant(admin);
    const manager = await issueKey('secret', {
      scopes: ['keys:manage', 'queues:manage', 'queues:join'],
    });
    const weak = await expectSuccess(
      manager.post(KEYS, { kind: 'secret', scopes: ['queues:call'] }),
    );
    const attempts = [
      manager.post(KEYS, { kind: 'secret' }),
      manager.post(KEYS, { kind: 'publishable' }),
      secret.post(KEYS, { kind: 'fleet' }),
      secret.post(KEYS, { kind: 'secret', account_id: workspace.account_id }),
      manager.patch(`${KEYS}/${weak.id}`, { scopes: ['sessions:write'] }),
      manager.patch(`${KEYS}/${manager.keyId}`, { scopes: null }),
      manager.patch(`${KEYS}/${secret.keyId}`, { scopes: ['queues:join'] }),
      manager.delete(`${KEYS}/${secret.keyId}`),
    ];
    expect(await Promise.all(attempts.map(getErrorSummary))).toEqual(
      attempts.map(() => '403 forbidden'),
    );
    expect((await expectSuccess(secret.get(`${KEYS}/${weak.id}`))).scopes).toEqual(['queues:call']);
  });

  test('an expiring key cannot set a later expiry on any key, itself included', async () => {
    const expires_at = getIsoTimeAfter(60_000);
    const manager = await (await createTenant(admin)).issueKey('secret', { expires_at });
    expect((await expectSuccess(manager.post(KEYS, { kind: 'secret' }))).expires_at).toBe(
      expires_at,
    );
    const later = { kind: 'secret', expires_at: getIsoTimeAfter(60_001) };
    expect(await getErrorSummary(manager.post(KEYS, later))).toBe('403 forbidden');
    const forever = manager.patch(`${KEYS}/${manager.keyId}`, { expires_at: null });
    expect(await getErrorSummary(forever)).toBe('403 forbidden');
  });
});
