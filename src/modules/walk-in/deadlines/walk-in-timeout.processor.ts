import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import type { Shard } from '../../../infrastructure/redis/shards.js';
import { type NextDueMs, TimerProcessor } from '../../deadlines/timer.processor.js';
import { scripts } from '../store/walk-in-scripts.js';

/** In a mass expiry this node is busy with deliveries; one call per round trip would lag by seconds. */
const PIPELINED_CALL_COUNT = 8;

/** Enforces `entry_ttl`, `heartbeat_timeout`, `confirmation_window` and the retention of entries. */
@Injectable()
export class WalkInTimeoutProcessor extends TimerProcessor {
  constructor(private readonly redis: RedisService) {
    super('walk-in-timeout', 'walk-in');
  }

  async processBatch(shard: Shard): Promise<NextDueMs> {
    const runStep = (): Promise<NextDueMs> =>
      this.redis.runScript(scripts.processTimeouts, shard, {});
    const nextMs = await runStep();
    if (nextMs !== 0) return nextMs;
    const results = await Promise.all(Array.from({ length: PIPELINED_CALL_COUNT }, runStep));
    return results.at(-1) ?? false;
  }
}
