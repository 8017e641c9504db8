import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { WorkspaceSearchQueryDto } from '../../../common/dto/workspace-query.dto.js';
import { ParseIdPipe } from '../../../common/pipes/parse-id.pipe.js';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import { CurrentWorkspace } from '../../auth/principal.js';
import { ApiPageResponse, mapPage, type Page } from '../../../common/pagination.js';
import { ApiErrors } from '../../../common/decorators/api-errors.decorator.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import {
  CreateEndpointDto,
  UpdateEndpointDto,
  EndpointResponseDto,
  EndpointWithSecretResponseDto,
  RotateSecretDto,
  toEndpointResponse,
  toEndpointWithSecretResponse,
} from './dto/endpoint.dto.js';
import { EndpointsService } from './endpoints.service.js';
import { Idempotent } from '../../../infrastructure/idempotency/idempotent.decorator.js';
import { type ExpectedVersions, IfMatch } from '../../../common/versions.js';

@ApiTags('Webhook endpoints')
@RequireScopes('webhooks:manage')
@Controller('api/v1/webhook-endpoints')
export class EndpointsController {
  constructor(private readonly endpoints: EndpointsService) {}

  @Post()
  @Idempotent()
  @ApiOperation({ operationId: 'Endpoints_create', summary: 'Create an endpoint' })
  @ApiErrors('invalid_webhook_url')
  @ApiCreatedResponse({ type: EndpointWithSecretResponseDto })
  async create(
    @Body() body: CreateEndpointDto,
    @CurrentWorkspace() workspace: WorkspaceEntity,
  ): Promise<EndpointWithSecretResponseDto> {
    return toEndpointWithSecretResponse(await this.endpoints.create(workspace.id, body));
  }

  @Get()
  @ApiOperation({ operationId: 'Endpoints_list', summary: 'List endpoints' })
  @ApiPageResponse(EndpointResponseDto)
  async list(
    @Query() page: WorkspaceSearchQueryDto,
    @CurrentWorkspace() workspace: WorkspaceEntity,
  ): Promise<Page<EndpointResponseDto>> {
    return mapPage(await this.endpoints.list(workspace.id, page), toEndpointResponse);
  }

  @Get(':id')
  @ApiOperation({ operationId: 'Endpoints_read', summary: 'Read an endpoint' })
  @ApiOkResponse({ type: EndpointResponseDto })
  async read(
    @Param('id', new ParseIdPipe('endpoint')) id: string,
    @CurrentWorkspace() workspace: WorkspaceEntity,
  ): Promise<EndpointResponseDto> {
    return toEndpointResponse(await this.endpoints.get(workspace.id, id));
  }

  @Patch(':id')
  @Idempotent()
  @ApiOperation({
    operationId: 'Endpoints_update',
    summary: 'Change, disable or enable an endpoint',
  })
  @ApiErrors('invalid_webhook_url')
  @ApiOkResponse({ type: EndpointResponseDto })
  async update(
    @Param('id', new ParseIdPipe('endpoint')) id: string,
    @Body() patch: UpdateEndpointDto,
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<EndpointResponseDto> {
    return toEndpointResponse(
      await this.endpoints.update(workspace.id, id, patch, expectedVersions),
    );
  }

  @Delete(':id')
  @Idempotent()
  @HttpCode(204)
  @ApiOperation({ operationId: 'Endpoints_delete', summary: 'Delete an endpoint and its log' })
  async delete(
    @Param('id', new ParseIdPipe('endpoint')) id: string,
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<void> {
    await this.endpoints.delete(workspace.id, id, expectedVersions);
  }

  @Post(':id/rotate-secret')
  @Idempotent()
  @HttpCode(200)
  @ApiOperation({
    operationId: 'Endpoints_rotateSecret',
    summary: 'Give an endpoint a new signing secret',
  })
  @ApiErrors('quota_exceeded')
  @ApiOkResponse({ type: EndpointWithSecretResponseDto })
  async rotateSecret(
    @Param('id', new ParseIdPipe('endpoint')) id: string,
    @Body() { overlap_s }: RotateSecretDto,
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<EndpointWithSecretResponseDto> {
    return toEndpointWithSecretResponse(
      await this.endpoints.rotateSecret(workspace.id, id, overlap_s, expectedVersions),
    );
  }

  @Post(':id/finish-rotation')
  @Idempotent()
  @HttpCode(200)
  @ApiOperation({
    operationId: 'Endpoints_finishRotation',
    summary: "Stop signing with an endpoint's old secrets",
  })
  @ApiOkResponse({ type: EndpointResponseDto })
  async finishRotation(
    @Param('id', new ParseIdPipe('endpoint')) id: string,
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<EndpointResponseDto> {
    return toEndpointResponse(
      await this.endpoints.finishRotation(workspace.id, id, expectedVersions),
    );
  }
}
