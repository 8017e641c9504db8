import { appendFileSync, chmodSync, globSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Redis } from 'ioredis';
import { useCleanupStack } from '../support/cleanup-stack.js';
import { ADMIN_KEY } from '../support/environment.js';
import { createFleet } from '../support/fleet.js';
import { startProcess } from '../support/process.js';
import { getPathWithRedis, PORTABILITY_PROGRAMS } from '../support/redis-programs.js';
import { createTempDirectory } from '../support/temp-resources.js';

const cleanup = useCleanupStack();

function createDataDir() {
  const dataDir = createTempDirectory();
  cleanup.defer(() => rmSync(dataDir, { recursive: true }));
  return dataDir;
}

async function startServer(dataDir: string, env: object = {}) {
  const server = await startProcess({ PORT: '0', DATA_DIR: dataDir, ADMIN_KEY, ...env });
  cleanup.defer(() => server.stop());
  return server;
}

async function readRedisSetting(dataDir: string, name: string) {
  const redis = new Redis(join(dataDir, 'redis/redis.sock'));
  const [, value] = (await redis.config('GET', name)) as string[];
  redis.disconnect();
  return value;
}

test('an existing DATA_DIR keeps its mode, and what is created in it is private', async () => {
  const dataDir = createDataDir();
  chmodSync(dataDir, 0o755);
  await startServer(dataDir);
  const getMode = (name: string) => statSync(join(dataDir, name)).mode & 0o777;
  const names = globSync('*', { cwd: dataDir });
  expect(getMode('.')).toBe(0o755);
  expect(names).toEqual(expect.arrayContaining(['redis', 'anteroom.sqlite-wal', 'master.key']));
  expect(names.filter((name) => getMode(name) & 0o077)).toEqual([]);
});

test('the embedded Redis syncs every write, has a maxmemory, and ignores a missing locale', async () => {
  const dataDir = createDataDir();
  // Redis 7.0 and Valkey start with any locale.
  const newestProgram = PORTABILITY_PROGRAMS.findLast((path) => path.endsWith('redis-server'));
  const PATH = newestProgram ? getPathWithRedis(newestProgram, dataDir) : process.env.PATH;
  await startServer(dataDir, { LANG: 'xx_XX.UTF-8', LC_ALL: 'xx_XX.UTF-8', PATH });
  const maxMemoryBytes = Number(await readRedisSetting(dataDir, 'maxmemory'));
  expect([await readRedisSetting(dataDir, 'appendfsync'), maxMemoryBytes > 0]).toEqual([
    'always',
    true,
  ]);
  expect(maxMemoryBytes).toBeLessThanOrEqual(totalmem() / 2);
});

test('an empty variable does not hide the value in .env', async () => {
  const dataDir = createDataDir();
  writeFileSync(join(dataDir, '.env'), 'EMBEDDED_REDIS_MAXMEMORY_MB=64\n');
  await startServer(dataDir, { EMBEDDED_REDIS_MAXMEMORY_MB: '' });
  expect(await readRedisSetting(dataDir, 'maxmemory')).toBe(String(64 * 2 ** 20));
});

test('an append-only file that ends in zeros is copied aside, repaired and reported', async () => {
  const dataDir = createDataDir();
  const server = await startServer(dataDir);
  const fleet = await createFleet(server.admin, { pods: {} });
  await fleet.join();
  await server.stop();
  const [path] = globSync(`${dataDir}/redis/appendonlydir/*.incr.aof`);
  appendFileSync(path, '*1\r\n$5\r\nMULTI\r\n*3\r\n$3\r\nSET\r\n$9\r\nab' + '\0'.repeat(100_000));
  const damagedSize = statSync(path).size;

  const restarted = await startServer(dataDir);
  expect((await restarted.admin.get(fleet.path)).body.stats).toMatchObject({ waiting: 1 });
  const [backupPath] = globSync(`${dataDir}/redis/*.damaged`);
  expect(statSync(backupPath).size).toBe(damagedSize);
  expect(restarted.output()).toMatch(new RegExp(`100000 zero bytes.*${backupPath}`));
});
