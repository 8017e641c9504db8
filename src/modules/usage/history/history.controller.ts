import { Controller, Delete, Get, HttpCode, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import { toOwnerFilter } from '../../../common/dto/operator-filter.dto.js';
import { ApiPageResponse, mapPage, type Page } from '../../../common/pagination.js';
import { Idempotent } from '../../../infrastructure/idempotency/idempotent.decorator.js';
import { CurrentWorkspace } from '../../auth/principal.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import {
  AdminEraseHistoryQueryDto,
  AdminHistoryQueryDto,
  EraseHistoryQueryDto,
  HistoryQueryDto,
  HistoryRowResponseDto,
  toHistoryResponse,
} from './dto/history.dto.js';
import { HistoryService } from './history.service.js';

@ApiTags('History and usage')
@Controller('api/v1')
export class HistoryController {
  constructor(private readonly history: HistoryService) {}

  @Get('history')
  @RequireScopes('sessions:write')
  @ApiOperation({
    operationId: 'History_list',
    summary: 'List finished waits and sessions, newest first',
  })
  @ApiPageResponse(HistoryRowResponseDto)
  async listOwn(
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Query() query: HistoryQueryDto,
  ): Promise<Page<HistoryRowResponseDto>> {
    return mapPage(
      await this.history.list({ workspaceId: workspace.id }, query),
      toHistoryResponse,
    );
  }

  @Delete('history')
  @Idempotent({ usesRedis: true })
  @HttpCode(204)
  @RequireScopes('sessions:write')
  @ApiOperation({ operationId: 'History_erase', summary: "Erase a subject's history" })
  eraseOwn(
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Query() query: EraseHistoryQueryDto,
  ): Promise<void> {
    return this.history.erase({ workspaceId: workspace.id }, query.subject);
  }

  @Get('admin/history')
  @RequireScopes('operator')
  @ApiOperation({ operationId: 'AdminHistory_list', summary: "List any workspace's history" })
  @ApiPageResponse(HistoryRowResponseDto)
  async listAll(@Query() query: AdminHistoryQueryDto): Promise<Page<HistoryRowResponseDto>> {
    return mapPage(await this.history.list(toOwnerFilter(query), query), toHistoryResponse);
  }

  @Delete('admin/history')
  @Idempotent({ usesRedis: true })
  @HttpCode(204)
  @RequireScopes('operator')
  @ApiOperation({
    operationId: 'AdminHistory_erase',
    summary: "Erase a subject's history in any workspace",
  })
  eraseAll(@Query() query: AdminEraseHistoryQueryDto): Promise<void> {
    return this.history.erase(toOwnerFilter(query), query.subject);
  }
}
