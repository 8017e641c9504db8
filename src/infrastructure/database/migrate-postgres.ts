import { type DataSource, type EntityManager, MigrationExecutor } from 'typeorm';
import { StartupError } from '../../common/errors/startup-error.js';

export const MIGRATION_LOCK_ID = 0x616e7465;
/** SQL_ASCII stores bytes without conversion, and so any text. */
const SUPPORTED_ENCODINGS = ['UTF8', 'SQL_ASCII'];

/** Runs pending migrations in one transaction, whose lock serializes nodes that start together. */
export async function migratePostgres(dataSource: DataSource): Promise<void> {
  try {
    await dataSource.transaction('READ COMMITTED', async (sql) => {
      await assertSupportedEncoding(sql);
      await sql.query('SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0');
      await sql.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK_ID]);
      await new MigrationExecutor(dataSource, sql.queryRunner).executePendingMigrations();
    });
  } catch (cause) {
    const message = `The database at DATABASE_URL cannot be used: ${(cause as Error).message}`;
    throw new StartupError(message, { cause });
  }
}

async function assertSupportedEncoding(sql: EntityManager): Promise<void> {
  const [{ server_encoding: encoding }] =
    await sql.query<[{ server_encoding: string }]>('SHOW server_encoding');
  if (SUPPORTED_ENCODINGS.includes(encoding)) return;
  throw new Error(`its encoding is ${encoding}. Create it with ENCODING 'UTF8'.`);
}
