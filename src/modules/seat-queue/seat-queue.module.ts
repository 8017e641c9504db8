import { Module } from '@nestjs/common';
import { AdmissionModule } from './admission/admission.module.js';
import { SeatDeadlinesModule } from './deadlines/seat-deadlines.module.js';
import { SeatEventsModule } from './events/seat-events.module.js';
import { LookupModule } from './lookup/lookup.module.js';
import { QueueStatusModule } from './queue-status/queue-status.module.js';
import { SessionsModule } from './sessions/sessions.module.js';
import { SeatStoreModule } from './store/seat-store.module.js';

/** The seat queue. Its state machine is in `store/lua/`; the services validate and forward calls. */
@Module({
  imports: [
    AdmissionModule,
    SessionsModule,
    QueueStatusModule,
    LookupModule,
    SeatDeadlinesModule,
    SeatEventsModule,
    SeatStoreModule,
  ],
  exports: [SeatStoreModule],
})
export class SeatQueueModule {}
