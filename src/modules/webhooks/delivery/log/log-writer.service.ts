import { Injectable } from '@nestjs/common';
import { createLruCache } from '../../../../infrastructure/cache/lru-cache.js';
import { DatabaseService } from '../../../../infrastructure/database/database.service.js';
import { Batcher } from '../batcher.js';
import type { DeliveryContent, Delivery, DeliveryOutcome } from '../delivery.js';
import { OutageRetryService } from '../outage-retry.service.js';
import { LogMaintenanceQueue } from './log-maintenance.queue.js';
import type { DeliveryStatus } from '../dto/delivery.dto.js';
import { type LogRecord, writeRecords } from './write-records.js';

/** A record counts once per this many characters, since a SQLite batch blocks the event loop. */
const RECORD_UNIT_LENGTH = 2048;
/** A `trim` job is enqueued for a destination after this many records. */
const RECORDS_PER_TRIM = 1000;
/** The delay of a `trim` job, which is also the minimum interval between a destination's trims. */
const TRIM_DELAY_MS = 2000;

/** Writes outcomes in batches: one transaction each would limit deliveries to the fsync rate. */
@Injectable()
export class LogWriterService {
  private readonly batcher = new Batcher<LogRecord>({ waitMs: 50, maxItems: 500 }, (records) =>
    this.writeBatch(records),
  );
  private readonly recordCountsSinceTrim = createLruCache<number>({ max: 10_000 });

  constructor(
    private readonly database: DatabaseService,
    private readonly maintenanceQueue: LogMaintenanceQueue,
    private readonly outageRetry: OutageRetryService,
  ) {}

  /** Resolves once the record is in the database or, if that write fails, in a `write` job. */
  write(
    delivery: Delivery,
    content: DeliveryContent,
    status: DeliveryStatus,
    { attempt, retryInMs }: Pick<DeliveryOutcome, 'attempt' | 'retryInMs'>,
  ): Promise<void> {
    const { id, destinationId, workspaceId, type, subject } = delivery;
    const { body, metadata } = content;
    const attempts = attempt ? `${JSON.stringify(attempt)}\n` : '';
    const weight = Math.ceil(
      (body.length + attempts.length + (metadata?.length ?? 0)) / RECORD_UNIT_LENGTH,
    );
    this.scheduleTrimIfDue(destinationId);
    return this.batcher.add(
      {
        destinationId,
        id,
        workspaceId,
        type,
        subject,
        body,
        status,
        attempts,
        nextAttemptMs: retryInMs && Date.now() + retryInMs,
        attachment: metadata,
      },
      weight,
    );
  }

  flush(): Promise<void> {
    return this.batcher.flush();
  }

  private async writeBatch(records: LogRecord[]): Promise<void> {
    try {
      await this.database.write((sql) => writeRecords(sql, records));
    } catch (error) {
      this.outageRetry.logError(error);
      await this.outageRetry.retryUntilAvailable(() =>
        this.maintenanceQueue.add({ name: 'write', records }),
      );
    }
  }

  private scheduleTrimIfDue(destinationId: string): void {
    const count = ((this.recordCountsSinceTrim.get(destinationId) ?? 0) + 1) % RECORDS_PER_TRIM;
    this.recordCountsSinceTrim.set(destinationId, count);
    if (count > 0) return;
    const options = { jobId: `trim-${destinationId}`, delay: TRIM_DELAY_MS };
    this.maintenanceQueue
      .add({ name: 'trim', destinationId }, options)
      .catch(this.outageRetry.logError);
  }
}
