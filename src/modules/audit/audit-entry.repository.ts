import { setImmediate } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { omitUndefined } from '../../common/omit-undefined.js';
import { AuditEntryEntity } from '../../infrastructure/audit/audit-entry.entity.js';
import { DatabaseService } from '../../infrastructure/database/database.service.js';

/** SQLite blocks the event loop for the duration of a query. */
const DELETE_BATCH_SIZE = 500;

export type EntryPosition = Pick<AuditEntryEntity, 'createdMs' | 'id'>;

interface EntryFilter {
  ownerId?: string;
  workspaceId?: string;
  fleetId?: string;
  resourceId?: string;
  /** Inclusive. */
  fromMs?: number;
  /** Exclusive. */
  toMs?: number;
}

@Injectable()
export class AuditEntryRepository {
  constructor(private readonly database: DatabaseService) {}

  findNewest(
    { fromMs = 0, toMs = Number.MAX_SAFE_INTEGER, ...columns }: EntryFilter,
    { before, count, skip }: { before?: EntryPosition; count: number; skip?: number },
  ): Promise<AuditEntryEntity[]> {
    // One upper bound, so that the index scan starts at it.
    const end = before && before.createdMs < toMs ? before : { createdMs: toMs, id: '' };
    return this.database.read((sql) =>
      sql
        .createQueryBuilder(AuditEntryEntity, 'e')
        .where('e.createdMs >= :fromMs AND (e.createdMs, e.id) < (:endMs, :endId)', {
          fromMs,
          endMs: end.createdMs,
          endId: end.id,
        })
        .andWhere(omitUndefined(columns))
        .orderBy({ 'e.createdMs': 'DESC', 'e.id': 'DESC' })
        .offset(skip)
        .limit(count)
        .getMany(),
    );
  }

  async listOwnerIds(fromMs: number): Promise<string[]> {
    const rows = await this.database.read((sql) =>
      sql
        .createQueryBuilder(AuditEntryEntity, 'e')
        .select('e.ownerId', 'ownerId')
        .distinct()
        .where('e.createdMs >= :fromMs', { fromMs })
        .getRawMany<{ ownerId: string }>(),
    );
    return rows.map(({ ownerId }) => ownerId);
  }

  async deleteEntries(filter: EntryFilter, before?: EntryPosition): Promise<void> {
    for (;;) {
      const rows = await this.findNewest(filter, { before, count: DELETE_BATCH_SIZE });
      if (rows.length === 0) return;
      const ids = rows.map(({ id }) => id);
      await this.database.write((sql) => sql.delete(AuditEntryEntity, ids));
      await setImmediate();
    }
  }
}
