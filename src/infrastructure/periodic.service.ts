import { Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { StoreUnavailableError } from '../common/errors/store-unavailable-error.js';

/** The base of a service that runs background work at an interval, one run at a time. */
export abstract class PeriodicService implements OnApplicationBootstrap, OnModuleDestroy {
  private timer: NodeJS.Timeout | undefined;
  private currentRun: Promise<void> | undefined;

  constructor(private readonly intervalMs: number) {}

  onApplicationBootstrap(): void {
    this.timer = setInterval(() => {
      this.currentRun ??= this.runPeriodicWork()
        .catch((error: unknown) => this.logFailure('A periodic run', error))
        .finally(() => (this.currentRun = undefined));
    }, this.intervalMs).unref();
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  protected abstract runPeriodicWork(): Promise<void>;

  /** Skips an outage, which the store's own service logs, and any error during shutdown. */
  protected logFailure(operation: string, error: unknown): void {
    if (error instanceof StoreUnavailableError || !this.timer) return;
    const message = `${operation} failed, and will be retried: ${(error as Error).stack}`;
    new Logger(this.constructor.name).error(message);
  }
}
