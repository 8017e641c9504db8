import { Module } from '@nestjs/common';
import { SeatStoreModule } from '../store/seat-store.module.js';
import { EstimateAccuracyService } from './estimate-accuracy.service.js';
import { FleetSnapshotReader } from './fleet-snapshot.reader.js';
import { WaitEstimatorService } from './wait-estimator.service.js';

/** Computes `eta_seconds`. The statistics in `model/` depend on neither Nest nor Redis. */
@Module({
  imports: [SeatStoreModule],
  providers: [EstimateAccuracyService, FleetSnapshotReader, WaitEstimatorService],
  exports: [EstimateAccuracyService, WaitEstimatorService],
})
export class EstimationModule {}
