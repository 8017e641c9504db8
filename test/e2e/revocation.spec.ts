import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { ApiKeyEntity } from '../../src/modules/api-keys/api-key.entity.js';
import { DatabaseService } from '../../src/infrastructure/database/database.service.js';
import { PubSubService } from '../../src/infrastructure/redis/pub-sub.service.js';
import { TestApp, useTestApp } from '../support/test-app.js';
import { type Api, expectSuccess, getErrorSummary } from '../support/api.js';
import { trustIssuer } from '../support/issuer.js';
import { startPostgres } from '../support/postgres.js';
import { startSecondNode } from '../support/second-node.js';
import { createTenant } from '../support/tenants.js';
import { waitUntil } from '../support/wait-until.js';

const ME = '/api/v1/me';
/** Well below the cache TTL, and long enough for a loaded machine. */
const INVALIDATION_TIMEOUT_MS = 5000;

const getStatus = async (client: Api) => (await client.get(ME)).status;

function dropSubscribers(testApp: TestApp) {
  return testApp.sendToRedisMasters((redis) => redis.call('CLIENT', 'KILL', 'TYPE', 'pubsub'));
}

describe('on another node', () => {
  const testApp = useTestApp();
  const { admin } = testApp;
  let other: Awaited<ReturnType<typeof startSecondNode>>;
  beforeAll(async () => void (other = await startSecondNode(testApp)));
  afterAll(() => other.stop());

  async function expectRevoked(clients: Api[], revoke: () => Promise<unknown>) {
    const statuses = () => Promise.all(clients.map((client) => getStatus(other.via(client))));
    expect(await statuses()).toEqual(clients.map(() => 200));
    await revoke();
    await waitUntil(
      async () => (await statuses()).every((status) => status === 401),
      INVALIDATION_TIMEOUT_MS,
    );
  }

  test('a revoked key is rejected, with its browser sessions', async () => {
    const { secret, createBrowserSession } = await createTenant(admin);
    await expectRevoked([secret, await createBrowserSession()], () =>
      expectSuccess(admin.delete(`/api/v1/admin/keys/${secret.keyId}`)),
    );
  });

  test("a new issuer's tokens work, and a deleted one's are rejected", async () => {
    const { signIn, path } = await trustIssuer(
      admin,
      (await createTenant(admin)).workspace.account_id,
    );
    const user = await signIn();
    await waitUntil(
      async () => (await getStatus(other.via(user))) === 200,
      INVALIDATION_TIMEOUT_MS,
    );
    await expectRevoked([user], () => expectSuccess(admin.delete(path)));
  });

  test("a deleted account's keys are rejected", async () => {
    const { workspace, secret, issueAccountKey } = await createTenant(admin);
    await expectRevoked([secret, await issueAccountKey()], () =>
      expectSuccess(admin.delete(`/api/v1/admin/accounts/${workspace.account_id}`)),
    );
  });

  test("a deleted fleet's keys are rejected", async () => {
    const { id } = await expectSuccess(admin.post('/api/v1/admin/fleets', { name: 'Retired' }));
    const { key } = await expectSuccess(
      admin.post('/api/v1/admin/keys', { kind: 'fleet', fleet_id: id }),
    );
    await expectRevoked([admin.as(key)], () =>
      expectSuccess(admin.delete(`/api/v1/admin/fleets/${id}`)),
    );
  });

  test('a revoked key is rejected even if the node was disconnected during the revocation', async () => {
    const { secret } = await createTenant(admin);
    await expectRevoked([secret], async () => {
      // With no broadcast, as it seems to a node that missed it.
      await testApp.server.app
        .get(DatabaseService)
        .write((sql) => sql.delete(ApiKeyEntity, secret.keyId));
      await dropSubscribers(testApp);
    });
  });
});

// SQLite is in the process, and cannot go down without it.
(process.env.TEST_POSTGRES_URL ? describe : describe.skip)('while PostgreSQL is down', () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  let testApp: TestApp;
  beforeAll(async () => {
    postgres = await startPostgres();
    testApp = await new TestApp({ env: { DATABASE_URL: postgres.url } }).start();
  });
  afterAll(async () => {
    await testApp.remove();
    await postgres.remove();
  });

  test('cached credentials work, a forged key is 401, and an uncached one is 503', async () => {
    const { secret, issueKey, createBrowserSession } = await createTenant(testApp.admin);
    const [browser, uncached] = [await createBrowserSession(), await issueKey('staff')];
    // Requests alternate between the nodes, and each must have seen these.
    for (const cached of [secret, secret, browser, browser]) await getStatus(cached);
    await postgres.stop();
    const { app } = testApp.server;
    const reconnected = new Promise<void>((resolve) => app.get(PubSubService).onReconnect(resolve));
    // On reconnecting, the node marks every cached row stale.
    await dropSubscribers(testApp);
    await reconnected;

    expect([await getStatus(secret), await getStatus(browser)]).toEqual([200, 200]);
    expect(await getStatus(secret.as(`sk_${'0'.repeat(52)}`))).toBe(401);
    expect(await getErrorSummary(uncached.get(ME))).toBe('503 unavailable');
    await postgres.start();
    await waitUntil(async () => (await getStatus(uncached)) === 200);
  });
});
