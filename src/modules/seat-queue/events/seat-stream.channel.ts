import { Injectable } from '@nestjs/common';
import { DiscoverableChannel } from '../../webhooks/delivery/channel.js';
import { StreamChannel } from '../../webhooks/stream/stream.channel.js';
import { WebhookStreamService } from '../../webhooks/stream/webhook-stream.service.js';
import type { SeatEvent } from './seat-event.js';
import { SEAT_EVENT_POLICIES, SeatEventSerializer } from './seat-event.serializer.js';

/** Delivers seat-queue events to `anteroom listen`. */
@Injectable()
@DiscoverableChannel()
export class SeatStreamChannel extends StreamChannel<SeatEvent> {
  readonly eventPolicies = SEAT_EVENT_POLICIES;

  constructor(
    stream: WebhookStreamService,
    private readonly serializer: SeatEventSerializer,
  ) {
    super(stream, 'seat_queue');
  }

  serializeEvent(event: SeatEvent): string {
    return this.serializer.serializeEvent(event);
  }
}
