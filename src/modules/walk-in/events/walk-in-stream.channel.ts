import { Injectable } from '@nestjs/common';
import { DiscoverableChannel } from '../../webhooks/delivery/channel.js';
import { StreamChannel } from '../../webhooks/stream/stream.channel.js';
import { WebhookStreamService } from '../../webhooks/stream/webhook-stream.service.js';
import { WALK_IN_EVENT_POLICIES, type WalkInEvent } from './walk-in-event.js';
import { WalkInChannel } from './walk-in.channel.js';

/** Delivers walk-in events to `anteroom listen`, with the same bodies as a queue's webhook. */
@Injectable()
@DiscoverableChannel()
export class WalkInStreamChannel extends StreamChannel<WalkInEvent> {
  readonly eventPolicies = WALK_IN_EVENT_POLICIES;

  constructor(
    stream: WebhookStreamService,
    private readonly webhookChannel: WalkInChannel,
  ) {
    super(stream, 'walk_in');
  }

  serializeEvent(event: WalkInEvent): string {
    return this.webhookChannel.serializeEvent(event);
  }

  loadMetadata(event: WalkInEvent): Promise<string | null> {
    return this.webhookChannel.loadMetadata(event);
  }
}
