import { InjectQueue } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import { type JobsOptions, Queue } from 'bullmq';
import { logJobError } from '../../../../infrastructure/redis/job-worker.js';
import { LOG_MAINTENANCE_QUEUE, mapRedisWriteError } from '../job-options.js';
import type { LogRecord } from './write-records.js';

/** The job names and fields are stored in Redis, so they must not change. */
export type LogMaintenanceJob =
  /** Writes records whose first write to the database failed. */
  | { name: 'write'; records: LogRecord[] }
  /** Applies the retention limits to one destination. */
  | { name: 'trim'; destinationId: string }
  /** Resends the unsuccessful deliveries with ids greater than `afterId`, by default of all types. */
  | { name: 'recover'; destinationId: string; afterId: string; types?: string[] }
  /** Purges the log of a deleted destination. */
  | { name: 'forget'; destinationId: string }
  /** Maintains the log of the first destination after `afterId`, then enqueues the next sweep. */
  | { name: 'sweep'; afterId: string };

/** Enqueues jobs for `LogMaintenanceProcessor`, which any node may run. */
@Injectable()
export class LogMaintenanceQueue {
  constructor(@InjectQueue(LOG_MAINTENANCE_QUEUE) private readonly queue: Queue) {
    queue.on('error', logJobError);
  }

  add(job: LogMaintenanceJob, options?: JobsOptions): Promise<void> {
    return mapRedisWriteError(this.queue.add(job.name, job, options));
  }
}
