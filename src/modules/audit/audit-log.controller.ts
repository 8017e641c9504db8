import { Controller, Get, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequireScopes } from '../../common/decorators/access.decorator.js';
import { ApiPageResponse, mapPage, type Page } from '../../common/pagination.js';
import { CurrentWorkspace } from '../auth/principal.js';
import type { WorkspaceEntity } from '../workspaces/workspace.entity.js';
import { AuditLogService } from './audit-log.service.js';
import {
  AdminAuditLogQueryDto,
  AuditEntryResponseDto,
  AuditLogQueryDto,
  toAuditEntryResponse,
} from './dto/audit-entry.dto.js';

@ApiTags('Audit log')
@Controller('api/v1')
export class AuditLogController {
  constructor(private readonly auditLog: AuditLogService) {}

  @Get('audit-log')
  @RequireScopes('keys:manage')
  @ApiOperation({
    operationId: 'AuditLog_list',
    summary: "List the workspace's changes, newest first",
  })
  @ApiPageResponse(AuditEntryResponseDto)
  async list(
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Query() query: AuditLogQueryDto,
  ): Promise<Page<AuditEntryResponseDto>> {
    const page = await this.auditLog.list({ workspaceId: workspace.id }, query);
    return mapPage(page, toAuditEntryResponse);
  }

  @Get('admin/audit-log')
  @RequireScopes('operator')
  @ApiOperation({ operationId: 'AdminAuditLog_list', summary: 'List all changes, newest first' })
  @ApiPageResponse(AuditEntryResponseDto)
  async listAll(@Query() query: AdminAuditLogQueryDto): Promise<Page<AuditEntryResponseDto>> {
    const owner = { workspaceId: query.workspace_id, fleetId: query.fleet_id };
    return mapPage(await this.auditLog.list(owner, query), toAuditEntryResponse);
  }
}
