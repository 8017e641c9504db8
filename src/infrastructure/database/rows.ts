import type { EntityManager, EntityTarget, QueryDeepPartialEntity } from 'typeorm';
import { createValidationError } from '../../common/errors/api-error.js';

/** Throws a validation error for `field` if `id` is set and matches no row of `entity`. */
export async function assertReferenceExists(
  sql: EntityManager,
  field: string,
  entity: EntityTarget<{ id: string }>,
  id: string | null | undefined,
): Promise<void> {
  if (!id) return;
  // A no-op UPDATE locks the row in both SQLite and PostgreSQL, which blocks a concurrent DELETE.
  const { affected } = await sql.update(entity, id, { id });
  if (!affected)
    throw createValidationError(
      field,
      `${JSON.stringify(id)} does not match any ${field.replace(/_id$/, '')}`,
    );
}

/** Returns the row, which stays locked until the transaction ends. */
export function lockRow<Row extends { id: string }>(
  sql: EntityManager,
  entity: new () => Row,
  id: string,
): Promise<Row | null> {
  return updateRow(sql, entity, id, {});
}

/**
 * Writes the changes that are not undefined, and returns the updated row. The row stays locked until
 * the transaction ends, so the caller can validate it without a race.
 */
export async function updateRow<Row extends { id: string }>(
  sql: EntityManager,
  entity: new () => Row,
  id: string,
  changes: NoInfer<Partial<Row>>,
): Promise<Row | null> {
  await sql.update(entity, id, { ...changes, id } as QueryDeepPartialEntity<Row>);
  return sql.createQueryBuilder(entity, 'row').whereInIds(id).getOne();
}
