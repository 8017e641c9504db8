import { Injectable } from '@nestjs/common';
import { type EntityManager, In } from 'typeorm';
import { DatabaseService } from '../../../infrastructure/database/database.service.js';
import { insertRows } from '../../../infrastructure/database/insert-rows.js';
import { acquireNamedLock } from '../../../infrastructure/database/named-lock.js';
import type { MinuteUsage } from './meter-reading.js';
import { addFigures, EMPTY_FIGURES, getIncrease, type UsageFigures } from './usage-figures.js';
import {
  type Interval,
  INTERVAL_NAMES,
  INTERVALS,
  type Series,
  UsageEntity,
} from './usage.entity.js';

export type UsageKey = Pick<UsageEntity, 'series' | 'startMs' | 'ownerId' | 'fleetId'>;

export interface UsageSelection {
  series: Series;
  ownerId: string | undefined;
  fleetId: string | undefined;
  toMs: number;
}

const KEY_COLUMNS = ['series', 'startMs', 'ownerId', 'fleetId'] as const;
const FIGURE_COLUMNS = Object.keys(EMPTY_FIGURES) as (keyof UsageFigures)[];
const KEY_LIST = `"${KEY_COLUMNS.join('", "')}"`;
const REPLACE_FIGURES = `(${KEY_LIST}) DO UPDATE SET ${FIGURE_COLUMNS.map((name) => `"${name}" = excluded."${name}"`).join()}`;
const DELETE_BATCH_SIZE = 500;

@Injectable()
export class UsageRepository {
  constructor(private readonly database: DatabaseService) {}

  /**
   * Raises each minute's row to its reading, and adds the increase to its hour and day. Saving a
   * reading twice, or after a later one, therefore changes nothing.
   */
  async saveMinutes(usages: MinuteUsage[]): Promise<void> {
    if (usages.length === 0) return;
    await this.database.write(async (sql) => {
      await acquireNamedLock(sql, 'usage');
      const keys = usages.flatMap((usage) => INTERVAL_NAMES.map((name) => toKey(usage, name)));
      const rowsByKey = await loadRows(sql, keys);
      const getRow = (key: UsageKey): UsageEntity => rowsByKey.get(formatKey(key)) as UsageEntity;
      for (const usage of usages) {
        const increase = getIncrease(getRow(toKey(usage, 'minute')), usage.figures);
        for (const interval of INTERVAL_NAMES) {
          const row = getRow(toKey(usage, interval));
          Object.assign(row, addFigures(row, increase));
        }
      }
      const rows = [...rowsByKey.values()].map((row) => ({
        ...row,
        waits: JSON.stringify(row.waits),
      }));
      await insertRows(
        sql,
        'usage_intervals',
        [...KEY_COLUMNS, ...FIGURE_COLUMNS],
        rows,
        REPLACE_FIGURES,
      );
    });
  }

  /** Returns up to `limit` rows after `after`, sorted by start, owner and fleet. */
  listRows(
    { series, ownerId, fleetId, toMs }: UsageSelection,
    after: Omit<UsageKey, 'series'>,
    limit: number,
  ): Promise<UsageEntity[]> {
    return this.database.read((sql) => {
      const query = sql
        .createQueryBuilder(UsageEntity, 'row')
        .where('row.series = :series AND row.startMs >= :startMs AND row.startMs < :toMs')
        .andWhere(
          '(row.startMs, row.ownerId, row.fleetId) > (:startMs, :afterOwnerId, :afterFleetId)',
        )
        .setParameters({
          series,
          toMs,
          startMs: after.startMs,
          afterOwnerId: after.ownerId,
          afterFleetId: after.fleetId,
        })
        .orderBy('row.startMs');
      if (ownerId) query.andWhere({ ownerId });
      else query.addOrderBy('row.ownerId');
      // `|| ''` keeps the planner off the fleet's index, when the owner's is narrower.
      if (fleetId) query.andWhere(`row.fleetId ${ownerId ? `|| ''` : ''} = :fleetId`, { fleetId });
      else query.addOrderBy('row.fleetId');
      return query.limit(limit).getMany();
    });
  }

  /** Deletes one batch of the rows that start before `beforeMs`. Returns whether any may remain. */
  async deleteBatch(series: Series, beforeMs: number): Promise<boolean> {
    const { affected } = await this.database.write((sql) =>
      sql
        .createQueryBuilder()
        .delete()
        .from(UsageEntity)
        .where(
          `(${KEY_LIST}) IN (SELECT ${KEY_LIST} FROM usage_intervals
             WHERE series = :series AND "startMs" < :beforeMs LIMIT ${DELETE_BATCH_SIZE})`,
          { series, beforeMs },
        )
        .execute(),
    );
    return affected === DELETE_BATCH_SIZE;
  }
}

function toKey({ fleetId, ownerId, startMs }: MinuteUsage, interval: Interval): UsageKey {
  const series: Series = `${ownerId === fleetId ? 'fleet' : 'workspace'}:${interval}`;
  return {
    series,
    startMs: startMs - (startMs % INTERVALS[interval].durationMs),
    ownerId,
    fleetId,
  };
}

function formatKey(key: UsageKey): string {
  return KEY_COLUMNS.map((name) => key[name]).join(' ');
}

/** Returns the row of each key, by `formatKey`. One that is not stored has empty figures. */
async function loadRows(sql: EntityManager, keys: UsageKey[]): Promise<Map<string, UsageEntity>> {
  const rowsByKey = new Map(keys.map((key) => [formatKey(key), { ...key, ...EMPTY_FIGURES }]));
  for (const [series, seriesKeys] of Map.groupBy(keys, ({ series }) => series)) {
    const rows = await sql.findBy(UsageEntity, {
      series,
      startMs: In([...new Set(seriesKeys.map(({ startMs }) => startMs))]),
      ownerId: In([...new Set(seriesKeys.map(({ ownerId }) => ownerId))]),
    });
    for (const row of rows) if (rowsByKey.has(formatKey(row))) rowsByKey.set(formatKey(row), row);
  }
  return rowsByKey;
}
