import type { EntityManager, EntityTarget } from 'typeorm';
import { lockRow } from '../../infrastructure/database/rows.js';
import { assertFound, createValidationError } from '../../common/errors/api-error.js';
import { WorkspaceEntity } from './workspace.entity.js';

interface WorkspaceQuota {
  entity: EntityTarget<{ workspaceId: string | null }>;
  maxCount: number;
  /** The plural resource name, for the error message. */
  plural: string;
}

/** Throws if the workspace has `maxCount` rows. Locks the workspace row against concurrent inserts. */
export async function assertWithinQuota(
  sql: EntityManager,
  workspaceId: string,
  { entity, maxCount, plural }: WorkspaceQuota,
): Promise<void> {
  assertFound(await lockRow(sql, WorkspaceEntity, workspaceId), 'workspace');
  if ((await sql.countBy(entity, { workspaceId })) >= maxCount) {
    throw createValidationError(
      'The workspace',
      `already has ${maxCount} ${plural}, which is the limit`,
    );
  }
}
