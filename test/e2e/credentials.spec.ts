import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { DataSource } from 'typeorm';
import { useTestApp } from '../support/test-app.js';
import { expectSuccess, getErrorSummary } from '../support/api.js';
import { createFleet, SESSIONS_PATH } from '../support/fleet.js';
import { trustIssuer } from '../support/issuer.js';
import { createTenant } from '../support/tenants.js';

const testApp = useTestApp();
const { admin, anonymous } = testApp;
const ME = '/api/v1/me';
const KEYS = '/api/v1/keys';
const BROWSER_SESSIONS = '/api/v1/browser-sessions';

describe('the Authorization header', () => {
  test('the Bearer scheme is case-insensitive, and other schemes are rejected', async () => {
    const { credential: key } = (await createTenant(admin)).secret;
    const getStatus = async (authorization: string) =>
      (await anonymous.get(ME, { authorization })).status;
    for (const valid of [`bearer ${key}`, `BEARER  ${key} `])
      expect(await getStatus(valid)).toBe(200);
    for (const invalid of ['', 'Bearer', key!, `Basic ${key}`, `Bearer ${key} x`, 'Bearer a.b.c']) {
      expect(await getStatus(invalid)).toBe(401);
    }
  });

  test('an invalid credential is rejected before the body is validated', async () => {
    const reply = await anonymous.as('sk_wrong').post(KEYS, '{not json');
    expect([await getErrorSummary(reply), reply.headers['www-authenticate']]).toEqual([
      '401 unauthorized',
      'Bearer',
    ]);
  });

  test('a credential with any one character changed, or truncated, is rejected', async () => {
    const { workspace, secret, createBrowserSession } = await createTenant(admin);
    const { signIn } = await trustIssuer(admin, workspace.account_id);
    const clients = [admin, secret, await createBrowserSession(), await signIn()];
    for (const client of clients) await expectSuccess(client.get(ME));
    const credentials = fc.constantFrom(...clients.map(({ credential }) => credential!));
    await fc.assert(
      fc.property(credentials, fc.nat(), fc.boolean(), async (valid, seed, cut) => {
        // Not the last character, some of whose bits base64 ignores.
        const at = seed % (valid.length - 1);
        const rest = cut ? '' : (valid[at] === 'a' ? 'b' : 'a') + valid.slice(at + 1);
        const reply = anonymous.as(valid.slice(0, at) + rest).get(ME);
        expect(await getErrorSummary(reply)).toBe('401 unauthorized');
      }),
      { seed: 3, numRuns: 150 },
    );
  });

  test('SQL holds no key in plaintext', async () => {
    const { secret } = await createTenant(admin);
    const rows = JSON.stringify(
      await testApp.server.app.get(DataSource).query('SELECT * FROM keys'),
    );
    expect(rows).toContain(secret.keyId);
    expect(rows).not.toContain(secret.credential!.slice(3, 19));
  });
});

describe('naming the workspace', () => {
  test("an account's key must name one of the account's workspaces", async () => {
    const { workspace, issueAccountKey } = await createTenant(admin);
    const { workspace: sibling } = await createTenant(admin, { account_id: workspace.account_id });
    const { workspace: foreign } = await createTenant(admin);
    const accountKey = await issueAccountKey();

    expect((await expectSuccess(accountKey.get(ME))).workspaces.map(({ id }) => id)).toEqual([
      workspace.id,
      sibling.id,
    ]);
    const made = await expectSuccess(
      accountKey.post(KEYS, { kind: 'staff', workspace_id: sibling.id }),
    );
    expect(
      (await expectSuccess(accountKey.get(`${KEYS}/${made.id}?workspace_id=${sibling.id}`))).id,
    ).toBe(made.id);

    for (const unnamed of [
      accountKey.get(KEYS),
      accountKey.post(BROWSER_SESSIONS, { workspace_id: null }),
    ]) {
      expect(await getErrorSummary(unnamed)).toBe('400 workspace_required');
    }
    for (const id of [foreign.id, 'ws_unknown', '%00']) {
      expect(await getErrorSummary(accountKey.get(`${KEYS}?workspace_id=${id}`))).toBe(
        '403 forbidden',
      );
    }
    const notText = accountKey.post(BROWSER_SESSIONS, { workspace_id: { id: sibling.id } });
    expect(await getErrorSummary(notText)).toBe('400 validation_error');
  });

  test("a workspace's key may name its own workspace, and no other of the account", async () => {
    const { workspace, secret } = await createTenant(admin);
    const { workspace: sibling } = await createTenant(admin, { account_id: workspace.account_id });
    expect((await secret.get(`${KEYS}?workspace_id=${workspace.id}`)).status).toBe(200);
    expect(await getErrorSummary(secret.get(`${KEYS}?workspace_id=${sibling.id}`))).toBe(
      '403 forbidden',
    );
  });
});

test('to a caller that names another workspace, a ticket reads expired and stays', async () => {
  const fleet = await createFleet(admin, { pods: {} });
  const { workspace: foreign } = await createTenant(admin);
  const user = await (await trustIssuer(admin, fleet.workspace.account_id)).signIn();
  expect(await getErrorSummary(user.post(SESSIONS_PATH))).toBe('400 workspace_required');
  const { queue_ticket } = await expectSuccess(
    user.post(SESSIONS_PATH, { workspace_id: fleet.workspace.id }),
  );
  const path = `${SESSIONS_PATH}/queue/${queue_ticket}`;

  for (const query of [`?workspace_id=${foreign.id}`, '?workspace_id=a&workspace_id=b']) {
    expect((await expectSuccess(user.get(path + query))).state).toBe('expired');
    expect((await user.delete(path + query)).status).toBe(204);
  }
  expect((await expectSuccess(user.get(`${path}?workspace_id=${fleet.workspace.id}`))).state).toBe(
    'waiting',
  );
});

describe('browser sessions', () => {
  test('its tickets have the priority that it was given, while the workspace allows it', async () => {
    const fleet = await createFleet(admin, { pods: {}, workspace: { max_priority: 5 } });
    await fleet.join({ priority: 3 });
    const browser = await fleet.createBrowserSession({ priority: 5 });
    expect((await expectSuccess(browser.post(SESSIONS_PATH))).position).toBe(1);
    await expectSuccess(
      admin.patch(`/api/v1/admin/workspaces/${fleet.workspace.id}`, { max_priority: 2 }),
    );
    expect((await expectSuccess(browser.post(SESSIONS_PATH))).position).toBe(3);
  });

  test('a browser session has only session:connect, for its workspace, until expires_at', async () => {
    const { workspace, secret } = await createTenant(admin);
    const { status, body } = await secret.post(BROWSER_SESSIONS, { subject: 'ü-7', ttl_s: 2 });
    const browser = anonymous.as(body.token);
    expect([status, Date.parse(body.expires_at)]).toEqual([201, testApp.nowMs + 2000]);
    await testApp.advanceClock(1999);
    expect(await expectSuccess(browser.get(ME))).toMatchObject({
      kind: 'browser',
      scopes: ['session:connect'],
      subject: 'ü-7',
      workspaces: [{ id: workspace.id }],
    });
    await testApp.advanceClock(1);
    expect(await getErrorSummary(browser.get(ME))).toBe('401 unauthorized');
  });

  test.each([
    ['is revoked', 'DELETE', () => undefined],
    ['expires', 'PATCH', () => ({ expires_at: new Date(testApp.nowMs + 1).toISOString() })],
    ['loses sessions:write', 'PATCH', () => ({ scopes: ['keys:manage'] })],
  ])('a browser session is invalidated when its key %s', async (_what, method, createBody) => {
    const { secret, createBrowserSession } = await createTenant(admin);
    const [cached, uncached] = [await createBrowserSession(), await createBrowserSession()];
    await expectSuccess(cached.get(ME));
    await expectSuccess(admin.send(method, `/api/v1/admin/keys/${secret.keyId}`, createBody()));
    await testApp.advanceClock(1);
    expect(await getErrorSummary(cached.get(ME))).toBe('401 unauthorized');
    expect(await getErrorSummary(uncached.get(ME))).toBe('401 unauthorized');
  });

  test("its priority is at most the workspace's max_priority", async () => {
    const { secret } = await createTenant(admin, { max_priority: 4 });
    expect((await secret.post(BROWSER_SESSIONS, { priority: 4 })).status).toBe(201);
    expect(await getErrorSummary(secret.post(BROWSER_SESSIONS, { priority: 5 }))).toBe(
      '403 priority_not_allowed',
    );
  });
});
