// Each function starts a site's proxy on loopback, with its configuration from docs/launches.md.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { request } from 'undici';
import { createTempDirectory, findFreePort } from './temp-resources.js';
import { waitUntil } from './wait-until.js';

interface ProxyTargets {
  anteroomHost: string;
  siteHost: string;
  workspaceId: string;
}

function findExecutable(name: string) {
  const directories = [...(process.env.PATH?.split(delimiter) ?? []), '/usr/sbin'];
  return directories.map((directory) => join(directory, name)).find((path) => existsSync(path));
}

/** If `NGINX` or `CI` is set, a missing executable fails the tests instead of skipping them. */
export const NGINX_PATH =
  process.env.NGINX ?? findExecutable('nginx') ?? (process.env.CI ? 'nginx' : undefined);
export const CADDY_PATH = process.env.CADDY ?? findExecutable('caddy');

function replaceOrThrow(text: string, placeholder: string, value: string) {
  if (text.includes(placeholder)) return text.replaceAll(placeholder, value);
  throw new Error(`The configuration in docs/launches.md has no "${placeholder}".`);
}

function readConfiguration(language: string, targets: ProxyTargets) {
  const docs = readFileSync('docs/launches.md', 'utf8');
  const block = docs.split('## The gate')[1]!.split(`\`\`\`${language}\n`)[1]!.split('```')[0]!;
  const hosts = { '127.0.0.1:3000': targets.anteroomHost, '127.0.0.1:8080': targets.siteHost };
  return replaceOrThrow(block, 'WORKSPACE_ID', targets.workspaceId).replace(
    /127\.0\.0\.1:\d+/g,
    (host) => hosts[host],
  );
}

async function startProxy(getCommand: (port: number, directory: string) => string[]) {
  const [port, directory] = [await findFreePort(), createTempDirectory()];
  const [program, ...args] = getCommand(port, directory);
  const env = { ...process.env, XDG_CONFIG_HOME: directory, XDG_DATA_HOME: directory };
  const child = spawn(program!, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let errorOutput = '';
  child.stderr.on('data', (chunk) => (errorOutput += chunk));
  await once(child, 'spawn');
  const closed = once(child, 'close');
  async function stop() {
    child.kill();
    await closed;
    rmSync(directory, { recursive: true, force: true });
  }
  const url = `http://127.0.0.1:${port}`;
  await waitUntil(() => request(url).then(({ body }) => body.dump().then(() => true))).catch(
    async (cause) => {
      await stop();
      throw new Error(`${program} did not start: ${errorOutput}`, { cause });
    },
  );
  return { url, stop };
}

export function startNginx(targets: ProxyTargets) {
  return startProxy((port, directory) => {
    const documented = readConfiguration('nginx', targets);
    const server = replaceOrThrow(documented, 'listen 80;', `listen 127.0.0.1:${port};`);
    const tempPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
      .map((name) => `${name}_temp_path ${join(directory, name)};`)
      .join('\n');
    const path = join(directory, 'nginx.conf');
    writeFileSync(
      path,
      `daemon off; master_process off; pid ${join(directory, 'nginx.pid')}; error_log stderr;
       events {}
       http { access_log off; ${tempPaths} ${server} }`,
    );
    return [NGINX_PATH!, '-p', directory, '-e', 'stderr', '-c', path];
  });
}

export function startCaddy(targets: ProxyTargets) {
  return startProxy((port, directory) => {
    const documented = readConfiguration('caddyfile', targets);
    const site = replaceOrThrow(documented, 'shop.example.com', `http://127.0.0.1:${port}`);
    const path = join(directory, 'Caddyfile');
    writeFileSync(path, `{\nadmin off\nauto_https off\ndefault_bind 127.0.0.1\n}\n${site}`);
    return [CADDY_PATH!, 'run', '--config', path];
  });
}

/** The Express app is the site itself, so it forwards what passes the gate to `siteHost`. */
export function startExpress(targets: ProxyTargets) {
  return startProxy((port) => {
    const source = `${readConfiguration('js', targets)}
      import express from 'express';
      express()
        .use(enforceGate)
        .use(async (request, response) => {
          const reply = await fetch('http://${targets.siteHost}' + request.originalUrl);
          response.send(await reply.text());
        })
        .listen(${port}, '127.0.0.1');`;
    return [process.execPath, '--input-type=module', '--eval', source];
  });
}
