import { Injectable } from '@nestjs/common';
import { Counter } from 'prom-client';
import { ApiError } from '../../common/errors/api-error.js';
import { MetricsRegistry } from '../../infrastructure/metrics/metrics.registry.js';
import { LoadMonitorService } from '../../infrastructure/redis/load-monitor.service.js';

/** Rejects joins while this node is overloaded, so that clients already in a queue are served. */
@Injectable()
export class LoadShedderService {
  private readonly rejectionCounter: Counter;

  constructor(
    private readonly loadMonitor: LoadMonitorService,
    metrics: MetricsRegistry,
  ) {
    this.rejectionCounter = new Counter({
      name: 'anteroom_overload_refusals_total',
      help: 'Joins and too frequent requests rejected because this node was overloaded.',
      registers: [metrics],
    });
  }

  rejectJoinIfOverloaded(): void {
    if (!this.loadMonitor.isOverloaded()) return;
    this.rejectionCounter.inc();
    throw new ApiError('unavailable', 'The server is overloaded and is rejecting new joins.');
  }

  /** Counts a request that `WorkspaceLimiterService` sheds, and returns its error. */
  recordFloodRejection(): ApiError {
    this.rejectionCounter.inc();
    const message = "The server is overloaded by this workspace's requests. Obey retry_after.";
    return new ApiError('unavailable', message);
  }
}
