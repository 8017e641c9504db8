// Runs Jest with the arguments given. `--postgres` uses a PostgreSQL started here, not SQLite.
// `--cluster` does too, and runs each test on two nodes on a three-master Redis Cluster.
// TEST_REDIS_PROGRAM is the path of the Redis or Valkey to use, in place of the one on the PATH.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createAuthority } from './support/certificates.js';
import { startPostgres } from './support/postgres.js';
import { getPathWithRedis } from './support/redis-programs.js';
import { createTempDirectory } from './support/temp-resources.js';

const args = process.argv.slice(2);
const TEST_CLUSTER = args.includes('--cluster') ? 'true' : undefined;
const postgres = TEST_CLUSTER || args.includes('--postgres') ? await startPostgres() : undefined;
const certificateDirectory = createTempDirectory();
const NODE_EXTRA_CA_CERTS = await createAuthority(certificateDirectory);
const { TEST_REDIS_PROGRAM } = process.env;
if (TEST_REDIS_PROGRAM)
  process.env.PATH = getPathWithRedis(TEST_REDIS_PROGRAM, certificateDirectory);

const jest = spawn(
  process.execPath,
  [
    '--experimental-vm-modules',
    '--disable-warning=ExperimentalWarning',
    'node_modules/jest/bin/jest.js',
    ...args.filter((arg) => arg !== '--postgres' && arg !== '--cluster'),
  ],
  {
    stdio: 'inherit',
    env: { ...process.env, NODE_EXTRA_CA_CERTS, TEST_CLUSTER, TEST_POSTGRES_URL: postgres?.url },
  },
);
// Jest also receives the SIGINT of Ctrl-C; this process ignores it, to clean up after Jest exits.
process.on('SIGINT', () => undefined);
const [exitCode] = await once(jest, 'exit');
await postgres?.remove();
rmSync(certificateDirectory, { recursive: true });
process.exit(exitCode ?? 1);
