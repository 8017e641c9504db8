import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ParseIdPipe } from '../../common/pipes/parse-id.pipe.js';
import { omitUndefined } from '../../common/omit-undefined.js';
import { RequireScopes } from '../../common/decorators/access.decorator.js';
import { ApiPageResponse, mapPage, type Page } from '../../common/pagination.js';
import {
  toWorkspaceResponse,
  CreateWorkspaceDto,
  ListWorkspacesQueryDto,
  UpdateWorkspaceDto,
  toWorkspaceFields,
  WorkspaceResponseDto,
} from './dto/workspace.dto.js';
import { type WorkspaceFilter, WorkspacesService } from './workspaces.service.js';
import { Idempotent } from '../../infrastructure/idempotency/idempotent.decorator.js';
import { type ExpectedVersions, IfMatch } from '../../common/versions.js';

@ApiTags('Workspaces')
@RequireScopes('operator')
@Controller('api/v1/admin/workspaces')
export class WorkspacesController {
  constructor(private readonly workspaces: WorkspacesService) {}

  @Post()
  @Idempotent()
  @ApiOperation({ operationId: 'Workspaces_create', summary: 'Create a workspace' })
  @ApiCreatedResponse({ type: WorkspaceResponseDto })
  async create(@Body() body: CreateWorkspaceDto): Promise<WorkspaceResponseDto> {
    const fields = { ...toWorkspaceFields(body), name: body.name };
    return toWorkspaceResponse(await this.workspaces.create(fields));
  }

  @Get()
  @ApiOperation({ operationId: 'Workspaces_list', summary: 'List workspaces' })
  @ApiPageResponse(WorkspaceResponseDto)
  async list(@Query() query: ListWorkspacesQueryDto): Promise<Page<WorkspaceResponseDto>> {
    const filter: WorkspaceFilter = omitUndefined({
      accountId: query.account_id,
      fleetId: query.fleet_id,
    });
    return mapPage(await this.workspaces.list(filter, query), toWorkspaceResponse);
  }

  @Get(':id')
  @ApiOperation({ operationId: 'Workspaces_read', summary: 'Read a workspace' })
  @ApiOkResponse({ type: WorkspaceResponseDto })
  async read(@Param('id', new ParseIdPipe('workspace')) id: string): Promise<WorkspaceResponseDto> {
    return toWorkspaceResponse(await this.workspaces.getOrThrow(id));
  }

  @Patch(':id')
  @Idempotent()
  @ApiOperation({ operationId: 'Workspaces_update', summary: 'Change a workspace' })
  @ApiOkResponse({ type: WorkspaceResponseDto })
  async update(
    @Param('id', new ParseIdPipe('workspace')) id: string,
    @Body() patch: UpdateWorkspaceDto,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<WorkspaceResponseDto> {
    return toWorkspaceResponse(
      await this.workspaces.update(id, toWorkspaceFields(patch), expectedVersions),
    );
  }

  @Delete(':id')
  @Idempotent()
  @HttpCode(204)
  @ApiOperation({
    operationId: 'Workspaces_delete',
    summary: 'Delete a workspace, with everything that it owns',
  })
  async delete(
    @Param('id', new ParseIdPipe('workspace')) id: string,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<void> {
    await this.workspaces.delete(id, expectedVersions);
  }
}
