import { DiscoveryService } from '@nestjs/core';
import type { HttpResult } from '../../../infrastructure/http-client/response-handler.js';
import type { EventPolicy } from './event-policy.js';

/** The fields of every outbox event. Each queue type adds its own. The names are stored in Redis. */
export interface OutboxEvent {
  type: string;
  workspace: string;
  /** The id of the ticket, session or entry. First attempts for one subject are sent in order. */
  subject: string;
  atMs: number;
}

export type LoggedDelivery = { workspaceId: string; destinationId: string; subject: string };

export interface RetryPolicy {
  /** The delay before each retry. */
  scheduleS: readonly number[];
  /** Uses the delays of `scheduleS` exactly: no jitter is added, and `Retry-After` is ignored. */
  disableJitter?: boolean;
  /** The maximum age of the event at which a retry is made. */
  maxAgeS?: number;
}

/** A receiver of deliveries, with its current configuration. */
export interface Destination {
  /** Starts with its channel's `idPrefix` and an underscore. The delivery log is keyed by it. */
  id: string;
  url: string;
  /** A workspace's destinations with the same key share one `DestinationQueue`. Defaults to `id`. */
  queueKey?: string;
  retry: RetryPolicy;
  /** Whether events of this type create deliveries. If it turns false, pending ones fail. */
  isSubscribed(type: string): boolean;
  /** While true, deliveries are logged as `failed` with no attempt, and can be recovered later. */
  isDisabled?(): boolean;
  /** Builds the id and signature headers of one attempt. */
  buildHeaders(deliveryId: string, body: string): Record<string, string>;
  /** Replaces the POST to `url` with another transport. It must not reject. */
  send?(
    delivery: { id: string; type: string; workspaceId: string },
    body: string,
  ): Promise<HttpResult>;
  /** Called after each attempt with the response status, or null if there was no response. */
  onAttempt?(statusCode: number | null): void;
}

/**
 * Marks the position of the subject's metadata in a body. Metadata is large or personal JSON, so it
 * is stored once per subject and not with each event. `JSON.stringify` never emits this character.
 */
export const METADATA_PLACEHOLDER = '\u0001';
/** The value of erased metadata. */
export const EMPTY_METADATA = '{}';

/** Marks a provider that implements `DeliveryChannel`, so that `ChannelRegistry` discovers it. */
export const DiscoverableChannel = DiscoveryService.createDecorator();

/**
 * One kind of destination, with its event types, body format and policies. Implement it in a
 * provider marked `@DiscoverableChannel()`. A method that throws `StoreUnavailableError` is retried.
 */
export interface DeliveryChannel<Event extends OutboxEvent = OutboxEvent> {
  /** The prefix of its destination ids: `q` for `q_…`. Also the `channel` label in metrics. */
  readonly idPrefix: string;
  /** The event types that it consumes from the outbox, with the policy of each. */
  readonly eventPolicies: Partial<Record<Event['type'], EventPolicy>>;
  /** Whether its deliveries are written to the delivery log. */
  readonly isLogged: boolean;
  /**
   * Events in one outbox entry with the same key share one `findDestinations` call. An event with
   * no key is skipped.
   */
  getRoutingKey(event: Event): string | undefined;
  /** Returns the candidate destinations of the event. It must be served from a cache. */
  findDestinations(event: Event): Promise<Destination[]>;
  /**
   * Called before each attempt, so it must be served from a cache. Null means that the destination
   * was deleted, and its log is then purged.
   */
  findDestination(workspaceId: string, destinationId: string): Promise<Destination | null>;
  /** Returns the JSON body. It must be deterministic, so that every node produces the same bytes. */
  serializeEvent(event: Event): string;
  /**
   * Returns the JSON that replaces `METADATA_PLACEHOLDER`, which must not change except by erasure.
   * Null means that the subject has been deleted, and the copy in the log is then used.
   */
  loadMetadata?(event: Event): Promise<string | null>;
  /**
   * Rebuilds a `canExpire` event from its logged body, with the fields that `isStale` reads. Null
   * means that the subject no longer exists.
   */
  parseEvent?(delivery: LoggedDelivery, body: string): Promise<Event | null>;
  /** Whether the event contradicts the current state. Checked before a retry if `canExpire`. */
  isStale(event: Event): Promise<boolean>;
}
