import { getHeapStatistics } from 'node:v8';
import { Injectable } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { MetricsRegistry } from '../../../../infrastructure/metrics/metrics.registry.js';

/** The estimated heap size of a queued event and of a queued delivery, without their payloads. */
export const EVENT_OVERHEAD_BYTES = 450;
export const DELIVERY_OVERHEAD_BYTES = 700;
/** The heap size of the reference to an outbox entry. */
export const ENTRY_OVERHEAD_BYTES = 400;

const STAGES = ['deferred', 'events', 'deliveries'] as const;
const MAX_STAGE_BYTES = 256 * 1024 * 1024;

/** Accounts for the size of this node's webhook backlog, in each of its three stages. */
@Injectable()
export class BacklogMemoryService {
  /**
   * `deferred`: outbox entries that are left in Redis, to be read again. `events`: events that wait
   * for fan-out. `deliveries`: first attempts that are queued or in flight.
   */
  readonly usedBytes = { deferred: 0, events: 0, deliveries: 0 };
  /** The limit of each stage. */
  limitBytes = Math.min(getHeapStatistics().heap_size_limit / 8, MAX_STAGE_BYTES);
  /** The number of `EventBacklog`s that have deferred entries. */
  deferringBacklogCount = 0;

  constructor(metrics: MetricsRegistry) {
    const gauge: Gauge<'stage'> = new Gauge({
      name: 'anteroom_delivery_backlog_bytes',
      help: "The estimated size of this node's webhook backlog.",
      labelNames: ['stage'],
      registers: [metrics],
      collect: () => STAGES.forEach((stage) => gauge.set({ stage }, this.usedBytes[stage])),
    });
  }

  /** Past half of a stage's limit, only the large backlogs are restricted. */
  isHalfFull(stage: (typeof STAGES)[number]): boolean {
    return this.usedBytes[stage] > this.limitBytes / 2;
  }

  isFull(stage: (typeof STAGES)[number]): boolean {
    return this.usedBytes[stage] > this.limitBytes;
  }
}
