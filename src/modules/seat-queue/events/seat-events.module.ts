import { Module } from '@nestjs/common';
import { FleetConfigModule } from '../../fleet-config/fleet-config.module.js';
import { WebhooksModule } from '../../webhooks/webhooks.module.js';
import { WorkspacesModule } from '../../workspaces/workspaces.module.js';
import { SeatStoreModule } from '../store/seat-store.module.js';
import { EndpointChannel } from './endpoint.channel.js';
import { NotifyChannel } from './notify.channel.js';
import { PositionSubscriptionService } from './position-subscription.service.js';
import { SeatEventSerializer } from './seat-event.serializer.js';
import { SeatStreamChannel } from './seat-stream.channel.js';

/** Delivers the seat queue's events as webhooks. */
@Module({
  imports: [FleetConfigModule, SeatStoreModule, WebhooksModule, WorkspacesModule],
  providers: [
    EndpointChannel,
    NotifyChannel,
    PositionSubscriptionService,
    SeatEventSerializer,
    SeatStreamChannel,
  ],
  exports: [PositionSubscriptionService],
})
export class SeatEventsModule {}
