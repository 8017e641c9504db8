import type { EntityManager } from 'typeorm';

/**
 * Makes transactions that lock the same `name` run one at a time, as all do on SQLite. PostgreSQL
 * disconnects a holder that is idle for 5 s, so that a frozen node does not block the others.
 */
export async function acquireNamedLock(sql: EntityManager, name: string): Promise<void> {
  if (sql.dataSource.options.type !== 'postgres') return;
  await sql.query(
    `SELECT set_config('idle_in_transaction_session_timeout', '5s', true),
            pg_advisory_xact_lock(hashtext(current_schema()), hashtext($1))`,
    [name],
  );
}
