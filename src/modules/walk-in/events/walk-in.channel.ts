import { Injectable } from '@nestjs/common';
import {
  type DeliveryChannel,
  type Destination,
  DiscoverableChannel,
  type LoggedDelivery,
} from '../../webhooks/delivery/channel.js';
import { buildWalkInHeaders } from '../../webhooks/delivery/signatures.js';
import { Config } from '../../../infrastructure/config/config.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import { CryptoService } from '../../../infrastructure/crypto/crypto.service.js';
import { WalkInEntryStore } from '../store/walk-in-entry.store.js';
import { PublicUrlService } from '../public-url.service.js';
import type { EventType } from '../queues/dto/create-queue.dto.js';
import type { WalkInQueueEntity } from '../queues/walk-in-queue.entity.js';
import { WalkInQueuesService } from '../queues/walk-in-queues.service.js';
import {
  serializeWalkInEvent,
  isEventCurrent,
  type WalkInEvent,
  WALK_IN_EVENT_POLICIES,
} from './walk-in-event.js';

/** Delivers a walk-in queue's events to its `webhook_url`. */
@Injectable()
@DiscoverableChannel()
export class WalkInChannel implements DeliveryChannel<WalkInEvent> {
  readonly idPrefix = 'q';
  readonly isLogged = true;
  readonly eventPolicies = WALK_IN_EVENT_POLICIES;

  /** Keyed by the cached row, so that the secret is decrypted once and not for every event. */
  private readonly destinations = new WeakMap<WalkInQueueEntity, Destination>();

  constructor(
    private readonly queues: WalkInQueuesService,
    private readonly entryStore: WalkInEntryStore,
    private readonly publicUrls: PublicUrlService,
    private readonly crypto: CryptoService,
    private readonly config: Config,
    private readonly clock: ClockService,
  ) {}

  getRoutingKey({ queue }: WalkInEvent): string {
    return queue;
  }

  async findDestinations(event: WalkInEvent): Promise<Destination[]> {
    const destination = await this.findDestination(event.workspace, event.queue);
    return destination ? [destination] : [];
  }

  async findDestination(workspaceId: string, queueId: string): Promise<Destination | null> {
    const queue = await this.queues.find(workspaceId, queueId);
    if (!queue) return null;
    return this.destinations.getOrInsertComputed(queue, () => this.createDestination(queue));
  }

  serializeEvent(event: WalkInEvent): string {
    const hasLinks = event.number !== undefined;
    return serializeWalkInEvent(
      event,
      hasLinks ? this.publicUrls.getStatusUrl(event.queue, event.subject) : undefined,
    );
  }

  async loadMetadata(event: WalkInEvent): Promise<string | null> {
    const [metadata = null] = await this.entryStore.getMetadata(event.queue, [event.subject]);
    return metadata;
  }

  async parseEvent(
    { workspaceId, destinationId, subject }: LoggedDelivery,
    body: string,
  ): Promise<WalkInEvent> {
    const payload = JSON.parse(body) as { event: string; position?: number; confirm_by?: string };
    const data = { position: payload.position, confirmByMs: Date.parse(payload.confirm_by ?? '') };
    return {
      type: payload.event,
      workspace: workspaceId,
      queue: destinationId,
      subject,
      data,
      atMs: 0,
    } as WalkInEvent;
  }

  async isStale(event: WalkInEvent): Promise<boolean> {
    const queue = await this.queues.find(event.workspace, event.queue);
    const entry = queue && (await this.entryStore.getEntry(queue, event.subject));
    return !entry || !isEventCurrent(event, entry, this.clock.nowMs());
  }

  private createDestination({ id, settings, encryptedSecret }: WalkInQueueEntity): Destination {
    const secret = encryptedSecret && this.crypto.decrypt(encryptedSecret);
    return {
      id,
      url: settings.webhook_url ?? '',
      retry: { scheduleS: this.config.webhooks.retryScheduleS, maxAgeS: settings.retry_for_s },
      isSubscribed: (type) =>
        settings.webhook_url !== null && settings.on_events.includes(type as EventType),
      buildHeaders: (deliveryId, body) => buildWalkInHeaders(secret, deliveryId, body),
    };
  }
}
