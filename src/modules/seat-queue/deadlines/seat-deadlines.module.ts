import { Module } from '@nestjs/common';
import { DeadlinesModule } from '../../deadlines/deadlines.module.js';
import { FleetConfigModule } from '../../fleet-config/fleet-config.module.js';
import { EstimationModule } from '../estimation/estimation.module.js';
import { ClaimDeadlineProcessor } from './claim-deadline.processor.js';
import { FleetTasksProcessor } from './fleet-tasks.processor.js';
import { IdleWindowProcessor } from './idle-window.processor.js';
import { NextAdmissionProcessor } from './next-admission.processor.js';
import { PodTtlProcessor } from './pod-ttl.processor.js';
import { PositionEventsProcessor } from './position-events.processor.js';
import { SessionTimeoutProcessor } from './session-timeout.processor.js';
import { TimerMigrationProcessor } from './timer-migration.processor.js';

/** One BullMQ job processor for each kind of seat timer. */
@Module({
  imports: [DeadlinesModule, EstimationModule, FleetConfigModule],
  providers: [
    ClaimDeadlineProcessor,
    FleetTasksProcessor,
    IdleWindowProcessor,
    NextAdmissionProcessor,
    PodTtlProcessor,
    PositionEventsProcessor,
    SessionTimeoutProcessor,
    TimerMigrationProcessor,
  ],
})
export class SeatDeadlinesModule {}
