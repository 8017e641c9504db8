import { Processor } from '@nestjs/bullmq';
import type { OnApplicationBootstrap, OnModuleDestroy } from '@nestjs/common';
import type { Job } from 'bullmq';
import { MoreThan } from 'typeorm';
import { StoreUnavailableError } from '../../../../common/errors/store-unavailable-error.js';
import { DatabaseService } from '../../../../infrastructure/database/database.service.js';
import { JobWorker } from '../../../../infrastructure/redis/job-worker.js';
import { RedisService } from '../../../../infrastructure/redis/redis.service.js';
import { ChannelRegistry } from '../channel.registry.js';
import { LOG_MAINTENANCE_QUEUE, WORKER_OPTIONS } from '../job-options.js';
import { OutageRetryService } from '../outage-retry.service.js';
import { type LogMaintenanceJob, LogMaintenanceQueue } from '../log/log-maintenance.queue.js';
import { LogRetentionService } from './log-retention.service.js';
import { DeliveryMetadataEntity, DeliveryEntity } from '../log/delivery.entity.js';
import { ReplayService } from './replay.service.js';
import { type LogRecord, writeRecords } from '../log/write-records.js';

/** A sweep is due when this key is missing: it has expired, or Redis has lost its data. */
const SWEEP_MARKER_KEY = 'anteroom:{jobs}:swept';
const SWEEP_INTERVAL_S = 3600;
const SWEEP_CHECK_INTERVAL_MS = 1000;
/**
 * Redis may lose its latest jobs in an outage, so a sweep follows. The delay lets all nodes share
 * one sweep.
 */
const SWEEP_DELAY_AFTER_OUTAGE_S = 5;

/** Runs the delivery log's maintenance jobs, and enqueues the periodic sweep. */
@Processor(LOG_MAINTENANCE_QUEUE, { ...WORKER_OPTIONS, concurrency: 4 })
export class LogMaintenanceProcessor
  extends JobWorker
  implements OnApplicationBootstrap, OnModuleDestroy
{
  private sweepCheckTimer: NodeJS.Timeout | undefined;
  private wasUnavailable = true;

  constructor(
    private readonly database: DatabaseService,
    private readonly redis: RedisService,
    private readonly channels: ChannelRegistry,
    private readonly maintenanceQueue: LogMaintenanceQueue,
    private readonly retention: LogRetentionService,
    private readonly replayService: ReplayService,
    private readonly outageRetry: OutageRetryService,
  ) {
    super();
  }

  onApplicationBootstrap(): void {
    const checkSweep = (): void =>
      void this.enqueueSweepIfDue().catch((error: unknown) => {
        this.wasUnavailable = true;
        this.outageRetry.logError(error);
      });
    this.sweepCheckTimer = setInterval(checkSweep, SWEEP_CHECK_INTERVAL_MS);
    checkSweep();
  }

  async onModuleDestroy(): Promise<void> {
    clearInterval(this.sweepCheckTimer);
    await this.stopWorker();
  }

  /**
   * Waits for an outage to end inside the job, so that queued jobs do not fail and retry meanwhile.
   */
  async process({ data }: Job<LogMaintenanceJob>): Promise<void> {
    try {
      await this.outageRetry.retryUntilAvailable(() => this.runJob(data));
    } catch (error) {
      this.outageRetry.logError(error);
      throw error;
    }
  }

  private async runJob(job: LogMaintenanceJob): Promise<void> {
    switch (job.name) {
      case 'write':
        return this.writeOrSplit(job.records);
      case 'trim':
        return this.retention.trim(job.destinationId);
      case 'forget':
        return this.retention.purgeDestination(job.destinationId);
      case 'recover':
        return this.enqueueContinuation(
          job,
          await this.replayService.recover(job.destinationId, {
            afterId: job.afterId,
            types: job.types ?? this.channels.getEventTypes(job.destinationId),
          }),
        );
      case 'sweep':
        return this.enqueueContinuation(job, await this.sweepNextDestination(job.afterId));
    }
  }

  /** Splits a batch that the database rejects, so that a bad row fails no other destination's. */
  private async writeOrSplit(records: LogRecord[]): Promise<void> {
    try {
      await this.database.write((sql) => writeRecords(sql, records));
    } catch (error) {
      const batches = Map.groupBy(records, ({ destinationId }) => destinationId);
      if (error instanceof StoreUnavailableError || batches.size === 1) throw error;
      for (const batch of batches.values()) {
        await this.maintenanceQueue.add({ name: 'write', records: batch });
      }
    }
  }

  /** Long work is split into a chain of short jobs, so that other jobs can run in between. */
  private async enqueueContinuation(
    job: Extract<LogMaintenanceJob, { afterId: string }>,
    afterId?: string,
  ): Promise<void> {
    if (afterId !== undefined) await this.maintenanceQueue.add({ ...job, afterId });
  }

  private async enqueueSweepIfDue(): Promise<void> {
    if (this.wasUnavailable) {
      this.wasUnavailable = false;
      await this.redis.sendCommand((client) =>
        client.expire(SWEEP_MARKER_KEY, SWEEP_DELAY_AFTER_OUTAGE_S, 'LT'),
      );
    }
    if (await this.redis.sendCommand((client) => client.exists(SWEEP_MARKER_KEY))) return;
    await this.maintenanceQueue.add({ name: 'sweep', afterId: '' }, { jobId: 'sweep' });
    await this.redis.sendCommand((client) =>
      client.set(SWEEP_MARKER_KEY, '', 'EX', SWEEP_INTERVAL_S),
    );
  }

  /** Returns the id of the destination that it swept, or undefined if none follows `afterId`. */
  private async sweepNextDestination(afterId: string): Promise<string | undefined> {
    const findNextOptions = {
      where: { destinationId: MoreThan(afterId) },
      order: { destinationId: 1 },
    } as const;
    const [row, metadataRow] = await this.database.read((sql) =>
      Promise.all([
        sql.findOne(DeliveryEntity, findNextOptions),
        sql.findOne(DeliveryMetadataEntity, findNextOptions),
      ]),
    );
    const [id] = [row?.destinationId, metadataRow?.destinationId].sort();
    if (id === undefined) return undefined;

    if (row?.destinationId === id) {
      if (await this.channels.getByDestinationId(id).findDestination(row.workspaceId, id)) {
        await this.retention.trim(id);
        await this.replayService.restore(id);
      } else {
        await this.retention.purgeDestination(id);
      }
    }
    if (metadataRow?.destinationId === id) await this.retention.pruneMetadata(id);
    return id;
  }
}
