import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { CacheFactory } from '../../infrastructure/cache/cache.factory.js';
import type { RowCache } from '../../infrastructure/cache/row-cache.js';
import {
  isConstraintViolation,
  DatabaseService,
} from '../../infrastructure/database/database.service.js';
import { findPage } from '../../infrastructure/database/pagination.js';
import { lockRow } from '../../infrastructure/database/rows.js';
import { ApiError, assertFound } from '../../common/errors/api-error.js';
import type { Page } from '../../common/pagination.js';
import { createId } from '../../common/ids.js';
import { FleetEntity } from './fleet.entity.js';
import { PodEntity, type PodSettings } from './pod.entity.js';
import type { SearchRequest } from '../../common/search.js';

export type FleetFields = Pick<FleetEntity, 'name' | 'settings'>;

/** SQL storage of fleets and their static pods (those without `ttl_s`). */
@Injectable()
export class FleetRepository {
  private readonly cache: RowCache<FleetEntity>;

  constructor(
    private readonly database: DatabaseService,
    cacheFactory: CacheFactory,
  ) {
    this.cache = cacheFactory.create('fleet', (id) => this.find(id));
  }

  /** Reads through this node's row cache. */
  findCached(id: string): Promise<FleetEntity | null> {
    return this.cache.get(id);
  }

  find(id: string): Promise<FleetEntity | null> {
    return this.database.read((sql) => sql.findOneBy(FleetEntity, { id }));
  }

  list(page: SearchRequest): Promise<Page<FleetEntity>> {
    return this.database.read((sql) => findPage(sql, FleetEntity, {}, page, ({ name }) => [name]));
  }

  async create(fields: FleetFields): Promise<FleetEntity> {
    const fleet = { ...fields, id: createId('fleet'), revision: 1, createdMs: Date.now() };
    await this.database.write((sql) => sql.insert(FleetEntity, fleet));
    return fleet;
  }

  /** Call inside a transaction, until whose end the row stays locked. */
  async lock(id: string): Promise<FleetEntity> {
    return assertFound(await this.database.write((sql) => lockRow(sql, FleetEntity, id)), 'fleet');
  }

  /** `before` is the locked row. */
  async update(before: FleetEntity, fields: FleetFields): Promise<FleetEntity> {
    const after = { ...before, ...fields, revision: Math.max(before.revision + 1, Date.now()) };
    await this.database.write((sql) => sql.update(FleetEntity, before.id, after));
    await this.cache.invalidate(before.id);
    return after;
  }

  async delete(id: string): Promise<void> {
    await this.database
      .write((sql) => sql.delete(FleetEntity, id))
      .catch((error: unknown) => {
        if (!isConstraintViolation(error)) throw error;
        throw new ApiError('in_use', 'Workspaces use this fleet. Move or delete them first.');
      });
    await this.cache.invalidate(id);
  }

  async listIds(): Promise<string[]> {
    const fleets = await this.database.read((sql) =>
      sql.find(FleetEntity, { select: { id: true } }),
    );
    return fleets.map(({ id }) => id);
  }

  listPods(fleetId: string): Promise<PodEntity[]> {
    return this.database.read((sql) => sql.findBy(PodEntity, { fleetId }));
  }

  /** Upserts the pod's row or, if `settings` is null, deletes it. Returns whether the row differed. */
  async savePod(fleetId: string, host: string, settings: PodSettings | null): Promise<boolean> {
    const saved = await this.database.read((sql) => sql.findOneBy(PodEntity, { fleetId, host }));
    if (isDeepStrictEqual(saved?.settings ?? null, settings)) return false;
    await this.database.write<unknown>((sql) =>
      settings
        ? sql.upsert(PodEntity, { fleetId, host, settings }, ['fleetId', 'host'])
        : sql.delete(PodEntity, { fleetId, host }),
    );
    return true;
  }
}
