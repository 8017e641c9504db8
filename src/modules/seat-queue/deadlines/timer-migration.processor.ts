import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import type { Shard } from '../../../infrastructure/redis/shards.js';
import { type NextDueMs, TimerProcessor } from '../../deadlines/timer.processor.js';
import { migrateTimers } from '../store/seat-scripts.js';

/**
 * An earlier release stores all kinds of seat timer in the set `seats`. When its first timer is
 * due, this job moves every one to the set of its kind.
 */
@Injectable()
export class TimerMigrationProcessor extends TimerProcessor {
  constructor(private readonly redis: RedisService) {
    super('timer-migration', 'seats');
  }

  processBatch(shard: Shard): Promise<NextDueMs> {
    return this.redis.runScript(migrateTimers, shard, { timerSet: this.timerSet });
  }
}
