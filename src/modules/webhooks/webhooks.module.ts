import { Module } from '@nestjs/common';
import { DeliveryModule } from './delivery/delivery.module.js';
import { WebhookEndpointsModule } from './endpoints/webhook-endpoints.module.js';
import { WebhookStreamModule } from './stream/webhook-stream.module.js';

/**
 * The delivery pipeline, workspace endpoints and the `anteroom listen` stream. Each queue type
 * imports this module, and declares its own `DeliveryChannel` providers in its `events/` directory.
 */
@Module({
  imports: [DeliveryModule, WebhookEndpointsModule, WebhookStreamModule],
  exports: [DeliveryModule, WebhookEndpointsModule, WebhookStreamModule],
})
export class WebhooksModule {}
