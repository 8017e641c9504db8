import { Module } from '@nestjs/common';
import { ApiKeysModule } from '../api-keys/api-keys.module.js';
import { FleetConfigModule } from '../fleet-config/fleet-config.module.js';
import { SeatQueueModule } from '../seat-queue/seat-queue.module.js';
import { FleetsController } from './fleets.controller.js';
import { FleetsService } from './fleets.service.js';
import { PodsController } from './pods.controller.js';
import { PodsService } from './pods.service.js';
import { WorkspacesModule } from '../workspaces/workspaces.module.js';
import { WorkspaceCleanupService } from './workspace-cleanup.service.js';
import { WorkspaceSharesController } from './workspace-shares.controller.js';
import { WorkspaceSharesService } from './workspace-shares.service.js';

@Module({
  imports: [ApiKeysModule, FleetConfigModule, SeatQueueModule, WorkspacesModule],
  controllers: [FleetsController, PodsController, WorkspaceSharesController],
  providers: [FleetsService, PodsService, WorkspaceCleanupService, WorkspaceSharesService],
  exports: [FleetsService],
})
export class FleetsModule {}
