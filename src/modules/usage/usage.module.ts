import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { HistoryWriterService } from './history/history-writer.service.js';
import { HistoryController } from './history/history.controller.js';
import { HistoryLogEntity, HistoryRowEntity } from './history/history.entity.js';
import { HistoryRepository } from './history/history.repository.js';
import { HistoryService } from './history/history.service.js';
import { UsageWriterService } from './metering/usage-writer.service.js';
import { UsageController } from './metering/usage.controller.js';
import { UsageEntity } from './metering/usage.entity.js';
import { UsageRepository } from './metering/usage.repository.js';
import { UsageService } from './metering/usage.service.js';
import { UsageSchedulerService } from './usage-scheduler.service.js';

/** The seat queue's history and usage. Its scripts record both in Redis, and this copies them to SQL. */
@Module({
  imports: [TypeOrmModule.forFeature([HistoryLogEntity, HistoryRowEntity, UsageEntity])],
  controllers: [HistoryController, UsageController],
  providers: [
    HistoryRepository,
    HistoryService,
    HistoryWriterService,
    UsageRepository,
    UsageSchedulerService,
    UsageService,
    UsageWriterService,
  ],
})
export class UsageModule {}
