import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { FleetRepository } from './fleet.repository.js';
import { FleetEntity } from './fleet.entity.js';
import { PodEntity } from './pod.entity.js';

@Module({
  imports: [TypeOrmModule.forFeature([FleetEntity, PodEntity])],
  providers: [FleetRepository],
  exports: [FleetRepository],
})
export class FleetConfigModule {}
