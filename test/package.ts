// Installs the package in an empty directory, and uses it as a new user would. It installs the
// tarball of `npm pack`.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

import { createTempDirectory } from './support/temp-resources.js';
import { waitUntil } from './support/wait-until.js';

const CLIENT_SOURCE = `
import { AnteroomError, type Session, verifyWebhook, waitForSeat } from 'anteroom/client';

export async function useSeat(url: string, key: string): Promise<string> {
  const session: Session = await waitForSeat({ url, key });
  await session.end();
  // @ts-expect-error: fails to compile unless \`Session\` resolves to its declared type.
  void session.unknownField;
  const errorCode = await verifyWebhook('{}', {}, 'secret').catch((error: AnteroomError) => error.code);
  return session.status + ' ' + errorCode;
}`;

const installDirectory = createTempDirectory();
/** Excludes this checkout's `node_modules/.bin` and any server settings. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) =>
      /^(HOME|TMPDIR|NODE_EXTRA_CA_CERTS|npm_config_(registry|cache|userconfig)|\w+_proxy)$/i.test(
        name,
      ),
    ),
  ),
  PATH: process.env.PATH?.replace(/[^:]*node_modules\/\.bin:/g, ''),
  PORT: '0',
  SCARF_ANALYTICS: 'false',
};

function runProgram(program: string, args: string[], cwd = installDirectory) {
  return execFileSync(program, args, { cwd, env, encoding: 'utf8', timeout: 600_000 }).trim();
}

function installPackage() {
  const source = join(
    installDirectory,
    runProgram('npm', ['pack', '--silent', '--pack-destination', installDirectory], '.'),
  );
  writeFileSync(join(installDirectory, 'package.json'), '{"type": "module"}');
  runProgram('npm', [
    'install',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
    '--prefer-offline',
    source,
  ]);
}

async function checkPages(url: string) {
  const page = await (await fetch(`${url}/console`)).text();
  const assets =
    page.match(/\/assets\/[^"]+/g) ?? assert.fail('The console page references no assets.');
  for (const path of [...assets, '/docs', '/docs/swagger-ui-bundle.js', '/openapi.json']) {
    const response = await fetch(url + path);
    assert.equal(response.status, 200, path);
    await response.arrayBuffer();
  }
}

function checkClient(url: string) {
  writeFileSync(join(installDirectory, 'seat.ts'), CLIENT_SOURCE);
  runProgram(resolve('node_modules/.bin/tsc'), ['--strict', '--module', 'nodenext', 'seat.ts']);
  const credentials = JSON.parse(
    readFileSync(join(installDirectory, '.anteroom/credentials.json'), 'utf8'),
  );
  const script = `import('./seat.js').then((m) => m.useSeat(...process.argv.slice(1))).then(console.log)`;
  const output = runProgram(process.execPath, ['-e', script, url, credentials.publishable_key]);
  assert.equal(output, 'ready invalid_signature');
}

async function withServer(check: (url: string) => Promise<void>) {
  // In its own process group, so that SIGINT can be sent to the group, as Ctrl-C does.
  const server = spawn('npx', ['--no', 'anteroom'], {
    cwd: installDirectory,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(server, 'close');
  let output = '';
  server.stdout.on('data', (text) => (output += text));
  try {
    await check(await waitUntil(() => /listening on (\S+)\n/.exec(output)?.[1], 60_000));
  } finally {
    if (server.exitCode === null) process.kill(-server.pid!, 'SIGINT');
    await closed;
  }
}

try {
  installPackage();
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  assert.equal(runProgram('npx', ['--no', '--', 'anteroom', '--version']), version);
  await withServer(async (url) => {
    await checkPages(url);
    checkClient(url);
  });
  console.log('The installed package serves, and its client works.');
} finally {
  rmSync(installDirectory, { recursive: true, force: true });
}
