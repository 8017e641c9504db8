import type { RegisterQueueOptions } from '@nestjs/bullmq';
import type { JobsOptions } from 'bullmq';
import { StoreUnavailableError } from '../../../common/errors/store-unavailable-error.js';

export const RETRY_QUEUE = 'delivery-retries';
export const LOG_MAINTENANCE_QUEUE = 'delivery-chores';

/** A job throws only while a store is unavailable, and is then retried for about a day. */
export const QUEUE_OPTIONS: RegisterQueueOptions = {
  streams: { events: { maxLen: 10 } },
  defaultJobOptions: {
    removeOnComplete: true,
    removeOnFail: true,
    attempts: 20_000,
    backoff: { type: 'fixed', delay: 5000 },
    stackTraceLimit: 1,
  },
};

/** A killed node's jobs are recovered within `lockDuration` plus two stalled checks: 10 s. */
export const WORKER_OPTIONS = { lockDuration: 6000, stalledInterval: 2000, maxStalledCount: 100 };

export interface NewJob<Data> {
  name: string;
  data: Data;
  opts?: JobsOptions;
}

/** BullMQ's connection waits for reconnection, so an error here means that Redis rejects writes. */
export async function mapRedisWriteError(write: Promise<unknown>): Promise<void> {
  await write.catch((cause: unknown) => {
    throw new StoreUnavailableError('Redis', cause);
  });
}
