import { execSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { Redis } from 'ioredis';
import { expectSuccess, getErrorSummary } from '../support/api.js';
import { ADMIN_KEY } from '../support/environment.js';
import { createSeatClient, getTicketStatuses } from '../support/fleet.js';
import { launch, type ServerProcess, startProcess } from '../support/process.js';
import { findFreePort, createTempDirectory } from '../support/temp-resources.js';

let dataDir: string;
let servers: ServerProcess[];

beforeEach(() => {
  dataDir = createTempDirectory();
  servers = [];
});

afterEach(async () => {
  for (const server of servers) await server.stop();
  rmSync(dataDir, { recursive: true });
});

const buildEnv = (env = {}) => ({ PORT: '0', DATA_DIR: dataDir, ...env });
const readCredentials = () => JSON.parse(readFileSync(join(dataDir, 'credentials.json'), 'utf8'));

async function startServer(env = {}) {
  servers.push(await startProcess(buildEnv(env)));
  return servers.at(-1)!;
}

async function expectStartupFailure(env = {}) {
  const server = launch(buildEnv(env));
  expect(await server.exited).toBe(1);
  return server.output().trim();
}

async function getRedisPid() {
  const redis = new Redis(join(dataDir, 'redis', 'redis.sock'));
  const info = await redis.info('server');
  redis.disconnect();
  return Number(/process_id:(\d+)/.exec(info)![1]);
}

test('the first start prints a working curl command, keeps keys private, and leaves no child process', async () => {
  const server = await startServer();
  const curl = /^curl .*$/m.exec(server.output())![0];
  const mint = () => JSON.parse(String(execSync(`${curl} --silent --noproxy '*'`))).status;
  expect([mint(), mint(), mint()]).toEqual(['ready', 'ready', 'queued']);

  const { admin_key, secret_key, publishable_key, fleet_id } = readCredentials();
  const operator = server.anonymous.as(admin_key);
  await expectSuccess(operator.patch(`/api/v1/admin/fleets/${fleet_id}`, { idle_s: 20 }));
  for (const key of [admin_key, secret_key, publishable_key]) {
    expect(server.output()).not.toContain(key);
  }
  expect(statSync(dataDir).mode & 0o777).toBe(0o700);
  expect(statSync(join(dataDir, 'credentials.json')).mode & 0o777).toBe(0o600);

  expect(await expectStartupFailure()).toBe(
    `DATA_DIR ${dataDir} is in use by another Anteroom server.`,
  );

  const pid = await getRedisPid();
  expect(await server.stop('SIGINT')).toBe(0);
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  expect(JSON.parse(/^\{.*$/m.exec(server.output())![0])).toMatchObject({
    message: 'PATCH /api/v1/admin/fleets/:id',
    params: { request_id: expect.any(String), action: 'fleet.updated', id: fleet_id },
  });
});

test('every ticket and session survives kill -9 of the server, with its Redis or without', async () => {
  const first = await startServer();
  const clientBefore = createSeatClient(first.anonymous.as(readCredentials().secret_key));
  const sessions = [await clientBefore.mint(), await clientBefore.mint()];
  const tickets: string[] = [];
  for (let count = 0; count < 20; count++) tickets.push(await clientBefore.join());
  const initialCredentials = readCredentials();
  process.kill(await getRedisPid(), 'SIGKILL');
  await first.stop('SIGKILL');

  async function restartAndExpectState() {
    const server = await startServer();
    const client = createSeatClient(server.anonymous.as(initialCredentials.secret_key));
    expect(await getTicketStatuses(client, ...tickets)).toEqual(
      tickets.map((_, index) => `waiting ${index + 1}`),
    );
    for (const session of sessions) expect(await client.isLive(session)).toBe(true);
    expect(readCredentials()).toEqual(initialCredentials);
    return { server, client };
  }

  const second = await restartAndExpectState();
  tickets.push(await second.client.join());
  const orphanPid = await getRedisPid();
  await second.server.stop('SIGKILL');

  await restartAndExpectState();
  expect(await getRedisPid()).not.toBe(orphanPid);
}, 60_000);

test('with ADMIN_KEY there is no seed data, and a different MASTER_KEY is rejected', async () => {
  const server = await startServer({ ADMIN_KEY });
  expect((await expectSuccess(server.admin.get('/api/v1/admin/fleets'))).data).toEqual([]);
  expect(readCredentials).toThrow('ENOENT');
  await server.stop();

  expect(await expectStartupFailure({ ADMIN_KEY, MASTER_KEY: 'x'.repeat(32) })).toMatch(
    /^MASTER_KEY is not/,
  );
});

test('npm start builds a fresh checkout, also with ignore-scripts=true', () => {
  for (const path of ['scripts/setup.js', 'src/bootstrap/embedded/redis-program.js'])
    cpSync(path, join(dataDir, path));
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
  const build = `mkdir -p dist/web && echo 'console.log("started")' > dist/main.js`;
  const manifest = { type: 'module', scripts: { ...scripts, build } };
  writeFileSync(join(dataDir, 'package.json'), JSON.stringify(manifest));
  const env = { PATH: process.env.PATH, npm_config_update_notifier: 'false' };
  const output = execSync('npm start --silent --ignore-scripts', { cwd: dataDir, env });
  expect(String(output)).toBe('started\n');
});

test('an invalid setting in .env fails startup with its name and the reason', async () => {
  writeFileSync(join(dataDir, '.env'), '\ufeffQUEUE_IDLE_S = "soon"\r\n');
  expect(await expectStartupFailure()).toBe('QUEUE_IDLE_S must be an integer from 1 to 86400.');
});

test('without Redis the server logs the cause at once, is live but not ready, and grants no seat', async () => {
  const server = await startServer({ REDIS_URL: `redis://127.0.0.1:${await findFreePort()}` });
  expect(server.output()).toMatch(/Redis is unavailable: connect ECONNREFUSED[^]*listening on/);
  expect((await server.anonymous.get('/healthz')).status).toBe(200);
  expect(await getErrorSummary(server.anonymous.get('/readyz'))).toBe('503 unavailable');
  const mint = await server.anonymous.as(readCredentials().secret_key).post('/api/v1/sessions');
  expect(await getErrorSummary(mint)).toBe('503 unavailable');
  expect(mint.headers['retry-after']).toBe('3');
  expect(await server.stop()).toBe(0);
});
