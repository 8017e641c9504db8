import { InjectQueue } from '@nestjs/bullmq';
import { Injectable } from '@nestjs/common';
import { type JobsOptions, Queue } from 'bullmq';
import { withTimeout } from '../../common/with-timeout.js';
import { logJobError } from '../../infrastructure/redis/job-worker.js';
import type { Shard } from '../../infrastructure/redis/shards.js';
import { type Deadline, isDue } from './deadlines.service.js';

/** The stored name of the BullMQ queue. All kinds share it, and so one blocking connection. */
export const DEADLINE_QUEUE = 'ticks';

/** Deadlines of one kind and shard that fall in the same interval share a job. */
const JOB_RESOLUTION_MS = 20;
/** A later deadline gets its job from a later scan. Most are cancelled or postponed before then. */
const MAX_JOB_DELAY_MS = 2000;
/** BullMQ is unavailable if a command takes this long, or a due job waits this long for a worker. */
const BULLMQ_TIMEOUT_MS = 300;

export interface DeadlineJobData {
  shard: Shard;
}

/** Adds the BullMQ job for a deadline, named after its kind of timer. */
@Injectable()
export class DeadlineQueue {
  /** The last job that this node added without a delay, by shard and job name. */
  private readonly immediateJobs = new Map<string, { jobId: string; addedMs: number }>();
  /** BullMQ's connection buffers commands during an outage, so none is sent while one is overdue. */
  private timedOutCommand: Promise<unknown> | undefined;

  constructor(@InjectQueue(DEADLINE_QUEUE) private readonly queue: Queue<DeadlineJobData>) {
    queue.on('error', logJobError);
  }

  /**
   * Ensures that a job other than `activeJobId` is set for the deadline. Returns false if BullMQ
   * cannot run it: Redis is full, BullMQ's connection is down, or no worker is taking jobs.
   */
  async scheduleJob(deadline: Deadline, activeJobId?: string): Promise<boolean> {
    if (deadline.dueMs - deadline.readMs > MAX_JOB_DELAY_MS) return true;
    if (this.timedOutCommand) return false;
    const command = (
      isDue(deadline) ? this.addImmediateJob(deadline) : this.addDelayedJob(deadline, activeJobId)
    ).catch((error: Error) => {
      logJobError(error);
      return false;
    });
    return withTimeout(BULLMQ_TIMEOUT_MS, command, () => {
      this.timedOutCommand = command.finally(() => (this.timedOutCommand = undefined));
      return false;
    });
  }

  /** The job's id holds the due time, so every scan on every node adds the same job. */
  private async addDelayedJob(deadline: Deadline, activeJobId?: string): Promise<boolean> {
    const { processor, shard, dueMs, readMs } = deadline;
    const runAtMs = (Math.floor(dueMs / JOB_RESOLUTION_MS) + 1) * JOB_RESOLUTION_MS;
    // BullMQ rejects a job id that contains a colon.
    const jobId = `${processor.jobName}-${shard.replaceAll(':', '')}-${runAtMs}`;
    await this.addJob(deadline, {
      // A node whose clock is ahead starts a job early, and BullMQ ignores the id of an active job.
      jobId: jobId === activeJobId ? `${jobId}-retry` : jobId,
      delay: runAtMs - readMs,
    });
    return true;
  }

  /** The job gets a new id, since the deadline's delayed job may be locked by a stopped node. */
  private async addImmediateJob(deadline: Deadline): Promise<boolean> {
    const key = deadline.shard + deadline.processor.jobName;
    const previous = this.immediateJobs.get(key);
    if (previous && (await this.queue.getJobState(previous.jobId)) === 'waiting') {
      return performance.now() - previous.addedMs < BULLMQ_TIMEOUT_MS;
    }
    this.immediateJobs.set(key, { jobId: await this.addJob(deadline), addedMs: performance.now() });
    return true;
  }

  private async addJob({ processor, shard }: Deadline, options?: JobsOptions): Promise<string> {
    const jobOptions = { ...options, removeOnComplete: true, removeOnFail: true };
    const job = await this.queue.add(processor.jobName, { shard }, jobOptions);
    return job.id as string;
  }
}
