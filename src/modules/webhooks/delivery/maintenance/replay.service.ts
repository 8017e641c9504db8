import { setTimeout as delay } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../../infrastructure/redis/redis.service.js';
import { SHARDS } from '../../../../infrastructure/redis/shards.js';
import { type Delivery, getMinIdAt } from '../delivery.js';
import { OutboxStore } from '../outbox/outbox.store.js';
import { DeliveryRetryProcessor } from '../retry/delivery-retry.processor.js';
import {
  parseAttempts,
  DeliveryLogRepository,
  type RecoveryFilter,
} from '../log/delivery-log.repository.js';
import type { DeliveryEntity } from '../log/delivery.entity.js';

const BATCH_SIZE = 500;
const MAX_CANCEL_ATTEMPTS = 10;
const CANCEL_RETRY_DELAY_MS = 50;

/** Schedules deliveries from their rows in the delivery log. */
@Injectable()
export class ReplayService {
  constructor(
    private readonly deliveryLog: DeliveryLogRepository,
    private readonly retryProcessor: DeliveryRetryProcessor,
    private readonly redis: RedisService,
  ) {}

  /** Restarts the retry schedule of `rows`, which must share a destination. */
  async replay(rows: DeliveryEntity[], isRecovered = false): Promise<void> {
    const [first] = rows;
    if (!first) return;
    await Promise.all(rows.map(({ id }) => this.cancelRetryJob(id)));
    for (const [status, group] of Map.groupBy(rows, (row) => row.status)) {
      const ids = group.map(({ id }) => id);
      await this.deliveryLog.updateStatus(first.destinationId, ids, status, 'pending');
    }
    await Promise.all(
      rows.map((row) => this.retryProcessor.schedule({ ...toDelivery(row, 0), isRecovered })),
    );
  }

  /** Resends one batch of deliveries that failed or await a retry. Returns the next cursor, if any. */
  async recover(destinationId: string, filter: RecoveryFilter): Promise<string | undefined> {
    const rows = await this.deliveryLog.findRecoverable(destinationId, filter, BATCH_SIZE);
    await this.replay(rows, true);
    return rows[BATCH_SIZE - 1]?.id;
  }

  /** Recreates the retry job of each pending delivery that has none, as after a Redis data loss. */
  async restore(destinationId: string): Promise<void> {
    const oldestMs = await Promise.all(
      SHARDS.map((shard) => new OutboxStore(this.redis, shard).getOldestEntryMs()),
    );
    const minOutboxDeliveryId = getMinIdAt(Math.min(Date.now(), ...oldestMs));
    for (let afterId: string | undefined = ''; afterId !== undefined;) {
      const rows = await this.findPendingBatch(destinationId, afterId);
      // A row with no attempt belongs to the outbox consumer while its event may be in an outbox.
      const restorableRows = rows.filter(
        (row) => row.attempts !== '' || row.id < minOutboxDeliveryId,
      );
      const deliveries = restorableRows.map((row) =>
        toDelivery(row, Math.max(1, parseAttempts(row).length)),
      );
      await Promise.all(deliveries.map((delivery) => this.retryProcessor.schedule(delivery)));
      afterId = rows[BATCH_SIZE - 1]?.id;
    }
  }

  private findPendingBatch(destinationId: string, afterId: string): Promise<DeliveryEntity[]> {
    return this.deliveryLog.findMany(destinationId, 'pending', (query) =>
      query.andWhere('row.id > :afterId', { afterId }).orderBy('row.id').limit(BATCH_SIZE),
    );
  }

  /**
   * Retries briefly, because a job stays locked just after its outcome is logged. A job that stays
   * locked longer is making an attempt, which serves as the replay.
   */
  private async cancelRetryJob(deliveryId: string): Promise<void> {
    for (let attemptCount = 0; attemptCount < MAX_CANCEL_ATTEMPTS; attemptCount++) {
      if (await this.retryProcessor.cancel(deliveryId)) return;
      await delay(CANCEL_RETRY_DELAY_MS);
    }
  }
}

function toDelivery(row: DeliveryEntity, attemptsMade: number): Delivery {
  const { id, workspaceId, destinationId, type, subject } = row;
  return { id, workspaceId, destinationId, type, subject, attemptsMade };
}
