import { setTimeout as delay } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable, Logger } from '@nestjs/common';
import { StoreUnavailableError } from '../../../common/errors/store-unavailable-error.js';

const RETRY_DELAY_MS = 500;
/** The time allowed for in-flight work when this node stops or releases a shard's lease. */
const DRAIN_TIMEOUT_MS = 1000;

/** Error handling for background work: retries during a store outage, and logs other errors. */
@Injectable()
export class OutageRetryService implements BeforeApplicationShutdown {
  isStopped = false;
  private readonly logger = new Logger('Delivery');

  beforeApplicationShutdown(): void {
    this.isStopped = true;
  }

  async retryUntilAvailable<T>(operation: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await operation();
      } catch (error) {
        if (this.isStopped || !(error instanceof StoreUnavailableError)) throw error;
      }
      await delay(RETRY_DELAY_MS, undefined, { ref: false });
    }
  }

  /** Waits until `isDrained` returns true, for at most `DRAIN_TIMEOUT_MS`. */
  async waitForDrain(isDrained: () => boolean): Promise<void> {
    const deadlineMs = performance.now() + DRAIN_TIMEOUT_MS;
    while (!isDrained() && performance.now() < deadlineMs) await delay(10);
  }

  /** Logs only the stack, because a query error's other properties hold the query parameters. */
  readonly logError = (error: unknown): void => {
    if (this.isStopped || error instanceof StoreUnavailableError) return;
    this.logger.error((error as Error).stack);
  };
}
