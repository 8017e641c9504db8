import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { SearchQueryDto } from '../../common/dto/search-query.dto.js';
import { ParseIdPipe } from '../../common/pipes/parse-id.pipe.js';
import { ApiPageResponse, mapPage, type Page } from '../../common/pagination.js';
import type { WorkspaceEntity } from '../workspaces/workspace.entity.js';
import { RequireScopes } from '../../common/decorators/access.decorator.js';
import { type Principal, CurrentPrincipal, CurrentWorkspace } from '../auth/principal.js';
import {
  IssuedApiKeyResponseDto,
  CreateApiKeyDto,
  UpdateApiKeyDto,
  ApiKeyResponseDto,
  toIssuedApiKeyResponse,
  toApiKeyResponse,
} from './dto/api-key.dto.js';
import { ApiKeysService } from './api-keys.service.js';
import { WorkspaceKeysService } from './workspace-keys.service.js';
import { Idempotent } from '../../infrastructure/idempotency/idempotent.decorator.js';
import { type ExpectedVersions, IfMatch } from '../../common/versions.js';

@ApiTags('Keys')
@RequireScopes('keys:manage')
@Controller('api/v1/keys')
export class WorkspaceKeysController {
  constructor(
    private readonly keys: ApiKeysService,
    private readonly workspaceKeys: WorkspaceKeysService,
  ) {}

  @Post()
  @Idempotent()
  @ApiOperation({
    operationId: 'WorkspaceKeys_create',
    summary: "Create a key with at most the caller's own scopes",
  })
  @ApiCreatedResponse({ type: IssuedApiKeyResponseDto })
  async create(
    @CurrentPrincipal() principal: Principal,
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Body() body: CreateApiKeyDto,
  ): Promise<IssuedApiKeyResponseDto> {
    return toIssuedApiKeyResponse(await this.workspaceKeys.create(principal, workspace.id, body));
  }

  @Get()
  @ApiOperation({ operationId: 'WorkspaceKeys_list', summary: "List the workspace's keys" })
  @ApiPageResponse(ApiKeyResponseDto)
  async list(
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Query() page: SearchQueryDto,
  ): Promise<Page<ApiKeyResponseDto>> {
    return mapPage(await this.keys.list({ workspaceId: workspace.id }, page), toApiKeyResponse);
  }

  @Get(':id')
  @ApiOperation({ operationId: 'WorkspaceKeys_read', summary: 'Read a key' })
  @ApiOkResponse({ type: ApiKeyResponseDto })
  async read(
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Param('id', new ParseIdPipe('key')) id: string,
  ): Promise<ApiKeyResponseDto> {
    return toApiKeyResponse(await this.keys.getOrThrow({ workspaceId: workspace.id }, id));
  }

  @Patch(':id')
  @Idempotent()
  @ApiOperation({ operationId: 'WorkspaceKeys_update', summary: 'Change a key' })
  @ApiOkResponse({ type: ApiKeyResponseDto })
  async update(
    @CurrentPrincipal() principal: Principal,
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Param('id', new ParseIdPipe('key')) id: string,
    @Body() patch: UpdateApiKeyDto,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<ApiKeyResponseDto> {
    return toApiKeyResponse(
      await this.workspaceKeys.update(principal, workspace.id, id, patch, expectedVersions),
    );
  }

  @Delete(':id')
  @Idempotent()
  @HttpCode(204)
  @ApiOperation({ operationId: 'WorkspaceKeys_revoke', summary: 'Revoke a key' })
  async revoke(
    @CurrentPrincipal() principal: Principal,
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Param('id', new ParseIdPipe('key')) id: string,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<void> {
    await this.workspaceKeys.revoke(principal, workspace.id, id, expectedVersions);
  }
}
