import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { request } from 'undici';
import { parse, parseAllDocuments } from 'yaml';
import { expectSuccess, type Json } from '../support/api.js';
import { useCleanupStack } from '../support/cleanup-stack.js';
import { createFleet } from '../support/fleet.js';
import { launch } from '../support/process.js';
import { findFreePort } from '../support/temp-resources.js';
import { createKey } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';

const ALERTS_PATH = 'examples/prometheus-alerts.yaml';
/** A `test` that is skipped unless each of `programs` is on the PATH. */
const selectTest = (...programs: string[]) =>
  programs.some((program) => spawnSync(program, ['--version']).error) ? test.skip : test;

const testApp = useTestApp();
const { admin } = testApp;
const cleanups = useCleanupStack();
const createMetricsKey = () => createKey(admin, 'operator', { scopes: ['metrics:read'] });

function startProgram(env: object, options: Parameters<typeof launch>[1]) {
  const program = launch({ ANTEROOM_URL: testApp.server.url, ...env }, options);
  cleanups.defer(() => program.stop('SIGKILL'));
  return program;
}

test('the pod agent registers, admits a session, disconnects it at its end, and drains', async () => {
  const fleet = await createFleet(admin, { pods: {} });
  const env = {
    FLEET_ID: fleet.id,
    FLEET_KEY: (await fleet.issueKey('fleet')).credential,
    PORT: String(await findFreePort()),
    REPORT_MS: '50',
  };
  const agent = startProgram(env, { mainPath: 'examples/pod-agent.ts' });
  await waitUntil(async () => (await fleet.getStats()).seats === 4);

  const session = await fleet.mint();
  const connectToPod = (token: string) =>
    request(session.connect_url, { headers: { authorization: `Bearer ${token}` } });
  expect((await connectToPod('invalid')).statusCode).toBe(401);
  const connection = await connectToPod(session.session_token);

  agent.child.kill('SIGTERM');
  await waitUntil(async () => (await fleet.getStats()).seats === 0);
  expect(await fleet.isLive(session)).toBe(true);
  await fleet.endSession(session);
  expect(await connection.body.text()).toBe('connected\n');
  expect([await agent.exited, agent.output()]).toEqual([0, '']);
  expect((await expectSuccess(admin.get(`${fleet.path}/pods`))).data).toEqual([]);
});

test('the backend claims its seat when notified, before its fallback poll, and frees it', async () => {
  const fleet = await createFleet(admin);
  const holder = await fleet.mint();
  const PORT = String(await findFreePort());
  const listener = startProgram(
    { ANTEROOM_KEY: fleet.secret.credential, DATA_DIR: testApp.env.DATA_DIR },
    { args: ['listen', '--forward-to', `http://127.0.0.1:${PORT}`, '--notify-only'] },
  );
  await waitUntil(() => listener.output().includes('whsec_'));
  const env = { SECRET_KEY: fleet.secret.credential, PORT };
  const backend = startProgram(env, { mainPath: 'examples/notify-backend.ts' });
  await waitUntil(() => backend.output().includes('"status":"queued"'));

  await fleet.endSession(holder);
  await waitUntil(() => backend.output().includes('"status":"ready"'));
  expect(await backend.exited).toBe(0);
  expect(await fleet.getStats()).toMatchObject({ seated: 0, waiting: 0 });
}, 60_000);

test("the KEDA trigger's request reads the demand with a metrics:read key", async () => {
  const documents = parseAllDocuments(readFileSync('examples/keda.yaml', 'utf8'));
  const [authentication, scaledObject] = documents.map((document): Json => document.toJS());
  const [{ metadata, authenticationRef }] = scaledObject.spec.triggers;
  expect(authenticationRef.name).toBe(authentication.metadata.name);

  const fleet = await createFleet(admin, { pods: {} });
  await Promise.all([fleet.join(), fleet.join()]);
  const path = new URL(metadata.url).pathname.replace('FLEET_ID', fleet.id);
  const reply = await expectSuccess((await createMetricsKey()).get(path));
  expect(reply).toHaveProperty(metadata.valueLocation, 2);
});

test('the alert rules use only metrics that /metrics serves', async () => {
  await createFleet(admin);
  const { text } = await (await createMetricsKey()).get('/metrics');
  const { rules } = parse(readFileSync(ALERTS_PATH, 'utf8')).groups[0];
  const usedNames: string[] = rules.flatMap(({ expr }: Json) => expr.match(/anteroom_\w+/g) ?? []);
  expect(usedNames.length).toBeGreaterThan(0);
  expect(new Set(usedNames).difference(new Set(text.match(/^\w+/gm)))).toEqual(new Set());
});

selectTest('promtool')('promtool accepts the alert rules', () => {
  const result = spawnSync('promtool', ['check', 'rules', ALERTS_PATH], { encoding: 'utf8' });
  expect(result).toMatchObject({ status: 0, stdout: expect.stringContaining('SUCCESS') });
});

selectTest('curl', 'jq').each([
  ['README.md', ['ready', 'ready', 'queued']],
  ['docs/seat-queue.md', ['ready', 'ready']],
])('the commands of %s leave both seats free', async (path, expectedStatuses) => {
  const fleet = await createFleet(admin, { pods: { 'pod-1': { seats: 2 } } });
  const cwd = testApp.env.DATA_DIR!;
  mkdirSync(join(cwd, '.anteroom'), { recursive: true });
  const credentials = JSON.stringify({ secret_key: fleet.secret.credential });
  writeFileSync(join(cwd, '.anteroom/credentials.json'), credentials);
  const script = readFileSync(path, 'utf8')
    .match(/(?<=```sh\n)[^`]+/g)!
    .filter((block) => block.includes('curl'))
    .join('')
    .replaceAll('127.0.0.1:3000', new URL(testApp.server.url).host);

  const env = { PATH: process.env.PATH };
  const { stdout } = await promisify(execFile)('bash', ['-c', script], { cwd, env });
  expect(stdout.match(/(?<="status": ?")\w+/g)).toEqual(expectedStatuses);
  expect(await fleet.getStats()).toMatchObject({ free: 2, waiting: 0 });
});
