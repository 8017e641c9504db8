import { expect, jest, test } from '@jest/globals';
import { DatabaseService } from '../../src/infrastructure/database/database.service.js';
import { PubSubService } from '../../src/infrastructure/redis/pub-sub.service.js';
import { AuthenticationService } from '../../src/modules/auth/authentication.service.js';
import { WalkInQueueEntity } from '../../src/modules/walk-in/queues/walk-in-queue.entity.js';
import { WorkspaceEntity } from '../../src/modules/workspaces/workspace.entity.js';
import { WorkspacesService } from '../../src/modules/workspaces/workspaces.service.js';
import { startRedis } from '../support/redis.js';
import { expectSuccess } from '../support/api.js';
import { startReceiver } from '../support/receiver.js';
import { startSecondNode } from '../support/second-node.js';
import { startTcpProxy } from '../support/tcp-proxy.js';
import { createTenant } from '../support/tenants.js';
import { TestApp, useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';
import { createQueue } from '../support/walk-in.js';

const testApp = useTestApp();
const { admin, anonymous } = testApp;
const ME = '/api/v1/me';

test('made-up queue and workspace ids cost no query', async () => {
  const { secret, workspace, issueAccountKey } = await createTenant(admin);
  const [queue, accountKey] = [await createQueue(secret), await issueAccountKey()];
  async function requestMadeUpIds(suffix: string) {
    const replies = [
      await anonymous.get(`/v1/public/queues/${queue.id.slice(0, -2)}x${suffix}`),
      await accountKey.get(`/v1/queues?workspace_id=${workspace.id.slice(0, -2)}x${suffix}`),
    ];
    expect(replies.map(({ status }) => status)).toEqual([404, 403]);
  }
  for (const suffix of 'ab') await requestMadeUpIds(suffix);

  const reader = await testApp.server.app.get(DatabaseService)['reader'];
  const createQueryBuilder = jest.spyOn(reader, 'createQueryBuilder');
  const countQueries = () =>
    createQueryBuilder.mock.calls.filter(
      ([entity]: unknown[]) => entity === WalkInQueueEntity || entity === WorkspaceEntity,
    ).length;
  for (const suffix of 'cdefgh') await requestMadeUpIds(suffix);
  expect(countQueries()).toBe(0);
  await testApp.server.app.get(WorkspacesService).findUncached(workspace.id);
  expect(countQueries()).toBe(1);
  createQueryBuilder.mockRestore();
});

test('a change invalidates only the credentials that depend on its row', async () => {
  await using cleanup = new AsyncDisposableStack();
  const receiver = cleanup.adopt(await startReceiver(), (started) => started.close());
  const [tenant, other] = [await createTenant(admin), await createTenant(admin)];
  const authentication = testApp.server.app.get(AuthenticationService);
  const authenticate = () => authentication.authenticate(`Bearer ${tenant.secret.credential}`);
  // On a busy machine, a late keepalive reply would mark every row stale.
  testApp.server.app.get(PubSubService)['checkConnection'] = () => undefined;
  const principal = await authenticate();

  await expectSuccess(
    tenant.secret.post('/api/v1/webhook-endpoints', {
      url: receiver.createEndpoint().url,
      events: ['*'],
    }),
  );
  await expectSuccess(admin.patch(`/api/v1/admin/workspaces/${other.workspace.id}`, { name: 'B' }));
  await expectSuccess(admin.delete(`/api/v1/admin/keys/${other.secret.keyId}`));
  expect(await authenticate()).toBe(principal);

  await expectSuccess(
    admin.patch(`/api/v1/admin/workspaces/${tenant.workspace.id}`, { name: 'A' }),
  );
  expect((await authenticate())?.workspace?.name).toBe('A');
});

test('a key that is revoked while Redis is unreachable is refused by another node', async () => {
  await using cleanup = new AsyncDisposableStack();
  const redis = await startRedis();
  cleanup.defer(() => redis.remove());
  const proxy = await startTcpProxy(redis.url);
  cleanup.defer(() => proxy.close());
  const isolatedApp = await new TestApp({
    env: { REDIS_URL: proxy.url, REDIS_CLUSTER_URLS: '' },
  }).start();
  cleanup.defer(() => isolatedApp.remove());
  const secondNode = await startSecondNode(isolatedApp);
  cleanup.defer(() => secondNode.stop());
  const { secret } = await createTenant(isolatedApp.admin);
  await expectSuccess(secondNode.via(secret).get(ME));

  proxy.dropTraffic();
  await expectSuccess(isolatedApp.admin.delete(`/api/v1/admin/keys/${secret.keyId}`));
  await waitUntil(async () => (await secondNode.via(secret).get(ME)).status === 401);
  proxy.restoreTraffic();
});
