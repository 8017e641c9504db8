import { readFileSync, readdirSync, rmSync } from 'node:fs';
import { afterAll, expect, test } from '@jest/globals';
import { resolveListenConfig } from '../../src/cli/listen-config.js';
import { launch } from '../support/process.js';
import { createTempDirectory } from '../support/temp-resources.js';

const cwd = createTempDirectory();
afterAll(() => rmSync(cwd, { recursive: true }));

async function runCli(args: string[], env = {}) {
  const command = launch({ PORT: '0', ...env }, { cwd, args });
  return { code: await command.exited, output: command.output() };
}

test('--version and --help work with any settings, and write no files', async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(await runCli(['--version'], { PORT: 'x' })).toEqual({ code: 0, output: `${version}\n` });
  const help = { code: 0, output: expect.stringContaining('listen --forward-to') };
  expect(await runCli(['--help'], { PORT: 'x' })).toEqual(help);
  expect(await runCli(['listen', '-h'])).toEqual(help);
  expect(readdirSync(cwd)).toEqual([]);
});

test('--help loads no package, and listen loads no Nest', async () => {
  const getModuleLoadLog = async (...args: string[]) =>
    (await runCli(args, { NODE_DEBUG: 'esm' })).output;
  expect(await getModuleLoadLog('--help')).not.toContain('node_modules');
  const listening = await getModuleLoadLog('listen', '--forward-to', '8080');
  expect(listening).toContain('node_modules/undici');
  expect(listening).not.toContain('@nestjs');
});

test.each([
  ['serv', 2, "Unknown command 'serv'. See anteroom --help."],
  ['--port 80', 2, "Unknown option '--port'. See"],
  ['--key sk_1', 2, '--key is an option of "anteroom listen"'],
  ['listen', 2, 'listen needs --forward-to'],
  ['listen --forward-to', 2, 'argument missing'],
  ['listen --forward-to 8080 more', 2, "Unexpected argument 'more'"],
  ['listen --forward-to ftp://localhost', 1, '--forward-to must be an http'],
  ['listen --forward-to 8080', 1, 'Give --key or ANTEROOM_KEY'],
])('"anteroom %s" is rejected in one line', async (line, code, message) => {
  const result = await runCli(line.split(' '));
  expect(result).toEqual({ code, output: expect.stringContaining(message) });
  expect(result.output.trim()).not.toContain('\n');
});

test.each([
  ['8080', 'http://localhost:8080/'],
  [':8080/hook', 'http://localhost:8080/hook'],
  ['localhost:8080/hook?a=1', 'http://localhost:8080/hook?a=1'],
  ['127.0.0.1:8080', 'http://127.0.0.1:8080/'],
])('--forward-to %s means %s', (forwardTo, href) => {
  expect(resolveListenConfig({ forwardTo }, { ANTEROOM_KEY: 'sk_1' }).target.href).toBe(href);
});

test("options override the environment, and the server's path prefix is kept", () => {
  const options = { forwardTo: '1', url: 'http://localhost/line/', key: 'sk_1', workspace: 'ws_1' };
  const { source, key } = resolveListenConfig(options, { ANTEROOM_URL: '2', ANTEROOM_KEY: 'sk_2' });
  expect(source.href).toBe('http://localhost/line/api/v1/webhook-listener?workspace_id=ws_1');
  expect(key).toBe('sk_1');
});

test('the seed key is not sent to another host', () => {
  expect(() => resolveListenConfig({ forwardTo: '1', url: 'https://queue.example' }, {})).toThrow(
    'another host',
  );
});
