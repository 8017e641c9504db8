import { Socket } from 'node:net';
import Sqlite from 'libsql';
import { DataSource, type DataSourceOptions } from 'typeorm';
import type { DatabaseAddress } from '../config/config.js';
import { StartupError } from '../../common/errors/startup-error.js';
import { migratePostgres } from './migrate-postgres.js';
import { migrations } from './migrations/index.js';

/** Exceeds the pool's idle timeout, so it fires only on a connection that is awaiting a response. */
const SOCKET_TIMEOUT_MS = 12_000;
/** A suspended serverless PostgreSQL takes seconds to accept a connection. */
const CONNECT_TIMEOUT_MS = 10_000;

const TLS_HINT =
  ". To trust a private certificate, add ?sslmode=verify-full&sslrootcert=<path of its authority's PEM file> to DATABASE_URL.";

export function buildDataSourceOptions(address: DatabaseAddress): DataSourceOptions {
  if ('url' in address) {
    return {
      type: 'postgres',
      url: address.url,
      migrations,
      connectTimeoutMS: CONNECT_TIMEOUT_MS,
      extra: { stream: createSocketWithTimeout, keepAlive: true },
    };
  }
  return {
    type: 'better-sqlite3',
    driver: Sqlite,
    database: address.file,
    migrations,
    enableWAL: true,
    prepareDatabase: (sqlite: Sqlite.Database) => void sqlite.exec('PRAGMA synchronous = FULL'),
  };
}

/** Connects, and runs pending migrations. */
export async function openDataSource(options: DataSourceOptions): Promise<DataSource> {
  if (options.type !== 'postgres') {
    const dataSource = await initializeDataSource(options);
    await dataSource.runMigrations();
    return dataSource;
  }
  // A pool without SOCKET_TIMEOUT_MS, since a migration or the wait for its lock may take longer.
  const migrationSource = await initializeDataSource({ ...options, extra: { keepAlive: true } });
  await migratePostgres(migrationSource).finally(() => migrationSource.destroy());
  return initializeDataSource(options);
}

async function initializeDataSource(options: DataSourceOptions): Promise<DataSource> {
  try {
    return await new DataSource(options).initialize();
  } catch (cause) {
    const setting = options.type === 'postgres' ? 'DATABASE_URL' : 'DATA_DIR';
    // An AggregateError, for a host name with several addresses, has no message of its own.
    const reason = String(cause instanceof AggregateError ? cause.errors.join('; ') : cause);
    const hint = /certificate/i.test(reason) ? TLS_HINT : '';
    throw new StartupError(`The database at ${setting} cannot be opened: ${reason}${hint}`, {
      cause,
    });
  }
}

/** Used instead of `query_timeout`, which returns the dead connection to the pool mid-transaction. */
function createSocketWithTimeout(): Socket {
  const socket = new Socket().setTimeout(SOCKET_TIMEOUT_MS);
  return socket.on('timeout', () =>
    socket.destroy(new Error(`Connection terminated: no response within ${SOCKET_TIMEOUT_MS} ms`)),
  );
}
