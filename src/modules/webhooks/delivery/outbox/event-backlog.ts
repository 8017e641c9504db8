import Denque from 'denque';
import type { DeliveryChannel, OutboxEvent } from '../channel.js';
import { buildDeliveryId, COALESCE_BACKLOG_SIZE, MAX_BACKLOG_SIZE } from '../delivery.js';
import { DEFAULT_EVENT_POLICY, type EventPolicy } from '../event-policy.js';
import { DestinationQueue, type QueuedTask } from '../scheduler/destination-queue.js';
import {
  type BacklogMemoryService,
  ENTRY_OVERHEAD_BYTES,
  EVENT_OVERHEAD_BYTES,
} from './backlog-memory.service.js';
import {
  getBacklogKey,
  type IndexedEvent,
  type InFlightEntry,
  releaseEntryTask,
} from './in-flight-entry.js';
import { parseEvents } from './outbox.store.js';
import { addToCount } from '../../../../common/add-to-count.js';

/** A backlog with fewer events in memory may always load another entry. */
const MIN_LOADED_EVENTS = 50;
/** Stays below the size at which a `DestinationQueue` sheds tasks. */
const MAX_LOADED_EVENTS = MAX_BACKLOG_SIZE - 2 * COALESCE_BACKLOG_SIZE;

export type EventTask = QueuedTask & IndexedEvent & { entry: InFlightEntry };

interface DeferredEntry {
  entry: InFlightEntry;
  /** The event types that are still to be loaded from it. */
  types: string[];
  bytes: number;
}

/**
 * The events that wait for fan-out to one set of destinations. They are coalesced and prioritized
 * like deliveries. Entries that do not fit in memory are deferred: only their ids are kept, and
 * they are read again later, so that the outbox consumer can go on to other workspaces' events.
 */
export class EventBacklog {
  /** Set while the router waits for the destinations; called when an event is added. */
  onAdd: (() => void) | undefined;
  private readonly queue = new DestinationQueue<EventTask>();
  private readonly deferredEntries = new Denque<DeferredEntry>();
  private deferredBytes = 0;
  /** By event type: the number of loaded events plus the number of deferred entries. */
  private readonly typeCounts = new Map<string, number>();
  private priorityEventCount = 0;

  constructor(
    readonly channel: DeliveryChannel,
    /** The first event. In a logged channel, all others have the same destinations. */
    readonly firstEvent: OutboxEvent,
    private readonly memory: BacklogMemoryService,
    private readonly onSuperseded: () => void,
  ) {}

  isEmpty(): boolean {
    return this.typeCounts.size === 0;
  }

  getWaitingTypes(): string[] {
    return [...this.typeCounts.keys()];
  }

  /** Whether it has at least the mean share of too many deferred entries, and must not wait. */
  isOverflowing(): boolean {
    const { usedBytes, deferringBacklogCount } = this.memory;
    return (
      this.memory.isHalfFull('deferred') &&
      this.deferredBytes * deferringBacklogCount >= usedBytes.deferred
    );
  }

  add(entry: InFlightEntry, events: IndexedEvent[]): void {
    const canLoadAll = this.deferredEntries.isEmpty() && this.hasCapacity();
    const canLoadPriority = this.priorityEventCount < COALESCE_BACKLOG_SIZE;
    const deferredTypes = new Set<string>();
    for (const indexedEvent of events) {
      const { type } = indexedEvent.event;
      if (canLoadAll || (canLoadPriority && this.getPolicy(type).priority !== 'normal'))
        this.loadEvent(entry, indexedEvent);
      else deferredTypes.add(type);
    }
    if (deferredTypes.size > 0) {
      const bytes = ENTRY_OVERHEAD_BYTES + entry.bytesPerEvent * events.length;
      this.deferEntry({ entry, types: [...deferredTypes], bytes });
    }
    this.onAdd?.();
  }

  /** Returns the next event, if any. The caller must call its `onOutcome`. */
  takeNext(onlyUrgent: boolean): EventTask | undefined {
    const task = this.queue.takeNext(onlyUrgent);
    if (task) this.queue.finishTask(task, { status: 'succeeded' });
    return task;
  }

  canLoadDeferredEntry(): boolean {
    return !this.deferredEntries.isEmpty() && this.hasCapacity();
  }

  /** Reads the oldest deferred entry again. It can be called again if it rejects. */
  async loadDeferredEntry(): Promise<void> {
    const { entry, types } = this.deferredEntries.peekFront() as DeferredEntry;
    const { channel } = this;
    const key = getBacklogKey(channel, this.firstEvent);
    const events = parseEvents(await entry.consumer.outbox.readEntry(entry.id))
      .map((event, index) => ({ event, index }))
      .filter(({ event }) => types.includes(event.type) && getBacklogKey(channel, event) === key);
    // A subject's priority event may have been sent while its earlier events were deferred.
    const isOverflowing = this.isOverflowing();
    const staleFlags = await Promise.all(
      events.map(async ({ event }) => {
        const { canExpire, canCoalesce } = this.getPolicy(event.type);
        return canExpire && ((isOverflowing && canCoalesce) || channel.isStale(event));
      }),
    );
    events.forEach((event, position) => {
      if (!staleFlags[position]) return this.loadEvent(entry, event);
      entry.pendingTaskCount++;
      this.supersedeEvent(entry, event.index);
    });
    entry.consumer.completeTask(this.shiftDeferredEntry());
  }

  /** Leaves every event in the outbox, for the next lease holder. */
  release(): void {
    this.queue.releaseTasks(this);
    while (!this.deferredEntries.isEmpty()) releaseEntryTask(this.shiftDeferredEntry());
  }

  private hasCapacity(): boolean {
    const maxCount = this.memory.isHalfFull('events') ? MIN_LOADED_EVENTS : MAX_LOADED_EVENTS;
    return this.queue.waitingCount < maxCount;
  }

  private loadEvent(entry: InFlightEntry, { index, event }: IndexedEvent): void {
    if (entry.ackedDeliveryIds.size > 0 && entry.ackedDeliveryIds.has(this.getAckId(entry, index)))
      return;
    const policy = this.getPolicy(event.type);
    entry.pendingTaskCount++;
    this.countEvent(entry, event.type, 1);
    this.queue.add({
      entry,
      index,
      event,
      policy,
      orderingKey: event.subject,
      owner: this,
      onOutcome: ({ status }) => {
        this.countEvent(entry, event.type, -1);
        if (status === 'superseded') this.supersedeEvent(entry, index);
        else if (status === 'succeeded') entry.consumer.completeTask(entry);
        else releaseEntryTask(entry);
      },
    });
  }

  /** Acknowledges the event, so that the next lease holder does not send it after a newer one. */
  private supersedeEvent(entry: InFlightEntry, index: number): void {
    this.onSuperseded();
    entry.consumer.completeTask(entry, this.getAckId(entry, index));
  }

  private getAckId({ deliveryIdPrefix }: InFlightEntry, index: number): string {
    return buildDeliveryId(deliveryIdPrefix, index, this.channel.idPrefix);
  }

  private deferEntry(deferredEntry: DeferredEntry): void {
    deferredEntry.entry.pendingTaskCount++;
    if (this.deferredEntries.push(deferredEntry) === 1) this.memory.deferringBacklogCount++;
    this.countDeferredEntry(deferredEntry, 1);
  }

  private shiftDeferredEntry(): InFlightEntry {
    const deferredEntry = this.deferredEntries.shift() as DeferredEntry;
    if (this.deferredEntries.isEmpty()) this.memory.deferringBacklogCount--;
    this.countDeferredEntry(deferredEntry, -1);
    return deferredEntry.entry;
  }

  private countEvent(entry: InFlightEntry, type: string, delta: 1 | -1): void {
    this.memory.usedBytes.events += delta * (EVENT_OVERHEAD_BYTES + entry.bytesPerEvent);
    if (this.getPolicy(type).priority !== 'normal') this.priorityEventCount += delta;
    addToCount(this.typeCounts, type, delta);
  }

  private countDeferredEntry({ types, bytes }: DeferredEntry, delta: 1 | -1): void {
    this.deferredBytes += delta * bytes;
    this.memory.usedBytes.deferred += delta * bytes;
    for (const type of types) addToCount(this.typeCounts, type, delta);
  }

  private getPolicy(type: string): EventPolicy {
    return this.channel.eventPolicies[type] ?? DEFAULT_EVENT_POLICY;
  }
}
