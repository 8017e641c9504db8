import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequireScopes } from '../../common/decorators/access.decorator.js';
import { SearchQueryDto } from '../../common/dto/search-query.dto.js';
import { ApiPageResponse, mapPage, type Page } from '../../common/pagination.js';
import { ParseIdPipe } from '../../common/pipes/parse-id.pipe.js';
import { CurrentWorkspace } from '../auth/principal.js';
import type { WorkspaceEntity } from '../workspaces/workspace.entity.js';
import { toShareResponse, WorkspaceShareResponseDto } from './dto/workspace-share.dto.js';
import { FleetsService } from './fleets.service.js';
import { WorkspaceSharesService } from './workspace-shares.service.js';

@ApiTags('Fleets')
@Controller('api/v1')
export class WorkspaceSharesController {
  constructor(
    private readonly fleets: FleetsService,
    private readonly shares: WorkspaceSharesService,
  ) {}

  @Get('admin/fleets/:id/workspaces')
  @RequireScopes('operator')
  @ApiOperation({
    operationId: 'WorkspaceShares_list',
    summary: "List each workspace's share of a fleet",
  })
  @ApiPageResponse(WorkspaceShareResponseDto)
  async list(
    @Param('id', new ParseIdPipe('fleet')) id: string,
    @Query() query: SearchQueryDto,
  ): Promise<Page<WorkspaceShareResponseDto>> {
    return mapPage(
      await this.shares.list(await this.fleets.getOrThrow(id), query),
      toShareResponse,
    );
  }

  @Get('workspace')
  @RequireScopes('sessions:write')
  @ApiOperation({
    operationId: 'WorkspaceShares_read',
    summary: "Read the workspace's share of its fleet",
  })
  @ApiOkResponse({ type: WorkspaceShareResponseDto })
  async read(@CurrentWorkspace() workspace: WorkspaceEntity): Promise<WorkspaceShareResponseDto> {
    return toShareResponse(await this.shares.get(workspace));
  }
}
