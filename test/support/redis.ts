import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { Redis } from 'ioredis';
import { findRedisProgram } from '../../src/bootstrap/embedded/redis-program.js';
import { findFreePort, createTempDirectory } from './temp-resources.js';
import { waitUntil } from './wait-until.js';

const SLOT_COUNT = 16_384;
const MASTER_COUNT = 3;

/** A temporary loopback Redis with the documented configuration. Data survives a restart. */
export async function startRedis(options: Record<string, string | number> = {}) {
  const [directory, port] = [createTempDirectory(), await findFreePort()];
  const settings = { port, bind: '127.0.0.1', appendonly: 'yes', save: '', ...options };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const client = new Redis(port, '127.0.0.1', { retryStrategy: () => 10, lazyConnect: true });
  client.on('error', () => undefined);
  let child: ChildProcess;

  async function start() {
    child = spawn(findRedisProgram()!, args, { cwd: directory, stdio: 'ignore' });
    await waitUntil(() => client.ping());
  }

  async function stop(signal: NodeJS.Signals = 'SIGKILL') {
    if (child.exitCode !== null || child.signalCode !== null) return;
    child.kill(signal);
    await once(child, 'exit');
  }

  await start();
  return {
    url: `redis://127.0.0.1:${port}`,
    port,
    directory,
    client,
    child: () => child,
    start,
    stop,
    async remove() {
      client.disconnect();
      await stop();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}

export type RedisServer = Awaited<ReturnType<typeof startRedis>>;

/** Three masters, each with this many replicas. `urls` is a value for `REDIS_CLUSTER_URLS`. */
export async function startRedisCluster({ replicas = 0, nodeTimeoutMs = 2000 } = {}) {
  const nodes: (RedisServer & { busPort: number })[] = [];
  while (nodes.length < MASTER_COUNT * (1 + replicas)) {
    const busPort = await findFreePort();
    const node = await startRedis({
      'cluster-enabled': 'yes',
      'cluster-port': busPort,
      'cluster-node-timeout': nodeTimeoutMs,
      'repl-diskless-sync-delay': 0,
    });
    for (const { port, busPort } of nodes) {
      await node.client.call('CLUSTER', 'MEET', '127.0.0.1', port, busPort);
    }
    nodes.push({ ...node, busPort });
  }

  const getFirstSlot = (index: number) => Math.round((index * SLOT_COUNT) / MASTER_COUNT);
  for (const [index, { client }] of nodes.entries()) {
    if (index < MASTER_COUNT) {
      await client.call(
        'CLUSTER',
        'ADDSLOTSRANGE',
        getFirstSlot(index),
        getFirstSlot(index + 1) - 1,
      );
    } else {
      const master = await nodes[index % MASTER_COUNT]!.client.cluster('MYID');
      await waitUntil(() => client.cluster('REPLICATE', master));
      await waitUntil(async () => (await client.info()).includes('master_link_status:up'));
    }
  }
  for (const { client } of nodes) {
    await waitUntil(
      async () => (await client.cluster('INFO')).includes('cluster_state:ok'),
      30_000,
    );
  }

  return {
    urls: nodes.map(({ url }) => url).join(','),
    nodes,
    remove: () => Promise.all(nodes.map((node) => node.remove())),
  };
}

export type RedisCluster = Awaited<ReturnType<typeof startRedisCluster>>;
