import type { RedisService } from '../../../infrastructure/redis/redis.service.js';
import type { Shard } from '../../../infrastructure/redis/shards.js';
import { type NextDueMs, TimerProcessor } from '../../deadlines/timer.processor.js';
import { processTimers } from '../store/seat-scripts.js';

/** Fires one kind of seat timer, whose handler in process-timers.lua has the job's name. */
export abstract class SeatTimerProcessor extends TimerProcessor {
  constructor(
    jobName: string,
    private readonly redis: RedisService,
  ) {
    super(jobName);
  }

  async processBatch(shard: Shard): Promise<NextDueMs> {
    const { nextMs } = await this.redis.runScript(processTimers, shard, { kind: this.jobName });
    return nextMs;
  }
}
