import { Injectable } from '@nestjs/common';
import { Histogram } from 'prom-client';
import { createLruCache } from '../../../infrastructure/cache/lru-cache.js';
import { MetricsRegistry } from '../../../infrastructure/metrics/metrics.registry.js';

/** Tickets up to this position are all sampled; beyond it, with probability this / position. */
const FULL_SAMPLING_MAX_POSITION = 256;

/**
 * Measures the accuracy of the ETA returned on join. Each node keeps a sample of the ETAs that it
 * returned in memory, so there is no Redis cost, and a ticket counts only if claimed on that node.
 */
@Injectable()
export class EstimateAccuracyService {
  private readonly initialEtasS = createLruCache<number>({ max: 10_000 });
  private readonly ratioHistogram: Histogram;

  constructor(metrics: MetricsRegistry) {
    this.ratioHistogram = new Histogram({
      name: 'anteroom_wait_to_estimate_ratio',
      help: 'The wait until a claim divided by the estimate returned on join, for a sample of tickets.',
      buckets: [0.25, 0.5, 0.67, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2, 4],
      registers: [metrics],
    });
  }

  recordInitialEta(ticketKey: string, position: number, etaSeconds: number | null): void {
    if (etaSeconds !== null && Math.random() * position < FULL_SAMPLING_MAX_POSITION) {
      this.initialEtasS.set(ticketKey, etaSeconds);
    } else {
      // A rejoining ticket reuses its key, so discard the ETA of its previous join.
      this.initialEtasS.delete(ticketKey);
    }
  }

  recordActualWait(ticketKey: string, waitedMs: number): void {
    const initialEtaS = this.initialEtasS.get(ticketKey);
    if (initialEtaS === undefined) return;
    this.initialEtasS.delete(ticketKey);
    this.ratioHistogram.observe(waitedMs / 1000 / initialEtaS);
  }
}
