import type { DeliveryChannel, OutboxEvent } from '../channel.js';
import type { OutboxStore } from './outbox.store.js';

/** An outbox entry that this node is processing. */
export interface InFlightEntry {
  id: string;
  deliveryIdPrefix: string;
  consumer: EntryConsumer;
  /** Deliveries and superseded events that a previous holder of the lease acknowledged. */
  ackedDeliveryIds: ReadonlySet<string>;
  /** The length of the entry's JSON, divided by its number of events. */
  bytesPerEvent: number;
  /** The number of unfinished routing and delivery tasks. */
  pendingTaskCount: number;
  /** Whether the entry must stay in the outbox, with unfinished work for the next lease holder. */
  shouldRetain: boolean;
}

export interface EntryConsumer {
  readonly outbox: OutboxStore;
  isStopped: boolean;
  /** Completes one task of the entry, and acknowledges `deliveryId` if it is given. */
  completeTask(entry: InFlightEntry, deliveryId?: string): void;
}

/** An event with its index in its entry. */
export type IndexedEvent = { index: number; event: OutboxEvent };

/** Completes one task of the entry, and leaves its work to the next lease holder. */
export function releaseEntryTask(entry: InFlightEntry): void {
  entry.shouldRetain = true;
  entry.consumer.completeTask(entry);
}

/**
 * Returns the key of the event's `EventBacklog`, or undefined if the channel skips the event. An
 * unlogged channel may have a routing key for each ticket, so it has one backlog per workspace.
 */
export function getBacklogKey(channel: DeliveryChannel, event: OutboxEvent): string | undefined {
  const routingKey = channel.getRoutingKey(event);
  return routingKey === undefined || channel.isLogged ? routingKey : event.workspace;
}
