import { setImmediate } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { DatabaseService } from '../../../infrastructure/database/database.service.js';
import { insertRows } from '../../../infrastructure/database/insert-rows.js';
import { VisitEntity } from './visit.entity.js';

/** SQLite blocks the event loop for the duration of a query. */
const BATCH_SIZE = 1000;

const COLUMNS = ['queueId', 'createdMs', 'entryId', 'workspaceId', 'revision', 'visit'] as const;
const KEEP_NEWEST_ON_CONFLICT = `("queueId", "createdMs", "entryId")
  DO UPDATE SET revision = excluded.revision, visit = excluded.visit
  WHERE excluded.revision > walk_in_visits.revision`;

@Injectable()
export class VisitRepository {
  constructor(private readonly database: DatabaseService) {}

  /** Idempotent, in any order. */
  upsert(rows: VisitEntity[]): Promise<void> {
    return this.database.write((sql) =>
      insertRows(sql, 'walk_in_visits', [...COLUMNS], rows, KEEP_NEWEST_ON_CONFLICT),
    );
  }

  /** The visits that began in [fromMs, toMs), oldest first. */
  async *readRange(queueId: string, fromMs: number, toMs: number): AsyncGenerator<VisitEntity> {
    let cursor = { createdMs: fromMs, entryId: '' };
    for (;;) {
      const rows = await this.database.read((sql) =>
        sql
          .createQueryBuilder(VisitEntity, 'v')
          .where('v.queueId = :queueId AND v.createdMs < :toMs', { queueId, toMs })
          .andWhere('(v.createdMs, v.entryId) > (:createdMs, :entryId)', cursor)
          .orderBy({ 'v.createdMs': 'ASC', 'v.entryId': 'ASC' })
          .limit(BATCH_SIZE)
          .getMany(),
      );
      yield* rows;
      const last = rows[BATCH_SIZE - 1];
      if (!last) return;
      cursor = { createdMs: last.createdMs, entryId: last.entryId };
      await setImmediate();
    }
  }

  async listWorkspaceIds(): Promise<string[]> {
    const rows = await this.database.read((sql) =>
      sql.query<{ workspaceId: string }[]>('SELECT DISTINCT "workspaceId" FROM walk_in_queues'),
    );
    return rows.map(({ workspaceId }) => workspaceId);
  }

  /** Deletes a workspace's visits that began before `beforeMs`, or are not among its newest. */
  async prune(workspaceId: string, beforeMs: number, maxRowCount: number): Promise<void> {
    const findCreatedMs = async (
      order: 'ASC' | 'DESC',
      skip: number,
    ): Promise<number | undefined> => {
      const row = await this.database.read((sql) =>
        sql
          .createQueryBuilder(VisitEntity, 'v')
          .select('v.createdMs', 'ms')
          .where({ workspaceId })
          .orderBy('v.createdMs', order)
          .offset(skip)
          .limit(1)
          .getRawOne<{ ms: number | string }>(),
      );
      return row && Number(row.ms);
    };
    const lastMs = Math.max(beforeMs - 1, (await findCreatedMs('DESC', maxRowCount)) ?? 0);
    for (let untilMs = 0; untilMs < lastMs; await setImmediate()) {
      untilMs = Math.min(lastMs, (await findCreatedMs('ASC', BATCH_SIZE)) ?? lastMs);
      await this.database.write((sql) =>
        sql
          .createQueryBuilder()
          .delete()
          .from(VisitEntity)
          .where('"workspaceId" = :workspaceId AND "createdMs" <= :untilMs', {
            workspaceId,
            untilMs,
          })
          .execute(),
      );
    }
  }
}
