// Plain JavaScript, because the set-up script needs it before anything is installed or built.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

/** Where the set-up script puts a Redis from conda-forge, relative to the checkout. */
export const CONDA_PREFIX = '.redis';

const CANDIDATES = [
  'valkey-server',
  'redis-server',
  join(import.meta.dirname, '../../..', CONDA_PREFIX, 'bin/redis-server'),
];

/** @returns {string | undefined} The command that starts Valkey or Redis 7+, if one is installed. */
export function findRedisProgram() {
  return CANDIDATES.find((program) => {
    const { stdout } = spawnSync(program, ['--version'], { encoding: 'utf8', env: process.env });
    return Number(/v=(\d+)/.exec(stdout ?? '')?.[1]) >= 7;
  });
}
