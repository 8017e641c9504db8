import type { DeliveryChannel, Destination, OutboxEvent } from '../delivery/channel.js';
import type { QueueType } from './dto/stream-message.dto.js';
import type { WebhookStreamService } from './webhook-stream.service.js';

/**
 * Delivers one queue type's events to the workspace's stream subscribers, with one attempt and no
 * log. Each queue type extends it with its event policies and body format.
 */
export abstract class StreamChannel<Event extends OutboxEvent> implements DeliveryChannel<Event> {
  abstract readonly eventPolicies: DeliveryChannel<Event>['eventPolicies'];
  readonly idPrefix: string;
  readonly isLogged = false;

  protected constructor(
    private readonly stream: WebhookStreamService,
    private readonly queueType: QueueType,
  ) {
    this.idPrefix = `listen-${queueType.replace('_', '-')}`;
  }

  abstract serializeEvent(event: Event): string;

  getRoutingKey({ workspace }: Event): string {
    return workspace;
  }

  async findDestinations({ workspace }: Event): Promise<Destination[]> {
    return (await this.stream.hasSubscribers(workspace)) ? [this.createDestination(workspace)] : [];
  }

  async findDestination(workspaceId: string): Promise<Destination> {
    return this.createDestination(workspaceId);
  }

  /** Staleness applies only to retries, and this channel makes none. */
  async isStale(): Promise<boolean> {
    return false;
  }

  private createDestination(workspace: string): Destination {
    return {
      id: `${this.idPrefix}_${workspace}`,
      url: '',
      retry: { scheduleS: [] },
      isSubscribed: () => true,
      buildHeaders: () => ({}),
      send: ({ id, type }, body) =>
        this.stream.publishEvent({ workspace, line: this.queueType, id, type, body }),
    };
  }
}
