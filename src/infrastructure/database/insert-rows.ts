import type { EntityManager } from 'typeorm';

/** Passes the rows as one JSON parameter, so every batch size uses the same prepared statement. */
export async function insertRows<Row>(
  sql: EntityManager,
  table: string,
  columns: (keyof Row & string)[],
  rows: Row[],
  onConflict: string,
): Promise<void> {
  if (rows.length === 0) return;
  const isPostgres = sql.dataSource.options.type === 'postgres';
  const values = columns.map((name, index) =>
    name.endsWith('Ms') || typeof rows[0]?.[name] === 'number'
      ? `CAST(value ->> ${index} AS bigint)`
      : `value ->> ${index}`,
  );
  await sql.query(
    `INSERT INTO ${table} ("${columns.join('", "')}") SELECT ${values.join()}
     FROM ${isPostgres ? 'jsonb_array_elements($1)' : 'json_each(?)'}
     WHERE true ON CONFLICT ${onConflict}`,
    [JSON.stringify(rows.map((row) => columns.map((name) => row[name])))],
  );
}
