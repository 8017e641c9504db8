import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import type { Shard } from '../../../infrastructure/redis/shards.js';
import { type NextDueMs, TimerProcessor } from '../../deadlines/timer.processor.js';
import { scripts } from '../store/walk-in-scripts.js';

/** Emits the `position_changed` events that exceeded the budget of the request that caused them. */
@Injectable()
export class WalkInPositionsProcessor extends TimerProcessor {
  constructor(private readonly redis: RedisService) {
    super('walk-in-positions', 'walk-in-moves');
  }

  processBatch(shard: Shard): Promise<NextDueMs> {
    return this.redis.runScript(scripts.emitPositionChanges, shard, {});
  }
}
