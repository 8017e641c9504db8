// Prepares a checkout to run: installs dependencies and Redis, and builds, each only if needed. As
// `prepare`, which npm runs to pack it or to install it from git, it does not install Redis.
// Scripts in package.json call it themselves, because `ignore-scripts=true` skips `pre` scripts.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { CONDA_PREFIX, findRedisProgram } from '../src/bootstrap/embedded/redis-program.js';

const npmEvent = process.env['npm_lifecycle_event'];

/**
 * @param {string} command
 * @returns {boolean} Whether it exited with status 0.
 */
function runCommand(command) {
  // All output goes to stderr, because callers parse the stdout of `npm pack`.
  return spawnSync(command, { shell: true, stdio: ['inherit', 2, 2] }).status === 0;
}

/** @param {string} program */
function isInstalled(program) {
  return runCommand(`command -v ${program} >/dev/null`);
}

/**
 * @param {string} path
 * @returns {number} The latest modification time of `path` and its descendants, or 0.
 */
function getModifiedMs(path) {
  if (!existsSync(path)) return 0;
  const stats = statSync(path);
  const children = stats.isDirectory() ? readdirSync(path) : [];
  return Math.max(stats.mtimeMs, ...children.map((child) => getModifiedMs(join(path, child))));
}

/**
 * @param {string} target
 * @param {string[]} sources
 * @param {string} command
 */
function rebuildIfStale(target, sources, command) {
  if (getModifiedMs(target) >= Math.max(...sources.map(getModifiedMs))) return;
  if (!runCommand(command)) process.exit(1);
}

/** @param {string} command */
async function confirmCommand(command) {
  if (!process.stdin.isTTY) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`Anteroom needs Redis 7+. Run \`${command}\`? [Y/n] `);
  terminal.close();
  return !/^n/i.test(answer.trim());
}

async function needsLocalRedis() {
  const { config } = await import('dotenv');
  const hasExternalRedis = [process.env, config({ processEnv: {}, quiet: true }).parsed].some(
    (environment) => environment?.['REDIS_URL'] || environment?.['REDIS_CLUSTER_URLS'],
  );
  return npmEvent !== 'start' || !hasExternalRedis;
}

async function installRedis() {
  const sudo = process.getuid?.() === 0 ? '' : 'sudo ';
  const conda = `create -y -q -p ./${CONDA_PREFIX} --override-channels -c conda-forge redis-server`;
  const installers = {
    'apt-get': `${sudo}apt-get update -qq && ${sudo}apt-get install -y -qq redis-server`,
    brew: 'brew install valkey',
    micromamba: `micromamba ${conda}`,
    conda: `conda ${conda}`,
  };
  for (const [program, command] of Object.entries(installers)) {
    if (!isInstalled(program) || !(await confirmCommand(command))) continue;
    if (runCommand(command) && findRedisProgram()) return;
  }
  console.error('Install Redis 7+ or Valkey, or set REDIS_URL, and try again.');
  process.exit(1);
}

// An install that omitted devDependencies cannot build.
const isInstalling = ['install', 'ci'].includes(process.env['npm_command'] ?? '');
if (isInstalling && !existsSync('node_modules/@nestjs/cli')) process.exit(0);

rebuildIfStale(
  'node_modules/.package-lock.json',
  ['package-lock.json'],
  'npm ci --include=dev --ignore-scripts --no-audit --loglevel=error',
);
if (npmEvent !== 'prepare' && !findRedisProgram() && (await needsLocalRedis()))
  await installRedis();
// `dist/web` is built last, so an interrupted build is repeated.
rebuildIfStale('dist/web', ['src', 'libs', 'package-lock.json'], 'npm run --silent build');
