import { Module } from '@nestjs/common';
import { ApiKeysModule } from '../../modules/api-keys/api-keys.module.js';
import { FleetConfigModule } from '../../modules/fleet-config/fleet-config.module.js';
import { FleetsModule } from '../../modules/fleets/fleets.module.js';
import { WorkspacesModule } from '../../modules/workspaces/workspaces.module.js';
import { SeedService } from './seed.service.js';

@Module({
  imports: [ApiKeysModule, FleetsModule, FleetConfigModule, WorkspacesModule],
  providers: [SeedService],
})
export class SeedModule {}
