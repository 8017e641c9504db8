import { Injectable } from '@nestjs/common';
import {
  type DeliveryChannel,
  type Destination,
  DiscoverableChannel,
  type RetryPolicy,
} from '../../webhooks/delivery/channel.js';
import { signBody } from '../../webhooks/delivery/signatures.js';
import { LISTENER_ORIGIN } from '../../webhooks/stream/dto/stream-message.dto.js';
import { WebhookStreamService } from '../../webhooks/stream/webhook-stream.service.js';
import { createLruCache } from '../../../infrastructure/cache/lru-cache.js';
import { CryptoService } from '../../../infrastructure/crypto/crypto.service.js';
import type { NotifyTarget, SeatEvent } from './seat-event.js';
import { SeatEventSerializer, TICKET_EVENT_POLICIES } from './seat-event.serializer.js';

const ID_PREFIX = 'notify';
/** `maxAgeS` only bounds how long an unreachable receiver's backlog is kept. */
const RETRY_POLICY: RetryPolicy = { scheduleS: [2, 5], disableJitter: true, maxAgeS: 3600 };

/** Delivers to a ticket's `notify` URL. The destination id contains the encrypted target itself. */
@Injectable()
@DiscoverableChannel()
export class NotifyChannel implements DeliveryChannel<SeatEvent> {
  readonly idPrefix = ID_PREFIX;
  readonly eventPolicies = TICKET_EVENT_POLICIES;
  readonly isLogged = false;

  private readonly destinations = createLruCache<Destination>({
    max: 1000,
    memoMethod: (id) => this.decryptDestination(id),
  });

  constructor(
    private readonly crypto: CryptoService,
    private readonly serializer: SeatEventSerializer,
    private readonly stream: WebhookStreamService,
  ) {}

  getRoutingKey({ notify }: SeatEvent): string | undefined {
    return notify;
  }

  async findDestinations({ notify }: SeatEvent): Promise<Destination[]> {
    return [this.destinations.memo(`${ID_PREFIX}_${notify}`)];
  }

  async findDestination(_workspaceId: string, destinationId: string): Promise<Destination> {
    return this.destinations.memo(destinationId);
  }

  serializeEvent(event: SeatEvent): string {
    return this.serializer.serializeEvent(event);
  }

  isStale(event: SeatEvent): Promise<boolean> {
    return this.serializer.isStale(event);
  }

  private decryptDestination(id: string): Destination {
    const encryptedTarget = id.slice(ID_PREFIX.length + 1);
    const { url, secret } = JSON.parse(this.crypto.decrypt(encryptedTarget)) as NotifyTarget;
    const destination: Destination = {
      id,
      url,
      queueKey: url,
      retry: RETRY_POLICY,
      isSubscribed: () => true,
      buildHeaders: (deliveryId, body) => ({
        'webhook-id': deliveryId,
        ...(secret && { 'x-signature-256': signBody(secret, body) }),
      }),
    };
    const { origin, pathname, search } = new URL(url);
    if (origin !== LISTENER_ORIGIN) return destination;
    destination.send = ({ id: deliveryId, type, workspaceId: workspace }, body) => {
      const notify = {
        path: pathname + search,
        headers: destination.buildHeaders(deliveryId, body),
      };
      return this.stream.publishEvent({
        workspace,
        line: 'seat_queue',
        id: deliveryId,
        type,
        body,
        notify,
      });
    };
    return destination;
  }
}
