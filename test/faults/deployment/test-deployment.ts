import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { createTestEnvironment } from '../../support/environment.js';
import { startPostgres } from '../../support/postgres.js';
import { type RedisCluster, startRedis, startRedisCluster } from '../../support/redis.js';
import { startTcpProxy, type TcpProxy } from '../../support/tcp-proxy.js';
import { mountVirtualDisk } from './virtual-disk.js';
import { ServerNode } from './server-node.js';

export const TOPOLOGIES = ['embedded', 'two-nodes', 'cluster'] as const;
export type Topology = (typeof TOPOLOGIES)[number];

/** An installation under test. Its components determine which faults can be injected. */
export interface TestDeployment {
  nodes: ServerNode[];
  /** A connection to each Redis server. */
  redisClients: Redis[];
  /**
   * Present without a cluster. `restart` kills Redis, and calls `whileDown` with its data
   * directory.
   */
  standaloneRedis?: { restart(whileDown: (directory: string) => unknown): Promise<void> };
  cluster?: RedisCluster;
  /** One for each node. */
  redisProxies?: TcpProxy[];
  postgres?: { start(): Promise<unknown>; stop(): Promise<unknown>; proxy: TcpProxy };
  disk?: ReturnType<typeof mountVirtualDisk>;
}

export async function getRedisPid(redis: Redis) {
  return Number(/process_id:(\d+)/.exec(await redis.info('server'))![1]);
}

interface DeploymentOptions {
  topology: Topology;
  settings: object;
  /** Whether to mount a virtual disk on `DATA_DIR`, which a fault can fill or revert. */
  usesVirtualDisk: boolean;
}

export async function startDeployment(
  { topology, settings, usesVirtualDisk }: DeploymentOptions,
  cleanup: AsyncDisposableStack,
): Promise<TestDeployment> {
  const env = { ...(await createTestEnvironment()), DATABASE_URL: undefined, ...settings };
  const dataDir = (env as Record<string, string>).DATA_DIR;
  cleanup.defer(() => rmSync(dataDir, { recursive: true, force: true }));
  const disk = usesVirtualDisk ? mountVirtualDisk(dataDir) : undefined;
  cleanup.defer(() => disk?.remove());
  const startStores = {
    embedded: connectEmbeddedStores,
    'two-nodes': startTwoNodeStores,
    cluster: startClusterStores,
  }[topology];
  const { nodeSettings, ...stores } = await startStores(dataDir, cleanup);
  const nodes = nodeSettings.map((nodeEnv) => new ServerNode({ ...env, ...nodeEnv }));
  cleanup.defer(() => Promise.all(nodes.map((node) => node.dispose())));
  await Promise.all(nodes.map((node) => node.start()));
  return { ...stores, nodes, disk };
}

async function connectEmbeddedStores(dataDir: string, cleanup: AsyncDisposableStack) {
  const directory = join(dataDir, 'redis');
  const options = { lazyConnect: true, retryStrategy: () => 50, maxRetriesPerRequest: 600 };
  const client = new Redis(join(directory, 'redis.sock'), options).on('error', () => undefined);
  cleanup.defer(() => client.disconnect());
  // The server restarts its embedded Redis.
  async function restart(whileDown: (directory: string) => unknown) {
    process.kill(await getRedisPid(client), 'SIGKILL');
    await whileDown(directory);
  }
  return { nodeSettings: [{}], redisClients: [client], standaloneRedis: { restart } };
}

async function startTwoNodeStores(_dataDir: string, cleanup: AsyncDisposableStack) {
  const [postgres, redis] = await Promise.all([startProxiedPostgres(cleanup), startRedis()]);
  cleanup.defer(redis.remove);
  const redisProxies = [await startTcpProxy(redis.url), await startTcpProxy(redis.url)];
  for (const proxy of redisProxies) cleanup.defer(proxy.close);
  async function restart(whileDown: (directory: string) => unknown) {
    await redis.stop();
    await whileDown(redis.directory);
    await redis.start();
  }
  return {
    nodeSettings: redisProxies.map(({ url }) => ({
      REDIS_URL: url,
      DATABASE_URL: postgres.proxy.url,
    })),
    redisClients: [redis.client],
    standaloneRedis: { restart },
    redisProxies,
    postgres,
  };
}

async function startClusterStores(_dataDir: string, cleanup: AsyncDisposableStack) {
  const [postgres, cluster] = await Promise.all([
    startProxiedPostgres(cleanup),
    startRedisCluster({ replicas: 1 }),
  ]);
  cleanup.defer(cluster.remove);
  const nodeEnv = { REDIS_CLUSTER_URLS: cluster.urls, DATABASE_URL: postgres.proxy.url };
  const redisClients = cluster.nodes.map(({ client }) => client);
  return { nodeSettings: [nodeEnv, nodeEnv], redisClients, cluster, postgres };
}

async function startProxiedPostgres(cleanup: AsyncDisposableStack) {
  const postgres = await startPostgres();
  cleanup.defer(postgres.remove);
  const proxy = await startTcpProxy(postgres.url);
  cleanup.defer(proxy.close);
  return { ...postgres, proxy };
}
