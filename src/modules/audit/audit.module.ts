import { Module } from '@nestjs/common';
import { AuditContextHook } from './audit-context.hook.js';
import { AuditEntryRepository } from './audit-entry.repository.js';
import { AuditLogController } from './audit-log.controller.js';
import { AuditLogService } from './audit-log.service.js';
import { AuditRetentionService } from './audit-retention.service.js';

@Module({
  controllers: [AuditLogController],
  providers: [AuditContextHook, AuditEntryRepository, AuditLogService, AuditRetentionService],
})
export class AuditModule {}
