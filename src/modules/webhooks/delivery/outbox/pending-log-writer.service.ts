import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { DeliveryExecutorService } from '../delivery-executor.service.js';
import type { Delivery } from '../delivery.js';
import { OutageRetryService } from '../outage-retry.service.js';

const FLUSH_INTERVAL_MS = 250;
/** Divided among the destinations, so that logging a backlog does not slow its delivery. */
const MAX_ROWS_PER_FLUSH = 500;

/**
 * Logs a delivery as `pending` if it is unfinished after a full flush cycle. Nearly all finish
 * sooner, and are written only once, with their outcome.
 */
@Injectable()
export class PendingLogWriterService implements OnModuleDestroy {
  /**
   * By destination id: the unlogged deliveries, each with the flush cycle in which it was added.
   */
  private readonly unlogged = new Map<string, Map<Delivery, number>>();
  private flushCycle = 0;
  private flushTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly executor: DeliveryExecutorService,
    private readonly outageRetry: OutageRetryService,
  ) {}

  onModuleDestroy(): void {
    clearTimeout(this.flushTimer);
  }

  add(delivery: Delivery): void {
    this.unlogged
      .getOrInsertComputed(delivery.destinationId, () => new Map())
      .set(delivery, this.flushCycle);
    this.scheduleFlush();
  }

  remove(delivery: Delivery): void {
    this.unlogged.get(delivery.destinationId)?.delete(delivery);
  }

  private scheduleFlush(): void {
    this.flushTimer ??= setTimeout(() => void this.flushPending(), FLUSH_INTERVAL_MS).unref();
  }

  private async flushPending(): Promise<void> {
    const rowsPerDestination = Math.ceil(MAX_ROWS_PER_FLUSH / this.unlogged.size);
    const dueDeliveries: Delivery[] = [];
    for (const [destinationId, deliveries] of this.unlogged) {
      const limit = dueDeliveries.length + rowsPerDestination;
      for (const [delivery, flushCycle] of deliveries) {
        if (flushCycle === this.flushCycle || dueDeliveries.length === limit) break;
        dueDeliveries.push(delivery);
        deliveries.delete(delivery);
      }
      if (deliveries.size === 0) this.unlogged.delete(destinationId);
    }
    this.flushCycle++;
    const writes = dueDeliveries.map((delivery) =>
      this.executor.recordOutcome(delivery, { status: 'pending' }),
    );
    await Promise.all(writes).catch(this.outageRetry.logError);
    this.flushTimer = undefined;
    if (this.unlogged.size > 0) this.scheduleFlush();
  }
}
