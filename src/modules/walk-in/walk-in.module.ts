import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AuthModule } from '../auth/auth.module.js';
import { DeadlinesModule } from '../deadlines/deadlines.module.js';
import { RateLimitModule } from '../rate-limit/rate-limit.module.js';
import { WebhooksModule } from '../webhooks/webhooks.module.js';
import { WorkspacesModule } from '../workspaces/workspaces.module.js';
import { WalkInPositionsProcessor } from './deadlines/walk-in-positions.processor.js';
import { WalkInTimeoutProcessor } from './deadlines/walk-in-timeout.processor.js';
import { EntriesController } from './entries/entries.controller.js';
import { EntriesService } from './entries/entries.service.js';
import { QueueDeliveriesController } from './events/queue-deliveries.controller.js';
import { WalkInStreamChannel } from './events/walk-in-stream.channel.js';
import { WalkInChannel } from './events/walk-in.channel.js';
import { WalkInEntryStore } from './store/walk-in-entry.store.js';
import { PublicUrlService } from './public-url.service.js';
import { PublicController } from './public/public.controller.js';
import { PublicService } from './public/public.service.js';
import { WalkInQueueEntity } from './queues/walk-in-queue.entity.js';
import { QueuesController } from './queues/queues.controller.js';
import { WalkInQueuesService } from './queues/walk-in-queues.service.js';
import { WalkInReportProcessor } from './deadlines/walk-in-report.processor.js';
import { WalkInTransferProcessor } from './deadlines/walk-in-transfer.processor.js';
import { TransfersService } from './entries/transfers.service.js';
import { StatusTokenService } from './public/status-token.service.js';
import { ReportsService } from './reports/reports.service.js';
import { VisitRepository } from './reports/visit.repository.js';
import { VisitRetentionService } from './reports/visit-retention.service.js';
import { VisitWriterService } from './reports/visit-writer.service.js';
import { WorkspaceBytesStore } from './store/workspace-bytes.store.js';
import { ReportsController } from './reports/reports.controller.js';
import { VisitEntity } from './reports/visit.entity.js';

@Module({
  imports: [
    AuthModule,
    DeadlinesModule,
    RateLimitModule,
    WebhooksModule,
    WorkspacesModule,
    TypeOrmModule.forFeature([WalkInQueueEntity, VisitEntity]),
  ],
  controllers: [
    QueuesController,
    EntriesController,
    QueueDeliveriesController,
    ReportsController,
    PublicController,
  ],
  providers: [
    EntriesService,
    PublicService,
    WalkInEntryStore,
    WalkInPositionsProcessor,
    WalkInTimeoutProcessor,
    PublicUrlService,
    WalkInQueuesService,
    WalkInReportProcessor,
    WalkInTransferProcessor,
    TransfersService,
    StatusTokenService,
    ReportsService,
    VisitRepository,
    VisitRetentionService,
    VisitWriterService,
    WorkspaceBytesStore,
    WalkInChannel,
    WalkInStreamChannel,
  ],
  exports: [PublicUrlService, WalkInQueuesService],
})
export class WalkInModule {}
