import { Body, Controller, Post } from '@nestjs/common';
import { ApiCreatedResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import { Idempotent } from '../../../infrastructure/idempotency/idempotent.decorator.js';
import { CurrentPrincipal, CurrentWorkspace, type Principal } from '../../auth/principal.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import { CreatePortalSessionDto, PortalSessionResponseDto } from './dto/portal-session.dto.js';
import { PortalSessionsService } from './portal-sessions.service.js';

@ApiTags('Webhook endpoints')
@Controller('api/v1/portal-sessions')
export class PortalSessionsController {
  constructor(private readonly portalSessions: PortalSessionsService) {}

  @Post()
  @Idempotent()
  @RequireScopes('webhooks:manage')
  @ApiOperation({
    operationId: 'PortalSessions_create',
    summary: "Create a link that opens a workspace's endpoints and their logs",
  })
  @ApiCreatedResponse({ type: PortalSessionResponseDto })
  create(
    @CurrentPrincipal() principal: Principal,
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Body() { ttl_s }: CreatePortalSessionDto,
  ): Promise<PortalSessionResponseDto> {
    return this.portalSessions.create(principal, workspace.id, ttl_s);
  }
}
