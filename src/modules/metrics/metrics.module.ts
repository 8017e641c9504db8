import { Module } from '@nestjs/common';
import { FleetConfigModule } from '../fleet-config/fleet-config.module.js';
import { SeatQueueModule } from '../seat-queue/seat-queue.module.js';
import { FleetGaugesService } from './fleet-gauges.service.js';
import { MetricsController } from './metrics.controller.js';

@Module({
  imports: [FleetConfigModule, SeatQueueModule],
  controllers: [MetricsController],
  providers: [FleetGaugesService],
})
export class MetricsModule {}
