import { Logger } from '@nestjs/common';

const MIN_LOG_INTERVAL_MS = 10_000;

/** Logs the cause of a store outage, at most once per `MIN_LOG_INTERVAL_MS`. */
export class OutageLogger {
  private readonly logger: Logger;
  private lastLoggedMs = -Infinity;

  constructor(private readonly store: 'Redis' | 'Database') {
    this.logger = new Logger(store);
  }

  logOutage(cause: Error): void {
    if (performance.now() - this.lastLoggedMs < MIN_LOG_INTERVAL_MS) return;
    this.lastLoggedMs = performance.now();
    this.logger.error(`${this.store} is unavailable: ${cause.message}`);
  }
}
