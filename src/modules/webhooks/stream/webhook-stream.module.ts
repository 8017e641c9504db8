import { Module } from '@nestjs/common';
import { AuthModule } from '../../auth/auth.module.js';
import { SubscriberRegistry } from './subscriber.registry.js';
import { WebhookStreamController } from './webhook-stream.controller.js';
import { WebhookStreamService } from './webhook-stream.service.js';

/** The server side of `anteroom listen`. */
@Module({
  imports: [AuthModule],
  controllers: [WebhookStreamController],
  providers: [WebhookStreamService, SubscriberRegistry],
  exports: [WebhookStreamService],
})
export class WebhookStreamModule {}
