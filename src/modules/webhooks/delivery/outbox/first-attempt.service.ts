import { Injectable } from '@nestjs/common';
import type { DeliveryChannel, Destination } from '../channel.js';
import { DeliveryExecutorService } from '../delivery-executor.service.js';
import { type Delivery, buildDeliveryId, type DeliveryOutcome } from '../delivery.js';
import { OutageRetryService } from '../outage-retry.service.js';
import { DeliveryRetryProcessor } from '../retry/delivery-retry.processor.js';
import { DeliverySchedulerService } from '../scheduler/delivery-scheduler.service.js';
import { BacklogMemoryService, DELIVERY_OVERHEAD_BYTES } from './backlog-memory.service.js';
import type { EventTask } from './event-backlog.js';
import { type InFlightEntry, releaseEntryTask } from './in-flight-entry.js';
import { PendingLogWriterService } from './pending-log-writer.service.js';
import { addToCount } from '../../../../common/add-to-count.js';

/** Fan-out waits while a workspace has this many outcomes that are not yet stored. */
const MAX_UNSTORED_OUTCOMES = 2000;

/** Schedules the first attempt of each delivery, and handles its outcome. */
@Injectable()
export class FirstAttemptService {
  private readonly unstoredOutcomeCounts = new Map<string, number>();

  constructor(
    private readonly scheduler: DeliverySchedulerService,
    private readonly executor: DeliveryExecutorService,
    private readonly retryProcessor: DeliveryRetryProcessor,
    private readonly pendingLogWriter: PendingLogWriterService,
    private readonly memory: BacklogMemoryService,
    private readonly outageRetry: OutageRetryService,
  ) {}

  isLogLagging(workspaceId: string): boolean {
    return (this.unstoredOutcomeCounts.get(workspaceId) ?? 0) >= MAX_UNSTORED_OUTCOMES;
  }

  /** Skips an event about the destination itself, an unsubscribed type and an acknowledged delivery. */
  schedule(
    channel: DeliveryChannel,
    destination: Destination,
    { entry, index, event, policy }: EventTask,
  ): void {
    const { workspace: workspaceId, type, subject } = event;
    const destinationId = destination.id;
    const id = buildDeliveryId(entry.deliveryIdPrefix, index, destinationId);
    if (
      subject === destinationId ||
      !destination.isSubscribed(type) ||
      entry.ackedDeliveryIds.has(id)
    )
      return;

    const delivery = { id, workspaceId, destinationId, type, subject, attemptsMade: 0, event };
    entry.pendingTaskCount++;
    this.memory.usedBytes.deliveries += estimateBytes(entry, delivery);
    if (channel.isLogged) this.pendingLogWriter.add(delivery);
    this.scheduler.add(destination.queueKey ?? destinationId, {
      delivery,
      orderingKey: subject,
      policy,
      owner: entry.consumer,
      onOutcome: (outcome) => void this.handleOutcome(entry, delivery, outcome),
    });
    if (this.memory.isFull('deliveries')) this.scheduler.shedBacklog();
  }

  private async handleOutcome(
    entry: InFlightEntry,
    delivery: Delivery,
    outcome: DeliveryOutcome,
  ): Promise<void> {
    this.pendingLogWriter.remove(delivery);
    this.memory.usedBytes.deliveries -= estimateBytes(entry, delivery);
    if (outcome.status === 'released') return releaseEntryTask(entry);
    addToCount(this.unstoredOutcomeCounts, delivery.workspaceId, 1);
    try {
      if (outcome.retryInMs)
        await this.retryProcessor.scheduleNextAttempt(delivery, outcome.retryInMs);
      await this.executor.recordOutcome(delivery, outcome);
      entry.consumer.completeTask(entry, delivery.id);
    } catch (error) {
      this.outageRetry.logError(error);
      releaseEntryTask(entry);
    }
    addToCount(this.unstoredOutcomeCounts, delivery.workspaceId, -1);
  }
}

/** A delivery keeps its event alive, and a `notify` destination's id contains its URL and secret. */
function estimateBytes({ bytesPerEvent }: InFlightEntry, { destinationId }: Delivery): number {
  return DELIVERY_OVERHEAD_BYTES + bytesPerEvent + destinationId.length;
}
