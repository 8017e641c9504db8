import { BullModule } from '@nestjs/bullmq';
import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_PIPE } from '@nestjs/core';
import { EventEmitterModule } from '@nestjs/event-emitter';
import { TypeOrmModule } from '@nestjs/typeorm';
import type { DataSourceOptions } from 'typeorm';
import { DtoValidationPipe } from '../common/pipes/dto-validation.pipe.js';
import { CacheFactory } from './cache/cache.factory.js';
import { DirectHandlerHook } from './direct-handler.hook.js';
import { CpuBudgetService } from './cpu-budget.service.js';
import { Config } from './config/config.js';
import { buildDataSourceOptions, openDataSource } from './database/data-source.js';
import { DatabaseService } from './database/database.service.js';
import { InstallationRepository, InstallationEntity } from './database/installation.repository.js';
import { ErrorFilter } from '../common/filters/error.filter.js';
import { MetricsRegistry } from './metrics/metrics.registry.js';
import { PubSubService } from './redis/pub-sub.service.js';
import { ClockService } from './redis/clock.service.js';
import { LoadMonitorService } from './redis/load-monitor.service.js';
import { TimeoutGraceService } from './redis/timeout-grace.service.js';
import { SaturationMeter } from './redis/saturation-meter.js';
import { SaturationMonitorService } from './redis/saturation-monitor.service.js';
import { RedisService } from './redis/redis.service.js';
import { CryptoService } from './crypto/crypto.service.js';
import { MasterKeyVerifier } from './crypto/master-key.verifier.js';
import { IdempotencyService } from './idempotency/idempotency.service.js';
import { IdempotencyRecordEntity } from './idempotency/idempotency-record.entity.js';
import { PendingTaskEntity } from './pending-tasks/pending-task.entity.js';
import { PendingTasksService } from './pending-tasks/pending-tasks.service.js';
import { SignedIdsService } from './crypto/signed-ids.service.js';
import { AuditRecorderService } from './audit/audit-recorder.service.js';
import { AuditEntryEntity } from './audit/audit-entry.entity.js';

const EXPORTED_PROVIDERS = [
  AuditRecorderService,
  PubSubService,
  CacheFactory,
  ClockService,
  CpuBudgetService,
  DatabaseService,
  IdempotencyService,
  InstallationRepository,
  PendingTasksService,
  CryptoService,
  SignedIdsService,
  MetricsRegistry,
  LoadMonitorService,
  RedisService,
  SaturationMonitorService,
  TimeoutGraceService,
];

/** A global module: every other module can inject its exports without importing it. */
@Module({})
export class InfrastructureModule {
  static forRoot(config: Config): DynamicModule {
    return {
      module: InfrastructureModule,
      global: true,
      imports: [
        EventEmitterModule.forRoot(),
        TypeOrmModule.forRootAsync({
          useFactory: () => ({
            ...buildDataSourceOptions(config.database),
            autoLoadEntities: true,
            toRetry: () => false,
          }),
          dataSourceFactory: (options) => openDataSource(options as DataSourceOptions),
        }),
        TypeOrmModule.forFeature([
          AuditEntryEntity,
          IdempotencyRecordEntity,
          InstallationEntity,
          PendingTaskEntity,
        ]),
        BullModule.forRootAsync({
          inject: [RedisService],
          useFactory: (redis: RedisService) => ({
            connection: redis.createBlockingConnection(),
            prefix: 'anteroom:{jobs}',
          }),
        }),
      ],
      providers: [
        { provide: Config, useValue: config },
        { provide: APP_FILTER, useClass: ErrorFilter },
        { provide: APP_PIPE, useClass: DtoValidationPipe },
        { provide: SaturationMeter, useValue: new SaturationMeter() },
        DirectHandlerHook,
        MasterKeyVerifier,
        ...EXPORTED_PROVIDERS,
      ],
      exports: [Config, ...EXPORTED_PROVIDERS],
    };
  }
}
