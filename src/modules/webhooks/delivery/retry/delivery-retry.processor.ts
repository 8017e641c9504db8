import { InjectQueue, Processor } from '@nestjs/bullmq';
import { DelayedError, type Job, Queue } from 'bullmq';
import { LRUCache } from 'lru-cache';
import { JobWorker, logJobError } from '../../../../infrastructure/redis/job-worker.js';
import { Batcher } from '../batcher.js';
import { ChannelRegistry } from '../channel.registry.js';
import { DeliveryExecutorService } from '../delivery-executor.service.js';
import type { Delivery, DeliveryOutcome } from '../delivery.js';
import { type NewJob, RETRY_QUEUE, WORKER_OPTIONS, mapRedisWriteError } from '../job-options.js';
import { DeliverySchedulerService } from '../scheduler/delivery-scheduler.service.js';
import { OutageRetryService } from '../outage-retry.service.js';
import { addToCount } from '../../../../common/add-to-count.js';

/**
 * Limits on active retry jobs. Above `unrestricted`, a job whose workspace or destination queue is
 * at its limit is deferred, so that the worker stays available for the others.
 */
const CONCURRENCY = { total: 10_000, unrestricted: 1000, perWorkspace: 256, perQueue: 64 };
const DEFERRAL_MS = { min: 100, max: 60_000 };
/** BullMQ's maximum priority value is slightly above two million. */
const MAX_JOB_PRIORITY = 1_000_000;

/** The field names are stored in Redis, so they must not change. */
type RetryJobData = { delivery: Delivery; dueMs: number };

/** Schedules and runs every attempt after the first, as a BullMQ job with the delivery's id. */
@Processor(RETRY_QUEUE, { ...WORKER_OPTIONS, concurrency: CONCURRENCY.total })
export class DeliveryRetryProcessor extends JobWorker {
  private readonly activeCounts = new Map<string, number>();
  private readonly addBatcher = new Batcher<NewJob<RetryJobData>>(
    { waitMs: 5, maxItems: 200 },
    (batch) =>
      this.outageRetry.retryUntilAvailable(() => mapRedisWriteError(this.queue.addBulk(batch))),
  );
  private readonly recentJobCounts = new LRUCache<string, number>({
    max: 10_000,
    ttl: 60_000,
    noUpdateTTL: true,
  });
  private activeJobCount = 0;
  private isStopping = false;

  constructor(
    @InjectQueue(RETRY_QUEUE) private readonly queue: Queue,
    private readonly channels: ChannelRegistry,
    private readonly scheduler: DeliverySchedulerService,
    private readonly executor: DeliveryExecutorService,
    private readonly outageRetry: OutageRetryService,
  ) {
    super();
    queue.on('error', logJobError);
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    await this.stopWorker(() => {
      this.scheduler.releaseTasks(this);
      return this.outageRetry.waitForDrain(() => this.activeJobCount === 0);
    });
  }

  /** Adds a retry job for the delivery, unless one exists. */
  schedule(delivery: Delivery, delayMs = 0): Promise<void> {
    const data = { delivery, dueMs: Date.now() + delayMs };
    const opts = { jobId: delivery.id, delay: delayMs, priority: this.getJobPriority(delivery) };
    return this.addBatcher.add({ name: 'retry', data, opts });
  }

  /** Like `schedule`, but counts the attempt that has just failed. */
  scheduleNextAttempt(delivery: Delivery, delayMs: number): Promise<void> {
    return this.schedule(incrementAttempts(delivery), delayMs);
  }

  /** Removes the retry job. Returns false if the job is active and cannot be removed. */
  async cancel(deliveryId: string): Promise<boolean> {
    return (await this.queue.remove(deliveryId)) === 1;
  }

  async process(job: Job<RetryJobData>, token?: string): Promise<void> {
    this.activeJobCount++;
    try {
      const { delivery, dueMs } = job.data;
      const outcome = await this.runAttempt(delivery);
      let nextAttemptMs = outcome.retryInMs && Date.now() + outcome.retryInMs;
      await this.executor.recordOutcome(delivery, outcome);
      if (nextAttemptMs) {
        // Retried here, because a failed job would run again without this attempt counted.
        const nextData = { delivery: incrementAttempts(delivery), dueMs: nextAttemptMs };
        await this.outageRetry.retryUntilAvailable(() =>
          mapRedisWriteError(job.updateData(nextData)),
        );
      }
      if (outcome.status === 'released') nextAttemptMs = getDeferredTimeMs(dueMs);
      if (!nextAttemptMs) return;
      await job.moveToDelayed(nextAttemptMs, token);
      throw new DelayedError();
    } finally {
      this.activeJobCount--;
    }
  }

  private async runAttempt(delivery: Delivery): Promise<DeliveryOutcome> {
    const { id, workspaceId, destinationId, subject, isRecovered, attemptsMade } = delivery;
    const destination = await this.channels
      .getByDestinationId(destinationId)
      .findDestination(workspaceId, destinationId);
    const queueKey = destination?.queueKey ?? destinationId;
    const counterKeys = [workspaceId, `${workspaceId} ${queueKey}`];
    const [workspaceCount = 0, queueCount = 0] = counterKeys.map((key) =>
      this.activeCounts.get(key),
    );
    const isAtConcurrencyLimit =
      workspaceCount >= CONCURRENCY.perWorkspace || queueCount >= CONCURRENCY.perQueue;
    if (this.isStopping || (isAtConcurrencyLimit && this.activeJobCount > CONCURRENCY.unrestricted))
      return { status: 'released' };
    for (const key of counterKeys) addToCount(this.activeCounts, key, 1);
    const policy = this.channels.getEventPolicy(delivery);
    const outcome = await new Promise<DeliveryOutcome>((resolve) =>
      this.scheduler.add(queueKey, {
        delivery,
        // Recovered events of one subject keep their order, such as a session's start and end.
        orderingKey: isRecovered && attemptsMade === 0 && !policy.canExpire ? subject : id,
        policy,
        owner: this,
        onOutcome: resolve,
      }),
    );
    for (const key of counterKeys) addToCount(this.activeCounts, key, -1);
    return outcome;
  }

  /** Priority is the workspace's recent job count, so its 1st job runs before another's 1000th. */
  private getJobPriority({ workspaceId }: Delivery): number {
    const priority = Math.min((this.recentJobCounts.get(workspaceId) ?? 0) + 1, MAX_JOB_PRIORITY);
    this.recentJobCounts.set(workspaceId, priority);
    return priority;
  }
}

function incrementAttempts(delivery: Delivery): Delivery {
  return { ...delivery, attemptsMade: delivery.attemptsMade + 1 };
}

/** Defers a job by 50–100% of its lateness, so that a large backlog is not fetched repeatedly. */
function getDeferredTimeMs(dueMs: number): number {
  const delayMs = Math.min(Math.max(Date.now() - dueMs, DEFERRAL_MS.min), DEFERRAL_MS.max);
  return Date.now() + Math.ceil(delayMs * (0.5 + Math.random() / 2));
}
