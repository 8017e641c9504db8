import { Module } from '@nestjs/common';
import { AuthModule } from '../../auth/auth.module.js';
import { FleetConfigModule } from '../../fleet-config/fleet-config.module.js';
import { RateLimitModule } from '../../rate-limit/rate-limit.module.js';
import { WorkspacesModule } from '../../workspaces/workspaces.module.js';
import { SeatStoreModule } from '../store/seat-store.module.js';
import { TicketsModule } from '../tickets/tickets.module.js';
import { QueueStatusController } from './queue-status.controller.js';
import { QueueStatusService } from './queue-status.service.js';
import { TicketStreamService } from './ticket-stream.service.js';
import { TicketWorkspaceService } from './ticket-workspace.service.js';

@Module({
  imports: [
    AuthModule,
    FleetConfigModule,
    RateLimitModule,
    SeatStoreModule,
    TicketsModule,
    WorkspacesModule,
  ],
  controllers: [QueueStatusController],
  providers: [QueueStatusService, TicketStreamService, TicketWorkspaceService],
})
export class QueueStatusModule {}
