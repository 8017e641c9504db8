// Skipped unless TEST_PORTABILITY_PROGRAMS lists the paths of two or more Redis or Valkey programs.
import { execFileSync } from 'node:child_process';
import { globSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Redis } from 'ioredis';
import { startServer } from '../../src/bootstrap/server.js';
import { readSettings } from '../../src/infrastructure/config/read-settings.js';
import { useCleanupStack } from '../support/cleanup-stack.js';
import { withoutContractChecks } from '../support/contract.js';
import { ADMIN_KEY } from '../support/environment.js';
import { createFleet, enqueueTickets, getTicketStatuses } from '../support/fleet.js';
import { Api } from '../support/api.js';
import { startProcess } from '../support/process.js';
import { getPathWithRedis, PORTABILITY_PROGRAMS } from '../support/redis-programs.js';
import { buildRelease, RELEASED_COMMIT } from '../support/released-build.js';
import { createTempDirectory } from '../support/temp-resources.js';
import { waitUntil } from '../support/wait-until.js';
import { createQueue } from '../support/walk-in.js';

const INTEGERS = [0, 127, -1, 4095, -4096, 30_000, -8e6, 2e9, -9e15].map(String);
/** Sets in each encoding: of integers, in a listpack (compressed or not), and in a hash table. */
const SETS = [
  INTEGERS,
  ['a', ...INTEGERS],
  Array.from({ length: 100 }, (_, index) => `${index}`.padEnd(index % 65, 'ab')),
  Array.from({ length: 600 }, (_, index) => `member-${index}`),
];

const cleanup = useCleanupStack();

async function withRedis<T>(dataDir: string, callback: (redis: Redis) => Promise<T>) {
  const redis = new Redis(join(dataDir, 'redis/redis.sock'));
  return callback(redis).finally(() => redis.disconnect());
}

async function rewriteAppendOnlyFile(redis: Redis) {
  await redis.bgrewriteaof();
  await waitUntil(async () => (await redis.info()).includes('aof_rewrite_in_progress:0'));
}

const hasPrograms = PORTABILITY_PROGRAMS.length > 1;

(hasPrograms ? test : test.skip).each(hasPrograms ? PORTABILITY_PROGRAMS : ['one program'])(
  `a DATA_DIR that ${RELEASED_COMMIT} wrote with %s opens with each of the others in turn`,
  async (writer) => {
    const dataDir = createTempDirectory();
    cleanup.defer(() => rmSync(dataDir, { recursive: true }));
    const env = { PORT: '0', DATA_DIR: dataDir, ADMIN_KEY };
    let server: { url: string; stop(): Promise<unknown> } = await startProcess(
      { ...env, PATH: getPathWithRedis(writer, dataDir) },
      { mainPath: await buildRelease() },
    );
    cleanup.defer(() => server.stop());

    /** Starts in this process, which loads the server's modules only once. */
    async function startWith(program: string) {
      const { PATH } = process.env;
      process.env.PATH = getPathWithRedis(program, dataDir);
      return startServer(readSettings({ ...env, LOG_LEVEL: 'error' })).finally(
        () => (process.env.PATH = PATH),
      );
    }

    const { fleet, queue, tickets } = await withoutContractChecks(async () => {
      const admin = new Api(() => server.url, ADMIN_KEY);
      const fleet = await createFleet(admin, { settings: { idle_s: 600 } });
      await fleet.mint();
      const queue = await createQueue(fleet.secret);
      await queue.join();
      return { fleet, queue, tickets: await enqueueTickets(fleet, 200) };
    });
    await withRedis(dataDir, async (redis) => {
      for (const [index, members] of SETS.entries()) await redis.sadd(`set-${index}`, members);
      await redis.set('expiring', 'value', 'EX', 600);
      await redis.xadd('stream', '1-1', 'field', 'value');
      await rewriteAppendOnlyFile(redis);
    });
    expect(globSync(`${dataDir}/redis/appendonlydir/*.rdb`)).toHaveLength(1);

    // The first reader opens the release's file; the later ones open the preceding reader's.
    const others = PORTABILITY_PROGRAMS.filter((program) => program !== writer);
    for (const reader of [...others, writer]) {
      await server.stop();
      server = await startWith(reader);
      const info = await withRedis(dataDir, (redis) => redis.info('server'));
      const [, version] = /v=(\S+)/.exec(String(execFileSync(reader, ['--version'])))!;
      expect(info).toContain(`_version:${version}`);
      expect(await getTicketStatuses(fleet, tickets[0], tickets[199])).toEqual([
        'waiting 1',
        'waiting 200',
      ]);
      expect(await queue.listNumbers()).toEqual([1]);
      await withRedis(dataDir, async (redis) => {
        for (const [index, members] of SETS.entries()) {
          expect(new Set(await redis.smembers(`set-${index}`))).toEqual(new Set(members));
        }
        expect(await redis.ttl('expiring')).toBeGreaterThan(0);
        expect(await redis.xrange('stream', '-', '+')).toEqual([['1-1', ['field', 'value']]]);
        await rewriteAppendOnlyFile(redis);
      });
      await fleet.join();
    }
  },
  600_000,
);
