import type { INestApplication } from '@nestjs/common';
import { SHARDS } from '../../src/infrastructure/redis/shards.js';
import { DeadlinesService, isDue } from '../../src/modules/deadlines/deadlines.service.js';

/** Fires every due timer without a BullMQ job, and returns the time until the next deadline. */
export async function fireAllDueTimers(app: INestApplication) {
  const delaysMs = SHARDS.map(async (shard) => {
    for (;;) {
      const deadlines = await app.get(DeadlinesService).scanShard(shard);
      const due = deadlines.find(isDue);
      if (!due) return Math.min(...deadlines.map(({ dueMs, readMs }) => dueMs - readMs));
      await app.get(DeadlinesService).fireDueTimers(due);
    }
  });
  return Math.min(...(await Promise.all(delaysMs)));
}
