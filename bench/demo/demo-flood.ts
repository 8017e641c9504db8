import { setTimeout as delay } from 'node:timers/promises';
import { createConstantDistribution, type Random } from '../eta/distributions.js';
import type { DemoConfig } from './demo-config.js';
import { DemoStats } from './demo-stats.js';
import { DemoWorkload, type SeatClient } from './demo-workload.js';
import type { WebhookSubscriber } from './webhook-subscriber.js';

const JOINS_PER_S = 400;
const DURATION_S = 1;
/** The flood starts after this fraction of the run. */
const START_FRACTION = 0.2;

/** A second workspace whose clients all join at once, and wait until the end of the run. */
export class DemoFlood {
  /** Undefined until the flood starts. */
  stats: DemoStats | undefined;
  private workload: DemoWorkload | undefined;
  private readonly stopController = new AbortController();

  constructor(
    private readonly seatClient: SeatClient,
    private readonly subscriber: WebhookSubscriber,
    private readonly config: DemoConfig,
  ) {}

  async run(seconds: number, random: Random): Promise<void> {
    const { signal } = this.stopController;
    await delay(seconds * START_FRACTION * 1000, undefined, { signal }).catch(() => undefined);
    if (signal.aborted) return;
    const config = {
      ...this.config,
      arrivalsPerS: JOINS_PER_S,
      abandonTimeouts: createConstantDistribution(seconds * (1 - START_FRACTION)),
      subscriberShare: 0,
      skipCancelShare: 0,
    };
    this.stats = new DemoStats(config);
    this.workload = new DemoWorkload(this.seatClient, this.subscriber, config, this.stats);
    await this.workload.run(DURATION_S, random);
  }

  stop(): void {
    this.stopController.abort();
    this.workload?.stop();
  }
}
