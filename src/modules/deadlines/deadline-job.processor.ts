import { Processor } from '@nestjs/bullmq';
import type { OnModuleDestroy } from '@nestjs/common';
import type { Job } from 'bullmq';
import { JobWorker } from '../../infrastructure/redis/job-worker.js';
import type { Shard } from '../../infrastructure/redis/shards.js';
import { DEADLINE_QUEUE, type DeadlineJobData, DeadlineQueue } from './deadline.queue.js';
import { DeadlinesService, isDue } from './deadlines.service.js';

/** High enough that a mass expiry, or an unreachable shard, delays no other kind or shard. */
const CONCURRENCY = 64;

/** The BullMQ worker. It passes each job to the `TimerProcessor` that has the job's name. */
@Processor(DEADLINE_QUEUE, { concurrency: CONCURRENCY, maxStalledCount: 0 })
export class DeadlineJobProcessor extends JobWorker implements OnModuleDestroy {
  constructor(
    private readonly deadlines: DeadlinesService,
    private readonly queue: DeadlineQueue,
  ) {
    super();
  }

  async onModuleDestroy(): Promise<void> {
    await this.stopWorker();
  }

  /** A `tick` job of an earlier release has no data. It is discarded; timers are stored apart. */
  async process(job: Job<DeadlineJobData | null>): Promise<void> {
    const shard = job.data?.shard;
    if (!shard) return;
    await this.runJob(job, shard).catch((error: Error) => this.deadlines.logError(error));
  }

  private async runJob({ id, name }: Job, shard: Shard): Promise<void> {
    const deadlines = await this.deadlines.scanShard(shard);
    const deadline = deadlines.find(({ processor }) => processor.jobName === name);
    if (!deadline) return;
    if (!isDue(deadline)) return void (await this.queue.scheduleJob(deadline, id));

    const nextDeadline = await this.deadlines.fireDueTimers(deadline);
    if (nextDeadline) await this.queue.scheduleJob(nextDeadline, id);
    // Firing can make timers of other kinds due at once: a lapse moves the tickets behind it.
    for (const other of await this.deadlines.scanShard(shard)) {
      if (other.processor !== deadline.processor && isDue(other))
        await this.queue.scheduleJob(other);
    }
  }
}
