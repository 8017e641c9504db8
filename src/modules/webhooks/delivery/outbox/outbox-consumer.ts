import { setTimeout as delay } from 'node:timers/promises';
import type { CpuBudgetService } from '../../../../infrastructure/cpu-budget.service.js';
import { Batcher } from '../batcher.js';
import { buildIdPrefix } from '../delivery.js';
import type { OutageRetryService } from '../outage-retry.service.js';
import { ENTRIES_PER_READ, parseEvents, type OutboxStore, type AckBatch } from './outbox.store.js';
import type { EventRouterService } from './event-router.service.js';
import type { EntryConsumer, InFlightEntry } from './in-flight-entry.js';

type CompletedTask = { entry: InFlightEntry; deliveryId: string | undefined };

const START_CURSOR = '0';
const BACKPRESSURE_POLL_MS = 100;
const NO_DELIVERY_IDS: ReadonlySet<string> = new Set();

/**
 * Consumes one outbox for the duration of one lease. An entry stays in the stream until all of its
 * deliveries are acknowledged, so the next lease holder reads from the start and misses nothing.
 */
export class OutboxConsumer implements EntryConsumer {
  isStopped = false;
  private shouldResetCursor = true;
  private readonly inFlightEntries = new Map<string, InFlightEntry>();
  private readonly ackBatcher = new Batcher<CompletedTask>(
    { waitMs: 50, maxItems: 2000 },
    (tasks) => this.acknowledgeTasks(tasks),
  );

  constructor(
    readonly outbox: OutboxStore,
    private readonly router: EventRouterService,
    private readonly cpuBudget: CpuBudgetService,
    private readonly outageRetry: OutageRetryService,
  ) {
    this.consumeEntries().catch((error: unknown) => {
      this.isStopped = true;
      outageRetry.logError(error);
    });
  }

  /**
   * Call after the lease has expired: Redis may have lost data, and entry ids may have gone back.
   */
  resetCursor(): void {
    this.shouldResetCursor = true;
  }

  /** Releases unsent deliveries to the next lease holder, and waits briefly for in-flight ones. */
  async stop(): Promise<void> {
    this.isStopped = true;
    this.router.releaseTasks(this);
    await this.outageRetry.waitForDrain(() => {
      void this.ackBatcher.flush();
      return this.inFlightEntries.size === 0;
    });
  }

  completeTask(entry: InFlightEntry, deliveryId?: string): void {
    if (--entry.pendingTaskCount > 0 && deliveryId === undefined) return;
    this.ackBatcher.add({ entry, deliveryId }).catch(this.outageRetry.logError);
  }

  private async consumeEntries(): Promise<void> {
    let cursor = START_CURSOR;
    let isReadingBacklog = true;
    while (!this.isStopped) {
      if (this.shouldResetCursor) {
        cursor = START_CURSOR;
        isReadingBacklog = true;
        this.shouldResetCursor = false;
      }
      const entries = await this.outageRetry.retryUntilAvailable(() =>
        this.outbox.readAfter(cursor),
      );
      const newEntries = entries.filter(({ id }) => !this.inFlightEntries.has(id));
      const ackedDeliveryIds = isReadingBacklog
        ? await Promise.all(newEntries.map(({ id }) => this.getAckedDeliveryIds(id)))
        : [];
      for (const [index, { id, json }] of newEntries.entries()) {
        while (this.router.isBackpressured() && !this.isStopped) await delay(BACKPRESSURE_POLL_MS);
        await this.cpuBudget.acquire(this.outbox.shard);
        if (this.isStopped) return;
        this.processEntry(id, json, ackedDeliveryIds[index] ?? NO_DELIVERY_IDS);
      }
      cursor = entries.at(-1)?.id ?? cursor;
      if (entries.length < ENTRIES_PER_READ) isReadingBacklog = false;
    }
  }

  private getAckedDeliveryIds(entryId: string): Promise<ReadonlySet<string>> {
    return this.outageRetry.retryUntilAvailable(() => this.outbox.getAckedDeliveryIds(entryId));
  }

  private processEntry(id: string, json: string, ackedDeliveryIds: ReadonlySet<string>): void {
    const deliveryIdPrefix = buildIdPrefix(this.outbox.shardIndex, id);
    const entry: InFlightEntry = {
      id,
      deliveryIdPrefix,
      consumer: this,
      ackedDeliveryIds: ackedDeliveryIds.size > 0 ? ackedDeliveryIds : NO_DELIVERY_IDS,
      bytesPerEvent: 0,
      pendingTaskCount: 1,
      shouldRetain: false,
    };
    this.inFlightEntries.set(id, entry);
    try {
      const events = parseEvents(json);
      entry.bytesPerEvent = Math.ceil(json.length / events.length);
      this.router.routeEntry(entry, events);
    } catch (error) {
      // A malformed entry must not block later entries.
      this.outageRetry.logError(error);
    }
    this.completeTask(entry);
  }

  private async acknowledgeTasks(tasks: CompletedTask[]): Promise<void> {
    const completedEntries = new Set(
      tasks.map(({ entry }) => entry).filter(({ pendingTaskCount }) => pendingTaskCount === 0),
    );
    const finishedEntryIds = [...completedEntries]
      .filter(({ shouldRetain }) => !shouldRetain)
      .map(({ id }) => id);
    const ackedDeliveryIds: AckBatch['ackedDeliveryIds'] = {};
    for (const { entry, deliveryId } of tasks) {
      const isRetained = entry.shouldRetain || entry.pendingTaskCount > 0;
      if (isRetained && deliveryId) (ackedDeliveryIds[entry.id] ??= []).push(deliveryId);
    }
    await this.outageRetry.retryUntilAvailable(() =>
      this.outbox.acknowledge({ finishedEntryIds, ackedDeliveryIds }),
    );
    for (const { id } of completedEntries) this.inFlightEntries.delete(id);
  }
}
