import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { FleetRepository } from '../../fleet-config/fleet.repository.js';
import { type FleetEntity, getOpensAtMs } from '../../fleet-config/fleet.entity.js';
import { assertFound } from '../../../common/errors/api-error.js';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { getShard } from '../../../infrastructure/redis/shards.js';
import {
  type FleetTaskStatus,
  runTaskStep,
  type FleetScript,
  syncFleet,
  type StaleRevision,
} from './seat-scripts.js';

const POD_BATCH_SIZE = 100;

export function isStaleRevision(result: object): result is StaleRevision {
  return (result as Partial<StaleRevision>).outcome === 'stale_revision';
}

/** Runs scripts on one fleet, keeping Redis's copy of it up to date with SQL. */
@Injectable()
export class FleetScriptsService {
  private readonly pendingSyncs = new Map<string, Promise<void>>();

  constructor(
    private readonly redis: RedisService,
    private readonly fleetRepository: FleetRepository,
  ) {}

  async run<Input, Output extends object>(
    script: FleetScript<Input, Output>,
    fleet: FleetEntity,
    input: Input,
  ): Promise<Output> {
    const { id, revision } = fleet;
    const result = await this.redis.runScript(script, getShard(id), {
      ...input,
      fleet: id,
      revision,
    });
    if (!isStaleRevision(result)) return result;
    await this.sync(fleet);
    return this.run(script, fleet, input);
  }

  /** Updates Redis to at least the fleet's revision. Concurrent callers await the same promise. */
  sync({ id, revision }: FleetEntity): Promise<void> {
    const key = `${id} ${revision}`;
    const sync =
      this.pendingSyncs.get(key) ??
      this.syncFromDatabase(id, revision).finally(() => this.pendingSyncs.delete(key));
    this.pendingSyncs.set(key, sync);
    return sync;
  }

  /** Runs the fleet's tasks until none remain, so that a change is complete before its response. */
  async completePendingTasks(fleet: string, { hasPendingTasks }: FleetTaskStatus): Promise<void> {
    while (hasPendingTasks)
      ({ hasPendingTasks } = await this.redis.runScript(runTaskStep, getShard(fleet), { fleet }));
  }

  private async syncFromDatabase(fleet: string, minRevision: number): Promise<void> {
    // Bypasses the cache, because a cached row could recreate a deleted fleet.
    const { revision, settings } = assertFound(await this.fleetRepository.find(fleet), 'fleet');
    const pods = await this.fleetRepository.listPods(fleet);
    const input = {
      fleet,
      revision: Math.max(revision, minRevision),
      settings,
      opensAtMs: getOpensAtMs(settings),
      drawSecret: randomUUID(),
      podCount: pods.length,
    };
    for (let podOffset = 0; ;) {
      const batch = { podOffset, pods: pods.slice(podOffset, podOffset + POD_BATCH_SIZE) };
      const result = await this.redis.runScript(syncFleet, getShard(fleet), { ...input, ...batch });
      if (result.nextPodOffset === undefined) return this.completePendingTasks(fleet, result);
      podOffset = result.nextPodOffset;
    }
  }
}
