import { BullModule } from '@nestjs/bullmq';
import { Module, type OnModuleDestroy } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { TypeOrmModule } from '@nestjs/typeorm';
import { ChannelRegistry } from './channel.registry.js';
import { DeliveryExecutorService } from './delivery-executor.service.js';
import { DeliveriesService } from './deliveries.service.js';
import { LOG_MAINTENANCE_QUEUE, QUEUE_OPTIONS, RETRY_QUEUE } from './job-options.js';
import { DeliverySchedulerService } from './scheduler/delivery-scheduler.service.js';
import { LogMaintenanceQueue } from './log/log-maintenance.queue.js';
import { DeliveryLogRepository } from './log/delivery-log.repository.js';
import { LogRetentionService } from './maintenance/log-retention.service.js';
import { LogWriterService } from './log/log-writer.service.js';
import { DeliveryMetadataEntity, DeliveryEntity } from './log/delivery.entity.js';
import { ReplayService } from './maintenance/replay.service.js';
import { LogMaintenanceProcessor } from './maintenance/log-maintenance.processor.js';
import { HttpClientModule } from '../../../infrastructure/http-client/http-client.module.js';
import { PingService } from './ping.service.js';
import { OutageRetryService } from './outage-retry.service.js';
import { OutboxRelayService } from './outbox/outbox-relay.service.js';
import { EventRouterService } from './outbox/event-router.service.js';
import { BacklogMemoryService } from './outbox/backlog-memory.service.js';
import { FirstAttemptService } from './outbox/first-attempt.service.js';
import { PendingLogWriterService } from './outbox/pending-log-writer.service.js';
import { DeliveryRetryProcessor } from './retry/delivery-retry.processor.js';

/**
 * The delivery pipeline. An event passes through these steps:
 *
 * 1. `outbox/lua/outbox.lua`: the script that causes the event appends it to the shard's outbox.
 * 2. `OutboxConsumer` reads it, on the node where `OutboxRelayService` holds the shard's lease.
 * 3. `EventRouterService` queues it in an `EventBacklog`, and fans it out to the channel's
 *    destinations once they have capacity.
 * 4. `DeliverySchedulerService` queues it by destination, within the concurrency limits.
 * 5. `DeliveryExecutorService` sends it.
 * 6. `FirstAttemptService` schedules a retry if one is due, logs the outcome through
 *    `LogWriterService`, and has the consumer acknowledge the delivery.
 * 7. `DeliveryRetryProcessor` runs each retry as a BullMQ job, through steps 4 and 5.
 */
@Module({
  imports: [
    DiscoveryModule,
    HttpClientModule,
    TypeOrmModule.forFeature([DeliveryEntity, DeliveryMetadataEntity]),
    BullModule.registerQueue(
      ...[RETRY_QUEUE, LOG_MAINTENANCE_QUEUE].map((name) => ({ ...QUEUE_OPTIONS, name })),
    ),
  ],
  providers: [
    ChannelRegistry,
    DeliveriesService,
    PingService,
    OutageRetryService,
    OutboxRelayService,
    BacklogMemoryService,
    EventRouterService,
    FirstAttemptService,
    PendingLogWriterService,
    DeliverySchedulerService,
    DeliveryExecutorService,
    DeliveryRetryProcessor,
    DeliveryLogRepository,
    LogWriterService,
    LogMaintenanceQueue,
    LogMaintenanceProcessor,
    LogRetentionService,
    ReplayService,
  ],
  exports: [DeliveriesService, OutageRetryService, HttpClientModule],
})
export class DeliveryModule implements OnModuleDestroy {
  constructor(
    private readonly relay: OutboxRelayService,
    private readonly retryProcessor: DeliveryRetryProcessor,
  ) {}

  /** Stops both concurrently, because each may wait up to a second for in-flight attempts. */
  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.relay.stop(), this.retryProcessor.stop()]);
  }
}
