import { Module } from '@nestjs/common';
import { AccountsModule } from '../accounts/accounts.module.js';
import { FleetsModule } from '../fleets/fleets.module.js';
import { SeatQueueModule } from '../seat-queue/seat-queue.module.js';
import { WalkInModule } from '../walk-in/walk-in.module.js';
import { WorkspacesModule } from '../workspaces/workspaces.module.js';
import { ImpactController } from './impact.controller.js';
import { ImpactService } from './impact.service.js';
import { FleetConfigModule } from '../fleet-config/fleet-config.module.js';

@Module({
  imports: [
    AccountsModule,
    FleetConfigModule,
    FleetsModule,
    SeatQueueModule,
    WalkInModule,
    WorkspacesModule,
  ],
  controllers: [ImpactController],
  providers: [ImpactService],
})
export class ImpactModule {}
