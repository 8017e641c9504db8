import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { DatabaseService } from '../../../../infrastructure/database/database.service.js';
import { ChannelRegistry } from '../channel.registry.js';
import { COALESCE_BACKLOG_SIZE, getMinIdAt, MAX_BACKLOG_SIZE } from '../delivery.js';
import { DeliveryRetryProcessor } from '../retry/delivery-retry.processor.js';
import {
  DeliveryLogRepository,
  type DeliveryQueryFilter,
  buildDeliveryQuery,
  countRows,
} from '../log/delivery-log.repository.js';
import type { DeliveryStatus } from '../dto/delivery.dto.js';
import { DeliveryMetadataEntity, DeliveryEntity } from '../log/delivery.entity.js';

const RETENTION_MS = 7 * 86_400_000;
/**
 * Pending rows are not counted, or the oldest of a full backlog would be deleted as soon as they
 * failed.
 */
const MAX_FINISHED_ROWS = 100_000;
/** The tombstone of erased metadata must outlive the records that were in flight at the erasure. */
const MIN_METADATA_RETENTION_MS = 3_600_000;
const BATCH_SIZE = 1000;

/** Enforces the limits on a destination's pending retries and log rows, in small batches. */
@Injectable()
export class LogRetentionService {
  constructor(
    private readonly database: DatabaseService,
    private readonly deliveryLog: DeliveryLogRepository,
    private readonly channels: ChannelRegistry,
    private readonly retryProcessor: DeliveryRetryProcessor,
  ) {}

  async trim(destinationId: string): Promise<void> {
    if ((await this.countPending(destinationId)) > COALESCE_BACKLOG_SIZE)
      await this.supersedeOldPositions(destinationId);

    const pendingCount = await this.countPending(destinationId);
    if (pendingCount > MAX_BACKLOG_SIZE) {
      await this.finalizePending(destinationId, 'failed', (query) =>
        query.orderBy('row.id').limit(pendingCount - MAX_BACKLOG_SIZE),
      );
    }

    const [oldestRetainedId] = await this.findIds(destinationId, undefined, (query) =>
      query
        .orderBy('row.id', 'DESC')
        .offset(MAX_FINISHED_ROWS + Math.min(pendingCount, MAX_BACKLOG_SIZE) - 1)
        .limit(1),
    );
    const beforeId = [oldestRetainedId, getMinIdAt(Date.now() - RETENTION_MS)]
      .filter(Boolean)
      .sort()
      .at(-1);
    await this.deleteRows(destinationId, (query) =>
      query.andWhere(`row.id < :beforeId AND row.status <> 'pending'`, { beforeId }),
    );
  }

  async purgeDestination(destinationId: string): Promise<void> {
    await this.finalizePending(destinationId, 'failed', (query) => query);
    await this.deleteRows(destinationId, (query) => query);
    await this.database.write((sql) => sql.delete(DeliveryMetadataEntity, { destinationId }));
  }

  /** Deletes unreferenced metadata. Uses `EXCEPT`: a long `NOT IN` is quadratic on PostgreSQL. */
  async pruneMetadata(destinationId: string): Promise<void> {
    await this.database.write((sql) => {
      const subjects = buildDeliveryQuery(sql, destinationId).select('row.subject');
      return sql
        .createQueryBuilder()
        .delete()
        .from(DeliveryMetadataEntity)
        .setParameters(subjects.getParameters())
        .where(
          `"destinationId" = :destinationId AND subject IN (
             SELECT subject FROM delivery_attachments
             WHERE "destinationId" = :destinationId AND "createdMs" < :beforeMs
             EXCEPT ${subjects.getQuery()})`,
          { destinationId, beforeMs: Date.now() - MIN_METADATA_RETENTION_MS },
        )
        .execute();
    });
  }

  /** Supersedes the `canCoalesce` deliveries that await a retry, except each subject's newest. */
  private async supersedeOldPositions(destinationId: string): Promise<void> {
    const { eventPolicies } = this.channels.getByDestinationId(destinationId);
    const type = In(Object.keys(eventPolicies).filter((name) => eventPolicies[name]?.canCoalesce));
    await this.finalizePending(destinationId, 'superseded', (query) =>
      query.andWhere({ type }).andWhere(
        `row.id IN (SELECT id FROM (
           SELECT id, row_number() OVER (PARTITION BY subject, type ORDER BY id DESC) AS age
           FROM deliveries WHERE "destinationId" = :destinationId
             AND status <> 'succeeded' AND status = 'pending') AS pending WHERE age > 1)`,
        { destinationId },
      ),
    );
  }

  /**
   * Sets `status` on pending rows and cancels their retry jobs. Skips rows with no attempt: those
   * have no job, and their `DestinationQueue` enforces the same limits.
   */
  private async finalizePending(
    destinationId: string,
    status: DeliveryStatus,
    applyFilter: DeliveryQueryFilter,
  ): Promise<void> {
    const ids = await this.findIds(destinationId, 'pending', (query) =>
      applyFilter(query.andWhere(`row.attempts <> ''`)),
    );
    while (ids.length > 0) {
      const batchIds = ids.splice(0, BATCH_SIZE);
      await this.deliveryLog.updateStatus(destinationId, batchIds, 'pending', status);
      await Promise.all(batchIds.map((id) => this.retryProcessor.cancel(id)));
    }
  }

  private async deleteRows(destinationId: string, applyFilter: DeliveryQueryFilter): Promise<void> {
    for (;;) {
      const ids = await this.findIds(destinationId, undefined, (query) =>
        applyFilter(query).limit(BATCH_SIZE),
      );
      if (ids.length === 0) return;
      await this.database.write((sql) =>
        sql.delete(DeliveryEntity, { destinationId, id: In(ids) }),
      );
      await yieldToEventLoop();
    }
  }

  private countPending(destinationId: string): Promise<number> {
    return this.database.read((sql) =>
      countRows(buildDeliveryQuery(sql, destinationId, 'pending')),
    );
  }

  private async findIds(
    destinationId: string,
    status: DeliveryStatus | undefined,
    applyFilter: DeliveryQueryFilter,
  ): Promise<string[]> {
    const rows = await this.database.read((sql) =>
      applyFilter(
        buildDeliveryQuery(sql, destinationId, status).select('row.id', 'id'),
      ).getRawMany<{
        id: string;
      }>(),
    );
    return rows.map(({ id }) => id);
  }
}
