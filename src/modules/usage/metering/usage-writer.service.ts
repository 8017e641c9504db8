import { Injectable } from '@nestjs/common';
import { CpuBudgetService } from '../../../infrastructure/cpu-budget.service.js';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { toArray } from '../../../infrastructure/redis/script.js';
import type { Shard } from '../../../infrastructure/redis/shards.js';
import { ackUsage, readUsage } from '../../seat-queue/store/usage-scripts.js';
import { toMinuteUsages } from './meter-reading.js';
import { INTERVAL_NAMES, INTERVALS, OWNER_KINDS } from './usage.entity.js';
import { UsageRepository } from './usage.repository.js';

/** Copies meters from Redis to SQL, and deletes expired rows. Any nodes may do so concurrently. */
@Injectable()
export class UsageWriterService {
  constructor(
    private readonly redis: RedisService,
    private readonly repository: UsageRepository,
    private readonly cpuBudget: CpuBudgetService,
  ) {}

  /** Copies one batch of the shard's due meters. Returns whether more may be due. */
  async copyBatch(shard: Shard): Promise<boolean> {
    const result = await this.redis.runScript(readUsage, shard, {});
    const readings = toArray(result.readings);
    if (readings.length === 0) return false;
    await this.cpuBudget.acquire('usage');
    await this.repository.saveMinutes(readings.flatMap(toMinuteUsages));
    const acks = readings.map(({ id, toMinute, hasMore }) => ({ id, toMinute, hasMore }));
    await this.redis.runScript(ackUsage, shard, { acks });
    return result.hasMore;
  }

  /** Deletes one batch of the rows past their retention. Returns whether more may remain. */
  async pruneBatch(nowMs: number): Promise<boolean> {
    for (const interval of INTERVAL_NAMES) {
      const { durationMs, retentionMs } = INTERVALS[interval];
      const beforeMs = nowMs - retentionMs - durationMs;
      for (const kind of OWNER_KINDS) {
        if (await this.repository.deleteBatch(`${kind}:${interval}`, beforeMs)) return true;
      }
    }
    return false;
  }
}
