import { Module } from '@nestjs/common';
import { FleetConfigModule } from '../../fleet-config/fleet-config.module.js';
import { WorkspacesModule } from '../../workspaces/workspaces.module.js';
import { EstimationModule } from '../estimation/estimation.module.js';
import { SeatStoreModule } from '../store/seat-store.module.js';
import { AdminLookupController } from './admin-lookup.controller.js';
import { FleetLookupController } from './fleet-lookup.controller.js';
import { LookupController } from './lookup.controller.js';
import { SessionLookupService } from './session-lookup.service.js';
import { TicketLookupService } from './ticket-lookup.service.js';

@Module({
  imports: [EstimationModule, FleetConfigModule, SeatStoreModule, WorkspacesModule],
  controllers: [LookupController, AdminLookupController, FleetLookupController],
  providers: [SessionLookupService, TicketLookupService],
})
export class LookupModule {}
