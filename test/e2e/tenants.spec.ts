import { describe, expect, test } from '@jest/globals';
import { useTestApp } from '../support/test-app.js';
import { expectSuccess, getErrorSummary } from '../support/api.js';
import { trustIssuer } from '../support/issuer.js';
import { createTenant } from '../support/tenants.js';

const { admin } = useTestApp();
const ACCOUNTS = '/api/v1/admin/accounts';
const WORKSPACES = '/api/v1/admin/workspaces';
const ME = '/api/v1/me';

describe('accounts', () => {
  test('an account is created, read, renamed and deleted', async () => {
    const { status, body: account } = await admin.post(ACCOUNTS, { name: 'Café 北京' });
    const path = `${ACCOUNTS}/${account.id}`;
    expect([status, account.name]).toEqual([201, 'Café 北京']);
    expect(await expectSuccess(admin.patch(path, {}))).toEqual(account);
    await expectSuccess(admin.patch(path, { name: 'Renamed' }));
    expect(await expectSuccess(admin.get(path))).toEqual({
      ...account,
      version: expect.any(String),
      name: 'Renamed',
    });
    expect((await admin.delete(path)).status).toBe(204);
    for (const reply of [admin.get(path), admin.patch(path, { name: 'x' }), admin.delete(path)]) {
      expect(await getErrorSummary(reply)).toBe('404 not_found');
    }
  });

  test('deleting an account ends its workspaces and every credential of theirs', async () => {
    const { workspace, secret, issueAccountKey, createBrowserSession } = await createTenant(admin);
    const { signIn, path } = await trustIssuer(admin, workspace.account_id);
    const clients = [secret, await issueAccountKey(), await createBrowserSession(), await signIn()];
    for (const client of clients) await expectSuccess(client.get(ME));

    await expectSuccess(admin.delete(`${ACCOUNTS}/${workspace.account_id}`));

    for (const client of clients)
      expect(await getErrorSummary(client.get(ME))).toBe('401 unauthorized');
    expect(await getErrorSummary(admin.get(`${WORKSPACES}/${workspace.id}`))).toBe('404 not_found');
    expect(await getErrorSummary(admin.get(path))).toBe('404 not_found');
  });
});

describe('workspaces', () => {
  test('a workspace needs only a name, and then gets an account of its own', async () => {
    const { status, body } = await admin.post(WORKSPACES, { name: 'Clinic', personas: null });
    expect(status).toBe(201);
    expect(body).toEqual({
      id: expect.stringMatching(/^ws_/),
      name: 'Clinic',
      max_priority_follows_priority: true,
      max_seats: null,
      guaranteed_seats: 0,
      weight: 1,
      max_waiting: null,
      version: expect.any(String),
      account_id: expect.any(String),
      fleet_id: null,
      personas: null,
      priority: 0,
      max_priority: 0,
      max_active: null,
      one_per_subject: false,
      gate: null,
      created_at: expect.stringMatching(/Z$/),
    });
    expect((await expectSuccess(admin.get(`${ACCOUNTS}/${body.account_id}`))).name).toBe('Clinic');
  });

  test('a PATCH changes what it names, and null clears', async () => {
    const { workspace } = await createTenant(admin, {
      personas: ['mei'],
      max_active: 5,
      priority: 2,
    });
    const path = `${WORKSPACES}/${workspace.id}`;
    await expectSuccess(admin.patch(path, { personas: null, max_active: 7 }));
    expect(await expectSuccess(admin.get(path))).toEqual({
      ...workspace,
      version: expect.any(String),
      personas: null,
      max_active: 7,
    });
    expect(
      await expectSuccess(admin.patch(path, { priority: null, max_active: null })),
    ).toMatchObject({
      priority: 0,
      max_active: null,
    });
    for (const field of ['name', 'account_id']) {
      expect(await getErrorSummary(admin.patch(path, { [field]: null }))).toBe(
        '400 validation_error',
      );
    }
  });

  test('max_priority follows priority until it is set, and is never below it', async () => {
    const { workspace } = await createTenant(admin, { priority: 2 });
    const path = `${WORKSPACES}/${workspace.id}`;
    const getMaxPriorityAfter = async (patch: object) =>
      (await expectSuccess(admin.patch(path, patch))).max_priority;
    expect(await getMaxPriorityAfter({ priority: 4 })).toBe(4);
    expect(await getMaxPriorityAfter({ max_priority: 6 })).toBe(6);
    expect(await getMaxPriorityAfter({ priority: 1 })).toBe(6);
    expect(await getErrorSummary(admin.patch(path, { priority: 7 }))).toBe('400 validation_error');
    expect(await getMaxPriorityAfter({ max_priority: null })).toBe(1);
  });

  test.each([
    ['name', { name: undefined }],
    ['name', { name: 'x'.repeat(129) }],
    ['fleet_id', { fleet_id: 'fl_unknown' }],
    ['account_id', { account_id: 'acct_unknown' }],
    ['priority', { priority: 10 }],
    ['max_priority', { priority: 5, max_priority: 4 }],
    ['personas', { personas: 'mei' }],
    ['prioirty', { prioirty: 1 }],
  ])('an invalid %s is rejected by name (%#)', async (field, fields) => {
    const { status, body } = await admin.post(WORKSPACES, { name: 'Bad', ...fields });
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(field)]);
  });

  test('a list can be narrowed to an account, and its pages hold each workspace once', async () => {
    const { id: account_id } = await expectSuccess(admin.post(ACCOUNTS, { name: 'Chain' }));
    const made = await Promise.all(
      ['a', 'b', 'c'].map((name) => expectSuccess(admin.post(WORKSPACES, { name, account_id }))),
    );
    const list = `${WORKSPACES}?account_id=${account_id}&limit=2`;
    const first = await expectSuccess(admin.get(list));
    const second = await expectSuccess(admin.get(`${list}&cursor=${first.next_cursor}`));
    expect([first.data.length, second.data.length, second.next_cursor]).toEqual([2, 1, null]);
    expect([...first.data, ...second.data]).toEqual(expect.arrayContaining(made));
    expect(await getErrorSummary(admin.get(`${WORKSPACES}?account_id=%00`))).toBe(
      '400 validation_error',
    );
  });

  test('a key made while its workspace is being deleted is rejected or deleted too', async () => {
    const { workspace } = await createTenant(admin);
    const create = () =>
      admin.post('/api/v1/admin/keys', { kind: 'staff', workspace_id: workspace.id });
    const creations = Array.from({ length: 5 }, create);
    const deletion = expectSuccess(admin.delete(`${WORKSPACES}/${workspace.id}`));
    creations.push(...Array.from({ length: 20 }, create));
    await deletion;
    for (const { status } of await Promise.all(creations)) expect([201, 400]).toContain(status);
    expect(
      (await expectSuccess(admin.get(`/api/v1/admin/keys?workspace_id=${workspace.id}`))).data,
    ).toEqual([]);
  });

  test('deleting a workspace ends its keys, and leaves those of its account', async () => {
    const { workspace, secret, issueAccountKey } = await createTenant(admin);
    const wide = await issueAccountKey();
    await expectSuccess(secret.get(ME));
    await expectSuccess(admin.delete(`${WORKSPACES}/${workspace.id}`));
    expect(await getErrorSummary(secret.get(ME))).toBe('401 unauthorized');
    expect(await getErrorSummary(admin.get(`/api/v1/admin/keys/${secret.keyId}`))).toBe(
      '404 not_found',
    );
    expect((await expectSuccess(wide.get(ME))).workspaces).toEqual([]);
  });

  test('a workspace that moves to another account is inaccessible to the old account', async () => {
    const { workspace, issueAccountKey } = await createTenant(admin);
    const wide = await issueAccountKey();
    const browser = admin.as(
      (await expectSuccess(wide.post('/api/v1/browser-sessions', { workspace_id: workspace.id })))
        .token,
    );
    await expectSuccess(browser.get(ME));
    const { id: account_id } = await expectSuccess(admin.post(ACCOUNTS, { name: 'Buyer' }));
    await expectSuccess(admin.patch(`${WORKSPACES}/${workspace.id}`, { account_id }));
    expect(await getErrorSummary(wide.get(`/api/v1/keys?workspace_id=${workspace.id}`))).toBe(
      '403 forbidden',
    );
    expect(await getErrorSummary(browser.get(ME))).toBe('401 unauthorized');
  });
});
