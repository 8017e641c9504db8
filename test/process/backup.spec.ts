// The procedures of docs/operations.md. `npm test -- --postgres` adds those for PostgreSQL.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { DataSource } from 'typeorm';
import { buildDataSourceOptions } from '../../src/infrastructure/database/data-source.js';
import { createTestEnvironment } from '../support/environment.js';
import { createFleet, createSeatClient } from '../support/fleet.js';
import { type ServerProcess, startProcess } from '../support/process.js';
import { createTempDirectory } from '../support/temp-resources.js';
import { createQueue } from '../support/walk-in.js';

const hasPostgres = process.env.TEST_POSTGRES_URL !== undefined;
const [testOnSqlite, testOnPostgres] = hasPostgres ? [test.skip, test] : [test, test.skip];
const servers: ServerProcess[] = [];
let [sourceEnv, targetEnv]: Awaited<ReturnType<typeof createTestEnvironment>>[] = [];
let backupDirectory: string;
let key: string | undefined;
let ticket: string;

async function startServer(env: typeof sourceEnv) {
  const server = await startProcess(env);
  servers.push(server);
  return createSeatClient(server.anonymous.as(key));
}

beforeEach(async () => {
  [sourceEnv, targetEnv, backupDirectory] = [
    await createTestEnvironment(),
    await createTestEnvironment(),
    createTempDirectory(),
  ];
  await startServer(sourceEnv);
  const fleet = await createFleet(servers[0].admin, { settings: { idle_s: 600 } });
  await fleet.mint();
  [key, ticket] = [fleet.secret.credential, await fleet.join()];
});

afterEach(async () => {
  await Promise.all(servers.splice(0).map((server) => server.stop()));
  for (const path of [sourceEnv.DATA_DIR!, targetEnv.DATA_DIR!, backupDirectory])
    rmSync(path, { recursive: true });
});

testOnSqlite('a copy of a stopped DATA_DIR restores the API keys and the queue', async () => {
  await servers[0].stop();
  execFileSync('cp', ['-a', sourceEnv.DATA_DIR!, join(backupDirectory, 'backup')]);

  const restored = await startServer({ ...sourceEnv, DATA_DIR: join(backupDirectory, 'backup') });
  expect(await restored.getStatus(ticket)).toMatchObject({ state: 'waiting', position: 1 });
});

testOnPostgres(
  'a dump of a running database serves its keys and pods on an empty Redis',
  async () => {
    const dump = join(backupDirectory, 'anteroom.dump');
    execFileSync('pg_dump', ['--format', 'custom', '--file', dump, sourceEnv.DATABASE_URL!]);
    execFileSync('pg_restore', ['--no-owner', '--dbname', targetEnv.DATABASE_URL!, dump]);

    const restored = await startServer(targetEnv);
    expect(await restored.mint()).toMatchObject({ status: 'ready' });
    expect(await restored.mint({ queue_ticket: ticket })).toMatchObject({ queue_ticket: ticket });
  },
);

test('starting on an older schema migrates it and keeps the queue, even with two nodes at once', async () => {
  await servers[0].stop();
  const file = join(sourceEnv.DATA_DIR!, 'anteroom.sqlite');
  const address = sourceEnv.DATABASE_URL ? { url: sourceEnv.DATABASE_URL } : { file };
  const sql = await new DataSource(buildDataSourceOptions(address)).initialize();
  await sql.undoLastMigration();
  await sql.destroy();

  const concurrentStart =
    hasPostgres && startServer({ ...sourceEnv, DATA_DIR: targetEnv.DATA_DIR });
  const [upgraded] = await Promise.all([startServer(sourceEnv), concurrentStart]);
  expect(await upgraded.getStatus(ticket)).toMatchObject({ state: 'waiting', position: 1 });
  const queue = await createQueue(servers.at(-1)!.anonymous.as(key));
  expect(await queue.join()).toMatchObject({ position: 1 });
});
