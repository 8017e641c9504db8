import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { toArray } from '../../../infrastructure/redis/script.js';
import type { Shard } from '../../../infrastructure/redis/shards.js';
import { type NextDueMs, TimerProcessor } from '../../deadlines/timer.processor.js';
import { FleetRepository } from '../../fleet-config/fleet.repository.js';
import { WaitEstimatorService } from '../estimation/wait-estimator.service.js';
import { emitPositions, processTimers, type QueuePosition } from '../store/seat-scripts.js';

/** Collects position changes, estimates the wait of each, and emits them as `queue.position`. */
@Injectable()
export class PositionEventsProcessor extends TimerProcessor {
  constructor(
    private readonly redis: RedisService,
    private readonly fleetRepository: FleetRepository,
    private readonly waitEstimator: WaitEstimatorService,
  ) {
    super('position-events');
  }

  async processBatch(shard: Shard): Promise<NextDueMs> {
    const batch = await this.redis.runScript(processTimers, shard, { kind: this.jobName });
    const positionChanges = await Promise.all(
      toArray(batch.positionChanges).map(async ({ fleet, ticket, ...position }) => ({
        fleet,
        ticket,
        etaSeconds: await this.estimateWaitSeconds(fleet, position, batch.nowMs),
      })),
    );
    if (positionChanges.length === 0) return batch.nextMs;
    const nextMs = await this.redis.runScript(emitPositions, shard, { positionChanges });
    return batch.nextMs === 0 ? 0 : nextMs;
  }

  private async estimateWaitSeconds(
    fleetId: string,
    position: QueuePosition & { workspace: string },
    nowMs: number,
  ): Promise<number | null> {
    // While the database is down, the event is emitted without an estimate.
    const fleet = await this.fleetRepository.findCached(fleetId).catch(() => null);
    return (
      fleet &&
      this.waitEstimator.estimateWaitSeconds({
        fleet,
        workspaceId: position.workspace,
        queuePosition: position,
        nowMs,
      })
    );
  }
}
