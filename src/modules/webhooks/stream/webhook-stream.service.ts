import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { ApiError } from '../../../common/errors/api-error.js';
import { createId } from '../../../common/ids.js';
import type { SseWriter } from '../../../common/sse-writer.js';
import { CryptoService } from '../../../infrastructure/crypto/crypto.service.js';
import type { HttpResult } from '../../../infrastructure/http-client/response-handler.js';
import { PubSubService } from '../../../infrastructure/redis/pub-sub.service.js';
import { AuthenticationService } from '../../auth/authentication.service.js';
import type { Authorization, Principal } from '../../auth/principal.js';
import { formatSigningSecret } from '../endpoints/signing.js';
import { QUEUE_TYPES, type StreamSubscriptionDto } from './dto/stream-message.dto.js';
import { type ForwardedEvent, StreamSubscriber } from './stream-subscriber.js';
import {
  MAX_SUBSCRIBERS_PER_WORKSPACE,
  REGISTRATION_TTL_MS,
  SubscriberRegistry,
} from './subscriber.registry.js';

const EVENTS_PUB_SUB_CHANNEL = 'anteroom:listeners';
const PUBLISHED_RESULT: HttpResult = { status: 202, headers: {}, body: '', isComplete: true };
const MAX_SUBSCRIBERS_PER_NODE = 100;
const RENEWAL_INTERVAL_MS = REGISTRATION_TTL_MS / 3;

/** Holds this node's stream subscribers, and publishes events to the subscribers of all nodes. */
@Injectable()
export class WebhookStreamService implements OnModuleDestroy {
  private readonly subscribers = new Set<StreamSubscriber>();
  private readonly renewalTimer = setInterval(
    () => this.renewRegistrations(),
    RENEWAL_INTERVAL_MS,
  ).unref();

  constructor(
    private readonly registry: SubscriberRegistry,
    private readonly pubSub: PubSubService,
    private readonly authentication: AuthenticationService,
    private readonly crypto: CryptoService,
  ) {
    pubSub.subscribe(EVENTS_PUB_SUB_CHANNEL, (message) => this.dispatchEvent(message));
  }

  async onModuleDestroy(): Promise<void> {
    clearInterval(this.renewalTimer);
    await Promise.all([...this.subscribers].map((subscriber) => this.removeSubscriber(subscriber)));
  }

  /** Whether the workspace has a subscriber on any node. The result is cached. */
  hasSubscribers(workspaceId: string): Promise<boolean> {
    return this.registry.hasSubscribers(workspaceId);
  }

  /** Calls `openStream` only after the quota checks pass, so that an error can still be sent. */
  async addSubscriber(
    workspaceId: string,
    authorization: Authorization,
    openStream: () => SseWriter,
  ): Promise<StreamSubscriber> {
    if (this.subscribers.size >= MAX_SUBSCRIBERS_PER_NODE) {
      throw new ApiError(
        'quota_exceeded',
        `This server has reached its limit of ${MAX_SUBSCRIBERS_PER_NODE} listeners.`,
      );
    }
    const id = createId('ls');
    if (!(await this.registry.register(workspaceId, id))) {
      await this.registry.unregister(workspaceId, id);
      throw new ApiError(
        'quota_exceeded',
        `This workspace has reached its limit of ${MAX_SUBSCRIBERS_PER_WORKSPACE} listeners.`,
      );
    }
    const subscription = this.createSubscription(workspaceId, authorization.principal);
    const subscriber = new StreamSubscriber(id, subscription, authorization, openStream());
    this.subscribers.add(subscriber);
    subscriber.sendSubscription();
    return subscriber;
  }

  async removeSubscriber(subscriber: StreamSubscriber): Promise<void> {
    if (!this.subscribers.delete(subscriber)) return;
    subscriber.close();
    // If Redis is unavailable, the registration expires after REGISTRATION_TTL_MS.
    await this.registry
      .unregister(subscriber.subscription.workspace_id, subscriber.id)
      .catch(() => undefined);
  }

  /** Publishes the event to `dispatchEvent` on every node. */
  publishEvent(event: ForwardedEvent): Promise<HttpResult> {
    return this.pubSub.publish(EVENTS_PUB_SUB_CHANNEL, JSON.stringify(event)).then(
      () => PUBLISHED_RESULT,
      ({ message }: Error) => ({ failure: 'network_error', message }),
    );
  }

  private dispatchEvent(message: string): void {
    if (this.subscribers.size === 0) return;
    const event = JSON.parse(message) as ForwardedEvent;
    for (const subscriber of this.subscribers) {
      if (subscriber.subscription.workspace_id !== event.workspace) continue;
      this.runIfAuthorized(subscriber, () => subscriber.sendEvent(event));
    }
  }

  private createSubscription(workspaceId: string, principal: Principal): StreamSubscriptionDto {
    // This is an HKDF purpose string: changing it changes every stream's signing secret.
    const key = this.crypto.deriveKey(`listener ${workspaceId} ${principal.id}`);
    return {
      workspace_id: workspaceId,
      signing_secret: formatSigningSecret(key),
      // Walk-in events contain personal data, which `webhooks:manage` alone may not read.
      lines: principal.scopes.has('queues:manage') ? [...QUEUE_TYPES] : ['seat_queue'],
    };
  }

  private renewRegistrations(): void {
    for (const subscriber of this.subscribers) {
      this.runIfAuthorized(subscriber, async () => {
        subscriber.sendKeepAlive();
        const { id, subscription } = subscriber;
        if (!(await this.registry.register(subscription.workspace_id, id))) subscriber.close();
      });
    }
  }

  /**
   * Runs `action` after the subscriber's earlier operations. Closes the stream if the credential is
   * no longer valid or if `action` rejects, so that the client notices a revocation or an outage.
   */
  private runIfAuthorized(subscriber: StreamSubscriber, action: () => unknown): void {
    subscriber.pendingOperation = subscriber.pendingOperation
      .then(() => this.authentication.isStillAuthorized(subscriber.authorization))
      .then((isAuthorized) =>
        isAuthorized && this.subscribers.has(subscriber) ? action() : subscriber.close(),
      )
      .catch(() => subscriber.close());
  }
}
