import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { toArray } from '../../../infrastructure/redis/script.js';
import type { Shard } from '../../../infrastructure/redis/shards.js';
import { type NextDueMs, TimerProcessor } from '../../deadlines/timer.processor.js';
import { VisitWriterService } from '../reports/visit-writer.service.js';
import { scripts } from '../store/walk-in-scripts.js';

/** Copies changed entries to SQL, for the report. */
@Injectable()
export class WalkInReportProcessor extends TimerProcessor {
  constructor(
    private readonly redis: RedisService,
    private readonly visitWriter: VisitWriterService,
  ) {
    super('walk-in-report');
  }

  async processBatch(shard: Shard): Promise<NextDueMs> {
    const { queues, nextDueMs } = await this.redis.runScript(scripts.claimDueReports, shard, {});
    for (const queue of toArray(queues)) await this.visitWriter.writeChanges(queue);
    return nextDueMs;
  }
}
