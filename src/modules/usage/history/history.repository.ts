import { Injectable } from '@nestjs/common';
import { type EntityManager, In, type SelectQueryBuilder } from 'typeorm';
import type { OwnerFilter } from '../../../common/dto/operator-filter.dto.js';
import { DatabaseService } from '../../../infrastructure/database/database.service.js';
import { insertRows } from '../../../infrastructure/database/insert-rows.js';
import { acquireNamedLock } from '../../../infrastructure/database/named-lock.js';
import type { Shard } from '../../../infrastructure/redis/shards.js';
import { HistoryLogEntity, HistoryRowEntity, MAX_ROWS_PER_WORKSPACE } from './history.entity.js';

export interface HistoryFilter extends OwnerFilter {
  subject?: string;
  ticketKey?: string;
  afterId?: string;
  beforeId?: string;
}

/** `entryId` increases within one workspace's stream on one shard. */
export type HistoryEntry = HistoryRowEntity & { entryId: string };

const COLUMNS: (keyof HistoryRowEntity)[] = [
  'id',
  'workspaceId',
  'fleetId',
  'ticketKey',
  'sessionId',
  'subject',
  'persona',
  'joinedMs',
  'seatedMs',
  'endedMs',
  'outcome',
];
const DELETE_BATCH_SIZE = 250;

/** Every write holds the lock `history`, which keeps each log's `rowCount` exact. */
@Injectable()
export class HistoryRepository {
  constructor(private readonly database: DatabaseService) {}

  /** Newest first. */
  listRows(filter: HistoryFilter, limit: number): Promise<HistoryRowEntity[]> {
    return this.database.read((sql) =>
      buildQuery(sql, filter).orderBy('row.id', 'DESC').limit(limit).getMany(),
    );
  }

  /** Stores the entries that are new, and deletes each workspace's oldest rows past its limit. */
  async append(shard: Shard, entries: HistoryEntry[]): Promise<void> {
    if (entries.length === 0) return;
    await this.writeLocked(async (sql) => {
      const logs = await loadLogs(sql, entries);
      const newEntries = entries.filter(({ workspaceId, entryId }) => {
        const log = logs.get(workspaceId) as HistoryLogEntity;
        if (entryId <= (log.lastEntryIds[shard] ?? '')) return false;
        log.lastEntryIds[shard] = entryId;
        log.rowCount++;
        return true;
      });
      await insertRows(sql, 'history_rows', COLUMNS, newEntries, 'DO NOTHING');
      for (const log of logs.values()) {
        const excessCount = log.rowCount - MAX_ROWS_PER_WORKSPACE;
        if (excessCount <= 0) continue;
        await deleteRows(sql, await findOldest(sql, { workspaceId: log.workspaceId }, excessCount));
        log.rowCount = MAX_ROWS_PER_WORKSPACE;
      }
      await saveLogs(sql, logs);
    });
  }

  /**
   * Deletes one batch of the matching rows, and calls `onDeleted` in that transaction. Returns
   * whether any may remain.
   */
  deleteBatch(
    filter: HistoryFilter,
    onDeleted?: (rows: RowRef[]) => Promise<void>,
  ): Promise<boolean> {
    return this.writeLocked(async (sql) => {
      const rows = await findOldest(sql, filter, DELETE_BATCH_SIZE);
      if (rows.length === 0) return false;
      const logs = await loadLogs(sql, rows);
      for (const { workspaceId } of rows) (logs.get(workspaceId) as HistoryLogEntity).rowCount--;
      await deleteRows(sql, rows);
      await saveLogs(sql, logs);
      await onDeleted?.(rows);
      return rows.length === DELETE_BATCH_SIZE;
    });
  }

  /** Deletes one batch of a deleted workspace's rows, then its log. Returns false if there is none. */
  deleteOrphanBatch(): Promise<boolean> {
    return this.writeLocked(async (sql) => {
      const log = await sql
        .createQueryBuilder(HistoryLogEntity, 'log')
        .where('NOT EXISTS (SELECT 1 FROM workspaces WHERE workspaces.id = log.workspaceId)')
        .limit(1)
        .getOne();
      if (!log) return false;
      const { workspaceId } = log;
      if (!(await this.deleteBatch({ workspaceId })))
        await sql.delete(HistoryLogEntity, workspaceId);
      return true;
    });
  }

  private writeLocked<T>(callback: (sql: EntityManager) => Promise<T>): Promise<T> {
    return this.database.write(async (sql) => {
      await acquireNamedLock(sql, 'history');
      return callback(sql);
    });
  }
}

export type RowRef = Pick<HistoryRowEntity, 'id' | 'workspaceId'>;

function buildQuery(
  sql: EntityManager,
  filter: HistoryFilter,
): SelectQueryBuilder<HistoryRowEntity> {
  const { ticketKey, subject, workspaceId } = filter;
  const query = sql.createQueryBuilder(HistoryRowEntity, 'row').setParameters(filter);
  // `|| ''` keeps the planner off a column's index, when another filter's index is narrower.
  const addCondition = (
    name: keyof HistoryFilter,
    column: string,
    operator: string,
    hasNarrowerIndex: unknown,
  ): void => {
    if (filter[name] === undefined) return;
    query.andWhere(`(row.${column} ${hasNarrowerIndex ? `|| ''` : ''}) ${operator} :${name}`);
  };
  addCondition('ticketKey', 'ticketKey', '=', false);
  addCondition('subject', 'subject', '=', ticketKey);
  addCondition('workspaceId', 'workspaceId', '=', ticketKey);
  addCondition('fleetId', 'fleetId', '=', ticketKey ?? subject ?? workspaceId);
  addCondition('afterId', 'id', '>', ticketKey ?? (subject && !workspaceId));
  addCondition('beforeId', 'id', '<', ticketKey ?? (subject && !workspaceId));
  return query;
}

function findOldest(sql: EntityManager, filter: HistoryFilter, limit: number): Promise<RowRef[]> {
  return buildQuery(sql, filter)
    .select('row.id', 'id')
    .addSelect('row.workspaceId', 'workspaceId')
    .orderBy('row.id')
    .limit(limit)
    .getRawMany<RowRef>();
}

async function deleteRows(sql: EntityManager, rows: RowRef[]): Promise<void> {
  await sql.delete(HistoryRowEntity, { id: In(rows.map(({ id }) => id)) });
}

/** Returns the log of each row's workspace. One that is not stored is empty. */
async function loadLogs(
  sql: EntityManager,
  rows: RowRef[],
): Promise<Map<string, HistoryLogEntity>> {
  const logs = new Map<string, HistoryLogEntity>(
    rows.map(({ workspaceId }) => [workspaceId, { workspaceId, rowCount: 0, lastEntryIds: {} }]),
  );
  const storedLogs = await sql.findBy(HistoryLogEntity, { workspaceId: In([...logs.keys()]) });
  for (const log of storedLogs) logs.set(log.workspaceId, log);
  return logs;
}

function saveLogs(sql: EntityManager, logs: Map<string, HistoryLogEntity>): Promise<void> {
  return insertRows(
    sql,
    'history_logs',
    ['workspaceId', 'rowCount', 'lastEntryIds'],
    [...logs.values()].map((log) => ({ ...log, lastEntryIds: JSON.stringify(log.lastEntryIds) })),
    '("workspaceId") DO UPDATE SET "rowCount" = excluded."rowCount", "lastEntryIds" = excluded."lastEntryIds"',
  );
}
