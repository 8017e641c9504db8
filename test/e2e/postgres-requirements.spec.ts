import { once } from 'node:events';
import { appendFileSync, chownSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import pg from 'pg';
import { readSettings } from '../../src/infrastructure/config/read-settings.js';
import {
  buildDataSourceOptions,
  openDataSource,
} from '../../src/infrastructure/database/data-source.js';
import { MIGRATION_LOCK_ID } from '../../src/infrastructure/database/migrate-postgres.js';
import { createIdentity } from '../support/certificates.js';
import { useCleanupStack } from '../support/cleanup-stack.js';
import { createDatabase, startPostgres } from '../support/postgres.js';
import { waitUntil } from '../support/wait-until.js';

const KEYS = { ADMIN_KEY: 'a'.repeat(24), MASTER_KEY: 'm'.repeat(32) };

/** Opens and closes the database, and returns whether a migration is still pending. */
async function hasPendingMigrations(url: string) {
  const { database } = readSettings({ ...KEYS, DATABASE_URL: url });
  const dataSource = await openDataSource(buildDataSourceOptions(database!));
  return dataSource.showMigrations().finally(() => dataSource.destroy());
}

(process.env.TEST_POSTGRES_URL ? describe : describe.skip)('with --postgres', () => {
  const cleanup = useCleanupStack();
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  let certificatePath: string;

  beforeAll(async () => {
    postgres = await startPostgres();
    const [{ key, cert }, dataDirectory] = [
      await createIdentity(),
      join(postgres.directory, 'data'),
    ];
    const keyPath = join(dataDirectory, 'server.key');
    certificatePath = join(dataDirectory, 'server.crt');
    writeFileSync(certificatePath, cert);
    writeFileSync(keyPath, key, { mode: 0o600 });
    if (postgres.user) chownSync(keyPath, postgres.user.uid, postgres.user.gid);
    appendFileSync(join(dataDirectory, 'postgresql.conf'), 'ssl = on\n');
    await postgres.stop();
    await postgres.start();
  });
  afterAll(() => postgres.remove());

  test('a LATIN1 database is refused, naming UTF8', async () => {
    const url = await createDatabase(
      postgres.url,
      "ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0",
    );
    await expect(hasPendingMigrations(url)).rejects.toThrow(/LATIN1.*UTF8/);
  });

  test('a URL may name a socket directory and no host', async () => {
    const url = `postgres://anteroom:pw@/postgres?host=${postgres.directory}&port=${postgres.port}`;
    expect(await hasPendingMigrations(url)).toBe(false);
  });

  test('the error for a private certificate names the parameters that make it trusted', async () => {
    const url = postgres.url.replace('127.0.0.1', 'localhost');
    const parameters = '?sslmode=verify-full&sslrootcert=';
    await expect(hasPendingMigrations(`${url}?sslmode=require`)).rejects.toThrow(parameters);
    expect(await hasPendingMigrations(url + parameters + certificatePath)).toBe(false);
  });

  test('a server that takes 2 s to accept is awaited', async () => {
    const proxy = createServer((socket) => {
      const forward = () =>
        pipeline(socket, connect(postgres.port, '127.0.0.1'), socket, () => undefined);
      setTimeout(forward, 2000);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    cleanup.defer(() => proxy.close());
    const { port } = proxy.address() as AddressInfo;
    const url = postgres.url.replace(String(postgres.port), String(port));
    expect(await hasPendingMigrations(url)).toBe(false);
  });

  test("the migration lock is awaited beyond the socket timeout and the database's own", async () => {
    const url = await createDatabase(postgres.url);
    const lockHolder = new pg.Client(url);
    await lockHolder.connect();
    await lockHolder.query(`ALTER DATABASE ${lockHolder.database} SET statement_timeout = '5s'`);
    await lockHolder.query('SELECT pg_advisory_lock($1)', [MIGRATION_LOCK_ID]);

    const opening = hasPendingMigrations(url);
    const query = "SELECT 1 FROM pg_locks WHERE waitstart < now() - interval '13 s'";
    await Promise.race([
      opening,
      waitUntil(async () => (await lockHolder.query(query)).rowCount, 25_000),
    ]);
    await lockHolder.end();
    expect(await opening).toBe(false);
  });
});
