import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer, type TLSSocket } from 'node:tls';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { readSettings } from '../../src/infrastructure/config/read-settings.js';
import { createConnection } from '../../src/infrastructure/redis/connect.js';
import { verifyRedis } from '../../src/infrastructure/redis/verify-redis.js';
import { startServer } from '../../src/bootstrap/server.js';
import { createTrustedIdentity } from '../support/certificates.js';
import { useCleanupStack } from '../support/cleanup-stack.js';
import { createTestEnvironment } from '../support/environment.js';
import { type RedisServer, startRedis } from '../support/redis.js';
import { findFreePort } from '../support/temp-resources.js';
import { waitUntil } from '../support/wait-until.js';
import { rmSync } from 'node:fs';

const cleanup = useCleanupStack();
let redis: RedisServer;
let clusterNode: RedisServer;
beforeAll(async () => {
  redis = await startRedis();
  await redis.client.acl('SETUSER', 'app', 'on', '>secret', '~other:*', '+@all');
  clusterNode = await startRedis({
    'cluster-enabled': 'yes',
    'cluster-port': await findFreePort(),
    'cluster-announce-ip': '127.0.0.1',
  });
});
afterAll(() => Promise.all([redis.remove(), clusterNode.remove()]));

test.each<[string, () => object]>([
  ['needs REDIS_CLUSTER_URLS', () => ({ REDIS_URL: clusterNode.url })],
  ['it is not a cluster', () => ({ REDIS_CLUSTER_URLS: redis.url })],
  ['password is wrong', () => ({ REDIS_URL: redis.url.replace('//', '//app:wrong@') })],
  ['~anteroom:*', () => ({ REDIS_URL: redis.url.replace('//', '//app:secret@') })],
])('a Redis that cannot be used stops the start: %s', async (cause, getSettings) => {
  const env = { ...(await createTestEnvironment()), ...getSettings() };
  cleanup.defer(() => rmSync((env as Record<string, string>).DATA_DIR, { recursive: true }));
  await expect(startServer(readSettings(env))).rejects.toThrow(cause);
});

test('a Redis that rejects a shebang, as 6.2 does, is reported as too old', async () => {
  const error =
    "-ERR Error compiling script (new function): user_script:1: unexpected symbol near '#'\r\n";
  const proxy = createServer((socket) => {
    const upstream = connect(redis.port, '127.0.0.1');
    pipeline(upstream, socket, () => undefined);
    socket.on('data', (bytes) =>
      bytes.includes('#!lua') ? socket.write(error) : upstream.write(bytes),
    );
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  cleanup.defer(() => proxy.close());
  const url = `redis://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  await expect(verifyRedis({ url })).rejects.toThrow('older than Redis 7.0');
});

test('TLS connections to a cluster send SNI, also to a node that is announced by address', async () => {
  const serverNames = new Set<unknown>();
  const router = createTlsServer(createTrustedIdentity(), (socket: TLSSocket) => {
    serverNames.add(socket.servername);
    pipeline(socket, connect(clusterNode.port, '127.0.0.1'), socket, () => undefined);
  });
  await once(router.listen(0, '127.0.0.1'), 'listening');
  cleanup.defer(() => router.close());
  const { port } = router.address() as AddressInfo;
  await clusterNode.client.config('SET', 'cluster-announce-port', port);
  await clusterNode.client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
  await waitUntil(() => clusterNode.client.set('key', 'value'));

  const client = createConnection({ clusterUrls: [`rediss://localhost:${port}`] }, {});
  cleanup.defer(() => client.disconnect());
  expect(await client.get('key')).toBe('value');
  await client.subscribe('channel');
  expect([...serverNames]).toEqual(['localhost']);
});
