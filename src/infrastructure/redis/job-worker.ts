import { OnWorkerEvent, WorkerHost } from '@nestjs/bullmq';
import { Logger } from '@nestjs/common';

const PAUSE_MS = 500;

/** A BullMQ worker that backs off after any error. */
export abstract class JobWorker extends WorkerHost {
  private isStopped = false;

  /** BullMQ backs off after a connection error, but retries an error reply immediately. */
  @OnWorkerEvent('error')
  onWorkerError(error: Error): void {
    logJobError(error);
    if (this.worker.isPaused()) return;
    this.worker.pause(true).catch(logJobError);
    setTimeout(() => void (this.isStopped || this.worker.resume()), PAUSE_MS).unref();
  }

  /** Force-closes the worker, because BullMQ's graceful close hangs while Redis is down. */
  protected async stopWorker(waitForActiveJobs?: () => Promise<void>): Promise<void> {
    this.isStopped = true;
    void this.worker.pause(true);
    await waitForActiveJobs?.();
    await this.worker.close(true);
  }
}

/** Logs at debug level, because `RedisService` logs each outage once for all connections. */
export function logJobError(error: Error): void {
  Logger.debug(error.message, 'Jobs');
}
