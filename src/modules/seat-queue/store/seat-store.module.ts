import { Module } from '@nestjs/common';
import { FleetConfigModule } from '../../fleet-config/fleet-config.module.js';
import { FleetScriptsService } from './fleet-scripts.service.js';
import { FleetStateStore } from './fleet-state.store.js';
import { FormatMigrationService } from './format-migration.service.js';
import { LookupStore } from './lookup.store.js';
import { PollBatcherService } from './poll-batcher.service.js';
import { SessionStore } from './session.store.js';
import { TicketStore } from './ticket.store.js';

/** The seat queue's Redis state. */
@Module({
  imports: [FleetConfigModule],
  providers: [
    FleetScriptsService,
    FleetStateStore,
    FormatMigrationService,
    LookupStore,
    PollBatcherService,
    SessionStore,
    TicketStore,
  ],
  exports: [
    FleetScriptsService,
    FleetStateStore,
    LookupStore,
    PollBatcherService,
    SessionStore,
    TicketStore,
  ],
})
export class SeatStoreModule {}
