import { Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { type DeliveryChannel, DiscoverableChannel } from './channel.js';
import type { Delivery } from './delivery.js';
import { DEFAULT_EVENT_POLICY, type EventPolicy, PING_EVENT_TYPE } from './event-policy.js';

/** Looks up the providers marked `@DiscoverableChannel()`, in any module. */
@Injectable()
export class ChannelRegistry {
  private channels: DeliveryChannel[] | undefined;
  private readonly channelsByEventType = new Map<string, DeliveryChannel[]>();

  constructor(private readonly discovery: DiscoveryService) {}

  getByEventType(type: string): DeliveryChannel[] {
    return this.channelsByEventType.getOrInsertComputed(type, () =>
      this.getChannels().filter(({ eventPolicies }) => type in eventPolicies),
    );
  }

  getByDestinationId(destinationId: string): DeliveryChannel {
    const prefix = destinationId.slice(0, destinationId.indexOf('_'));
    const channel = this.getChannels().find(({ idPrefix }) => idPrefix === prefix);
    if (!channel) throw new Error(`No delivery channel has the idPrefix "${prefix}".`);
    return channel;
  }

  /** Returns every event type that the destination's log can hold. */
  getEventTypes(destinationId: string): string[] {
    return [...Object.keys(this.getByDestinationId(destinationId).eventPolicies), PING_EVENT_TYPE];
  }

  getEventPolicy({ destinationId, type }: Delivery): EventPolicy {
    return this.getByDestinationId(destinationId).eventPolicies[type] ?? DEFAULT_EVENT_POLICY;
  }

  /** Discovers on first use, because a BullMQ worker can run a job before `onModuleInit` here. */
  private getChannels(): DeliveryChannel[] {
    return (this.channels ??= this.discovery
      .getProviders({ metadataKey: DiscoverableChannel.KEY })
      .map(({ instance }) => instance as DeliveryChannel));
  }
}
