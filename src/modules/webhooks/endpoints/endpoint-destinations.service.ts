import { Injectable } from '@nestjs/common';
import { type EntityManager, type FindOptionsWhere, IsNull } from 'typeorm';
import { assertFound } from '../../../common/errors/api-error.js';
import { CacheFactory } from '../../../infrastructure/cache/cache.factory.js';
import type { RowCache } from '../../../infrastructure/cache/row-cache.js';
import { Config } from '../../../infrastructure/config/config.js';
import { CryptoService } from '../../../infrastructure/crypto/crypto.service.js';
import { DatabaseService } from '../../../infrastructure/database/database.service.js';
import { lockRow, updateRow } from '../../../infrastructure/database/rows.js';
import { OnPendingTask } from '../../../infrastructure/pending-tasks/pending-task.js';
import { PendingTasksService } from '../../../infrastructure/pending-tasks/pending-tasks.service.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import { WorkspaceChangedTask } from '../../workspaces/workspace-changed.task.js';
import { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import type { Destination } from '../delivery/channel.js';
import { createEndpointDestination, type EndpointHealth } from './endpoint-destination.js';
import { EndpointEventsService } from './endpoint-events.service.js';
import { EndpointEntity } from './endpoint.entity.js';
import { EndpointsChangedTask } from './endpoints-changed.task.js';

/** The delivery pipeline's view of endpoints: their cached destinations, and their health. */
@Injectable()
export class EndpointDestinationsService {
  /** By workspace id. An empty list is cached too, so most events need no query. */
  private readonly cache: RowCache<Destination[]>;

  constructor(
    private readonly database: DatabaseService,
    private readonly crypto: CryptoService,
    private readonly clock: ClockService,
    private readonly config: Config,
    private readonly pendingTasks: PendingTasksService,
    private readonly events: EndpointEventsService,
    caches: CacheFactory,
  ) {
    this.cache = caches.create('endpoints', async (workspaceId) => {
      const rows = await database.read((sql) => sql.findBy(EndpointEntity, { workspaceId }));
      return rows.map((row) => this.toDestination(row));
    });
  }

  list(workspaceId: string): Promise<Destination[]> {
    return this.cache.get(workspaceId) as Promise<Destination[]>;
  }

  /**
   * Every write to a workspace's endpoints goes through this. It runs `operation` in a transaction
   * that locks the workspace row, invalidates its destinations and adds an `EndpointsChangedTask`.
   */
  writeAndInvalidate<T>(
    workspaceId: string,
    operation: (sql: EntityManager) => Promise<T>,
  ): Promise<T> {
    return this.database.write(async (sql) => {
      assertFound(await lockRow(sql, WorkspaceEntity, workspaceId), 'workspace');
      await this.cache.invalidate(workspaceId);
      await this.pendingTasks.add(new EndpointsChangedTask(workspaceId));
      return operation(sql);
    });
  }

  /** Does nothing if the endpoint has since been disabled, has another URL, or fails `condition`. */
  async saveHealth(
    { id, workspaceId, url }: EndpointEntity,
    health: EndpointHealth,
    condition?: FindOptionsWhere<EndpointEntity>,
  ): Promise<void> {
    await this.writeAndInvalidate(workspaceId, async (sql) => {
      const where = { ...condition, id, url, disabledReason: IsNull() };
      const before = await sql.findOneBy(EndpointEntity, where);
      if (!before) return;
      const after = (await updateRow(sql, EndpointEntity, id, health)) as EndpointEntity;
      await this.events.emitChanges(before, after);
    });
  }

  @OnPendingTask(WorkspaceChangedTask)
  async evictDeletedWorkspace({ workspaceId, isDeleted }: WorkspaceChangedTask): Promise<void> {
    if (isDeleted) await this.cache.invalidate(workspaceId);
  }

  private toDestination(endpoint: EndpointEntity): Destination {
    return createEndpointDestination(endpoint, {
      settings: this.config.webhooks,
      clock: this.clock,
      crypto: this.crypto,
      // A failed write is ignored, because a later attempt derives the same health.
      saveHealth: (health) => void this.saveHealth(endpoint, health).catch(() => undefined),
    });
  }
}
