import { BullModule } from '@nestjs/bullmq';
import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { DeadlineJobProcessor } from './deadline-job.processor.js';
import { DeadlineWatchdogService } from './deadline-watchdog.service.js';
import { DEADLINE_QUEUE, DeadlineQueue } from './deadline.queue.js';
import { DeadlinesService } from './deadlines.service.js';

/** Runs every `TimerProcessor` that the application's modules provide. */
@Module({
  imports: [
    BullModule.registerQueue({ name: DEADLINE_QUEUE, streams: { events: { maxLen: 10 } } }),
    DiscoveryModule,
  ],
  providers: [DeadlinesService, DeadlineQueue, DeadlineJobProcessor, DeadlineWatchdogService],
})
export class DeadlinesModule {}
