import { AsyncLocalStorage } from 'node:async_hooks';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import pLimit from 'p-limit';
import { DataSource, type EntityManager } from 'typeorm';
import { OutageLogger } from '../outage-logger.js';
import { StoreUnavailableError } from '../../common/errors/store-unavailable-error.js';

type QueryCallback<T> = (sql: EntityManager) => Promise<T>;

interface Transaction {
  sql: EntityManager;
  /** False once its callback has settled. Timers that the callback started keep its context. */
  isOpen: boolean;
  afterCommitCallbacks: (() => Promise<void> | void)[];
}

/** SQLSTATE classes 08, 53 and 57 are lost connections, exhausted resources and shutdowns. */
const OUTAGE_CODE_PATTERN =
  /^(08|53|57|25006|E[A-Z_]+$|SQLITE_(FULL|IOERR|BUSY|CANTOPEN|READONLY))/;
/** node-postgres throws these errors without a code. */
const OUTAGE_MESSAGE_PATTERN = /Connection terminated|timeout|not queryable|already released/;
const CONSTRAINT_CODE_PATTERN = /^(23|SQLITE_CONSTRAINT)/;

/** The entry point for all SQL. Maps outages to `StoreUnavailableError`. */
@Injectable()
export class DatabaseService implements OnApplicationShutdown {
  // SQLite has one connection for writes, on which a rollback would also discard other requests' writes.
  private readonly writeMutex = pLimit(1);
  private readonly outageLogger = new OutageLogger('Database');
  private readonly transactionStorage = new AsyncLocalStorage<Transaction | undefined>();
  /** On SQLite, a second connection: the writer's would show uncommitted rows. */
  private readonly reader: Promise<DataSource>;

  constructor(private readonly dataSource: DataSource) {
    this.reader =
      dataSource.options.type === 'postgres'
        ? Promise.resolve(dataSource)
        : new DataSource(dataSource.options).initialize();
  }

  async onApplicationShutdown(): Promise<void> {
    const reader = await this.reader;
    if (reader !== this.dataSource) await reader.destroy();
  }

  /** Reads committed rows or, when called inside `write`, the rows as that transaction sees them. */
  async read<T>(callback: QueryCallback<T>): Promise<T> {
    const sql = this.getOpenTransaction()?.sql ?? (await this.reader).manager;
    return callback(sql).catch(this.mapDatabaseError);
  }

  /**
   * Runs `callback` in a transaction, which every `read` and `write` that it causes joins. It must
   * not wait for Redis, nor begin a transaction of its own, as `save` and `remove` do.
   */
  async write<T>(callback: QueryCallback<T>): Promise<T> {
    const outerTransaction = this.getOpenTransaction();
    if (outerTransaction) return callback(outerTransaction.sql);

    const afterCommitCallbacks: Transaction['afterCommitCallbacks'] = [];
    const runInContext: QueryCallback<T> = async (sql) => {
      const transaction = { sql, isOpen: true, afterCommitCallbacks };
      try {
        return await this.transactionStorage.run(transaction, callback, sql);
      } finally {
        transaction.isOpen = false;
      }
    };
    const pendingWrite =
      this.dataSource.options.type === 'postgres'
        ? this.dataSource.transaction(runInContext)
        : this.writeMutex(() => this.writeToSqlite(runInContext));
    const result = await pendingWrite.catch(this.mapDatabaseError);
    for (const afterCommitCallback of afterCommitCallbacks) await afterCommitCallback();
    return result;
  }

  /** Runs `callback` between the commit and the return of the current `write`; at once outside one. */
  async afterCommit(callback: () => Promise<void> | void): Promise<void> {
    const transaction = this.getOpenTransaction();
    if (transaction) transaction.afterCommitCallbacks.push(callback);
    else await callback();
  }

  /** For reads whose result outlives the current transaction, which may roll back. */
  runOutsideTransaction<T>(callback: () => T): T {
    return this.transactionStorage.run(undefined, callback);
  }

  private getOpenTransaction(): Transaction | undefined {
    const transaction = this.transactionStorage.getStore();
    return transaction?.isOpen ? transaction : undefined;
  }

  /**
   * Avoids TypeORM's `transaction`: after an automatic SQLite rollback, as on a full disk, its depth
   * counter is wrong, and it nests every later transaction in one that is never committed.
   */
  private async writeToSqlite<T>(callback: QueryCallback<T>): Promise<T> {
    try {
      await this.dataSource.query('BEGIN');
      const result = await callback(this.dataSource.manager);
      await this.dataSource.query('COMMIT');
      return result;
    } catch (error) {
      await this.dataSource.query('ROLLBACK').catch(() => undefined);
      throw error;
    }
  }

  private readonly mapDatabaseError = (error: Error): never => {
    if (
      !OUTAGE_CODE_PATTERN.test(getErrorCode(error)) &&
      !OUTAGE_MESSAGE_PATTERN.test(String(error))
    )
      throw error;
    this.outageLogger.logOutage(error);
    throw new StoreUnavailableError('The database', error);
  };
}

/** Whether a write failed on a unique index or a foreign key. */
export function isConstraintViolation(error: unknown): boolean {
  return CONSTRAINT_CODE_PATTERN.test(getErrorCode(error));
}

function getErrorCode(error: unknown): string {
  return String((error as { code?: unknown }).code);
}
