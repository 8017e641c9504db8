import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { toArray } from '../../../infrastructure/redis/script.js';
import type { Shard } from '../../../infrastructure/redis/shards.js';
import { type NextDueMs, TimerProcessor } from '../../deadlines/timer.processor.js';
import { TransfersService } from '../entries/transfers.service.js';
import { WalkInQueuesService } from '../queues/walk-in-queues.service.js';
import { WalkInEntryStore } from '../store/walk-in-entry.store.js';
import { scripts } from '../store/walk-in-scripts.js';

/** Resumes the transfers that a crash or an outage interrupted. */
@Injectable()
export class WalkInTransferProcessor extends TimerProcessor {
  constructor(
    private readonly redis: RedisService,
    private readonly queues: WalkInQueuesService,
    private readonly entryStore: WalkInEntryStore,
    private readonly transfers: TransfersService,
  ) {
    super('walk-in-transfer');
  }

  async processBatch(shard: Shard): Promise<NextDueMs> {
    const { transfers, nextDueMs } = await this.redis.runScript(
      scripts.claimDueTransfers,
      shard,
      {},
    );
    await Promise.all(
      toArray(transfers).map(async ({ workspaceId, queueId, entryId }) => {
        const source = await this.queues.find(workspaceId, queueId);
        const entry = source && (await this.entryStore.getEntry(source, entryId));
        if (source && entry?.transfer?.isPending) await this.transfers.resume(source, entry);
      }),
    );
    return nextDueMs;
  }
}
