import { Injectable } from '@nestjs/common';
import { CpuBudgetService } from '../../../../infrastructure/cpu-budget.service.js';
import type { DeliveryChannel, Destination, OutboxEvent } from '../channel.js';
import { ChannelRegistry } from '../channel.registry.js';
import { DeliveryExecutorService } from '../delivery-executor.service.js';
import { OutageRetryService } from '../outage-retry.service.js';
import { DeliverySchedulerService } from '../scheduler/delivery-scheduler.service.js';
import { BacklogMemoryService } from './backlog-memory.service.js';
import { EventBacklog } from './event-backlog.js';
import { FirstAttemptService } from './first-attempt.service.js';
import {
  type EntryConsumer,
  getBacklogKey,
  type IndexedEvent,
  type InFlightEntry,
} from './in-flight-entry.js';

/**
 * Fan-out pauses while each destination has its share of this many deliveries waiting. The events
 * behind them cost memory once and not per destination, and can still be coalesced.
 */
const FAN_OUT_WINDOW = { normal: 1000, urgent: 10_000 };
/** The number of deliveries in one step of the CPU budget. An event itself counts as `EVENT_COST`. */
const STEP_SIZE = 200;
const EVENT_COST = 0.25;
const CAPACITY_POLL_MS = 25;

/** Queues outbox events by backlog, and fans them out as fast as their destinations take them. */
@Injectable()
export class EventRouterService {
  private readonly backlogsByConsumer = new WeakMap<EntryConsumer, Map<string, EventBacklog>>();

  constructor(
    private readonly channels: ChannelRegistry,
    private readonly scheduler: DeliverySchedulerService,
    private readonly executor: DeliveryExecutorService,
    private readonly firstAttempts: FirstAttemptService,
    private readonly memory: BacklogMemoryService,
    private readonly cpuBudget: CpuBudgetService,
    private readonly outageRetry: OutageRetryService,
  ) {}

  /** Whether consumers must stop reading. Deferral and overflow normally prevent it. */
  isBackpressured(): boolean {
    return this.memory.isFull('events') || this.memory.isFull('deferred');
  }

  releaseTasks(consumer: EntryConsumer): void {
    this.scheduler.releaseTasks(consumer);
  }

  routeEntry(entry: InFlightEntry, events: OutboxEvent[]): void {
    const backlogs = this.backlogsByConsumer.getOrInsertComputed(entry.consumer, () => new Map());
    for (const [channel, eventsByKey] of this.groupEvents(events)) {
      for (const [key, indexedEvents] of eventsByKey) {
        const id = `${channel.idPrefix} ${key}`;
        const isNew = !backlogs.has(id);
        const backlog = backlogs.getOrInsertComputed(id, () => {
          const { event } = indexedEvents[0] as IndexedEvent;
          return new EventBacklog(channel, event, this.memory, () =>
            this.executor.countCoalescedEvent(channel),
          );
        });
        backlog.add(entry, indexedEvents);
        if (isNew) void this.drainBacklog(backlog, entry.consumer, () => backlogs.delete(id));
      }
    }
  }

  private groupEvents(events: OutboxEvent[]): Map<DeliveryChannel, Map<string, IndexedEvent[]>> {
    const groups = new Map<DeliveryChannel, Map<string, IndexedEvent[]>>();
    events.forEach((event, index) => {
      for (const channel of this.channels.getByEventType(event.type)) {
        const key = getBacklogKey(channel, event);
        if (key === undefined) continue;
        groups
          .getOrInsertComputed(channel, () => new Map())
          .getOrInsert(key, [])
          .push({ index, event });
      }
    });
    return groups;
  }

  private async drainBacklog(
    backlog: EventBacklog,
    consumer: EntryConsumer,
    onEnd: () => void,
  ): Promise<void> {
    try {
      while (!backlog.isEmpty() && !consumer.isStopped) {
        // A key of its own, so that a step does not queue behind the workspace's attempts.
        await this.cpuBudget.acquire(`fan-out ${backlog.firstEvent.workspace}`);
        const fannedOutCount = await this.fanOutEvents(backlog, consumer);
        if (backlog.canLoadDeferredEntry())
          await this.outageRetry.retryUntilAvailable(() => backlog.loadDeferredEntry());
        else if (fannedOutCount === 0) await waitForEventOrPoll(backlog);
      }
    } catch (error) {
      this.outageRetry.logError(error);
    }
    backlog.release();
    onEnd();
  }

  /** Creates the deliveries of the next events, as far as the limits allow. Returns the event count. */
  private async fanOutEvents(backlog: EventBacklog, consumer: EntryConsumer): Promise<number> {
    const { channel, firstEvent } = backlog;
    let destinations = await this.findDestinations(channel, firstEvent);
    let routingKey = channel.getRoutingKey(firstEvent);
    const windowUsage = this.getWindowUsage(backlog, destinations);
    if (windowUsage >= FAN_OUT_WINDOW.urgent) return 0;
    const onlyUrgent =
      windowUsage >= FAN_OUT_WINDOW.normal || this.firstAttempts.isLogLagging(firstEvent.workspace);

    let eventCount = 0;
    for (let stepSize = 0; stepSize < STEP_SIZE; stepSize += EVENT_COST + destinations.length) {
      const task = backlog.takeNext(onlyUrgent);
      if (!task) break;
      eventCount++;
      if (channel.getRoutingKey(task.event) !== routingKey) {
        routingKey = channel.getRoutingKey(task.event);
        destinations = await this.findDestinations(channel, task.event);
      }
      if (consumer.isStopped || this.outageRetry.isStopped) task.onOutcome({ status: 'released' });
      else if (task.policy.canCoalesce && backlog.isOverflowing())
        task.onOutcome({ status: 'superseded' });
      else {
        for (const destination of destinations)
          this.firstAttempts.schedule(channel, destination, task);
        task.onOutcome({ status: 'succeeded' });
      }
    }
    return eventCount;
  }

  /** A lookup that can never succeed is logged and gives no destination, so it blocks no later event. */
  private findDestinations(channel: DeliveryChannel, event: OutboxEvent): Promise<Destination[]> {
    return this.outageRetry
      .retryUntilAvailable(() => channel.findDestinations(event))
      .catch((error: unknown) => {
        this.outageRetry.logError(error);
        return [];
      });
  }

  /**
   * Returns the number of waiting deliveries if every destination had as few as the fastest one, so
   * that a slow destination does not hold back the events of another.
   */
  private getWindowUsage(backlog: EventBacklog, destinations: Destination[]): number {
    if (!backlog.channel.isLogged || backlog.isOverflowing()) return 0;
    const types = backlog.getWaitingTypes();
    const waitingCounts = destinations
      .filter(
        (destination) =>
          !destination.isDisabled?.() && types.some((type) => destination.isSubscribed(type)),
      )
      .map(({ id }) => this.scheduler.getWaitingCount(backlog.firstEvent.workspace, id));
    if (waitingCounts.length === 0) return 0;
    const usage = Math.min(...waitingCounts) * waitingCounts.length;
    return usage > 0 && this.memory.isHalfFull('deliveries')
      ? Math.max(usage, FAN_OUT_WINDOW.normal)
      : usage;
  }
}

function waitForEventOrPoll(backlog: EventBacklog): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, CAPACITY_POLL_MS).unref();
    backlog.onAdd = () => {
      clearTimeout(timer);
      resolve();
    };
  });
}
