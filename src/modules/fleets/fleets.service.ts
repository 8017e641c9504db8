import { Injectable } from '@nestjs/common';
import { ApiKeysService } from '../api-keys/api-keys.service.js';
import { type FleetFields, FleetRepository } from '../fleet-config/fleet.repository.js';
import type { FleetEntity, FleetSettings } from '../fleet-config/fleet.entity.js';
import { Config } from '../../infrastructure/config/config.js';
import { assertFound, createValidationError } from '../../common/errors/api-error.js';
import { FleetStateStore } from '../seat-queue/store/fleet-state.store.js';
import { type CreateFleetDto, getFleetVersion, type UpdateFleetDto } from './dto/fleet.dto.js';
import type { Page } from '../../common/pagination.js';
import type { FleetStats } from '../seat-queue/store/seat-scripts.js';
import type { SearchRequest } from '../../common/search.js';
import { assertVersion, type ExpectedVersions } from '../../common/versions.js';
import { DatabaseService } from '../../infrastructure/database/database.service.js';
import { OnPendingTask } from '../../infrastructure/pending-tasks/pending-task.js';
import { PendingTasksService } from '../../infrastructure/pending-tasks/pending-tasks.service.js';
import { FleetChangedTask } from './fleet-changed.task.js';
import {
  type AuditChange,
  AuditRecorderService,
  type AuditSnapshot,
} from '../../infrastructure/audit/audit-recorder.service.js';

/** Creates, updates and deletes fleets, in SQL and in Redis. */
@Injectable()
export class FleetsService {
  constructor(
    private readonly config: Config,
    private readonly repository: FleetRepository,
    private readonly stateStore: FleetStateStore,
    private readonly keys: ApiKeysService,
    private readonly database: DatabaseService,
    private readonly pendingTasks: PendingTasksService,
    private readonly audit: AuditRecorderService,
  ) {}

  async getOrThrow(id: string): Promise<FleetEntity> {
    return assertFound(await this.repository.findCached(id), 'fleet');
  }

  async getUncachedOrThrow(id: string): Promise<FleetEntity> {
    return assertFound(await this.repository.find(id), 'fleet');
  }

  list(page: SearchRequest): Promise<Page<FleetEntity>> {
    return this.repository.list(page);
  }

  getStats(fleet: FleetEntity): Promise<FleetStats> {
    return this.stateStore.getStats(fleet);
  }

  /** Drops the fleet's tickets, or only those of `workspaceId`, and returns their count. */
  async drain(
    id: string,
    workspaceId: string | undefined,
    expectedVersions: ExpectedVersions,
  ): Promise<number> {
    const fleet = await (expectedVersions ? this.getUncachedOrThrow(id) : this.getOrThrow(id));
    assertFleetVersion(fleet, expectedVersions);
    const describeDrain = (dropped: number | 'unknown'): AuditChange => ({
      after: { id, fleetId: id, workspaceId, fields: { dropped } },
    });
    return this.audit.recordRedisChange('fleet.drained', {
      intended: describeDrain('unknown'),
      apply: () => this.stateStore.drain(fleet, workspaceId),
      getApplied: describeDrain,
    });
  }

  create(body: CreateFleetDto): Promise<FleetEntity> {
    return this.database.write(async () => {
      const fleet = await this.repository.create(this.applyDefaults(body));
      await this.pendingTasks.add(new FleetChangedTask(fleet.id));
      await this.audit.record('fleet.created', { after: toSnapshot(fleet) });
      return fleet;
    });
  }

  update(
    id: string,
    patch: UpdateFleetDto,
    expectedVersions: ExpectedVersions,
  ): Promise<FleetEntity> {
    return this.database.write(async () => {
      const before = await this.repository.lock(id);
      assertFleetVersion(before, expectedVersions);
      const fields = this.applyDefaults({ name: before.name, ...before.settings, ...patch });
      const after = await this.repository.update(before, fields);
      await this.pendingTasks.add(new FleetChangedTask(id));
      await this.audit.record('fleet.updated', {
        before: toSnapshot(before),
        after: toSnapshot(after),
      });
      return after;
    });
  }

  delete(id: string, expectedVersions: ExpectedVersions): Promise<void> {
    return this.database.write(async () => {
      const fleet = await this.repository.lock(id);
      assertFleetVersion(fleet, expectedVersions);
      await this.keys.invalidateFleetKeys(id);
      await this.repository.delete(id);
      await this.audit.record('fleet.deleted', { before: toSnapshot(fleet) });
      await this.pendingTasks.add(new FleetChangedTask(id));
    });
  }

  @OnPendingTask(FleetChangedTask)
  async applyToRedis({ fleetId }: FleetChangedTask): Promise<void> {
    const fleet = await this.repository.find(fleetId);
    await (fleet ? this.stateStore.sync(fleet) : this.stateStore.close(fleetId));
  }

  private applyDefaults({ name, ...fields }: UpdateFleetDto & { name: string }): FleetFields {
    fields.opens_at &&= new Date(fields.opens_at).toISOString();
    const definedEntries = Object.entries(fields).filter(([, value]) => (value ?? null) !== null);
    const settings = { ...this.config.fleetDefaults, ...Object.fromEntries(definedEntries) };
    if (settings.retry_after_s >= settings.idle_s) {
      const values = `they would be ${settings.retry_after_s} and ${settings.idle_s}`;
      throw createValidationError('retry_after_s', `must be less than idle_s, but ${values}`);
    }
    return { name, settings: settings as FleetSettings };
  }
}

function assertFleetVersion(fleet: FleetEntity, expectedVersions: ExpectedVersions): void {
  assertVersion(expectedVersions, 'fleet', { version: getFleetVersion(fleet) });
}

function toSnapshot({ id, name, settings }: FleetEntity): AuditSnapshot {
  return { id, fleetId: id, fields: { name, ...settings } };
}
