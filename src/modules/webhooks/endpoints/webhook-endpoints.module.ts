import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DeliveryModule } from '../delivery/delivery.module.js';
import { WorkspacesModule } from '../../workspaces/workspaces.module.js';
import { EndpointDeliveriesController } from './endpoint-deliveries.controller.js';
import { EndpointEventsService } from './endpoint-events.service.js';
import { FailureMonitorService } from './failure-monitor.service.js';
import { EndpointEntity } from './endpoint.entity.js';
import { EndpointsController } from './endpoints.controller.js';
import { EndpointsService } from './endpoints.service.js';
import { EndpointDestinationsService } from './endpoint-destinations.service.js';

@Module({
  imports: [DeliveryModule, WorkspacesModule, TypeOrmModule.forFeature([EndpointEntity])],
  controllers: [EndpointsController, EndpointDeliveriesController],
  providers: [
    EndpointDestinationsService,
    EndpointEventsService,
    FailureMonitorService,
    EndpointsService,
  ],
  exports: [EndpointDestinationsService],
})
export class WebhookEndpointsModule {}
