import { Body, Controller, Post } from '@nestjs/common';
import { ApiCreatedResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiErrors } from '../../../common/decorators/api-errors.decorator.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import { type ApiKeyPrincipal, CurrentPrincipal, CurrentWorkspace } from '../../auth/principal.js';
import { BrowserSessionsService } from './browser-sessions.service.js';
import { CreateBrowserSessionDto, BrowserSessionResponseDto } from './dto/browser-session.dto.js';
import { Idempotent } from '../../../infrastructure/idempotency/idempotent.decorator.js';

@ApiTags('Credentials')
@Controller('api/v1/browser-sessions')
export class BrowserSessionsController {
  constructor(private readonly browserSessions: BrowserSessionsService) {}

  /** Only a secret key can hold `sessions:write`, so the principal is an API key. */
  @Post()
  @Idempotent()
  @RequireScopes('sessions:write')
  @ApiOperation({
    operationId: 'BrowserSessions_create',
    summary: "Create a short-lived credential for one user's browser",
  })
  @ApiErrors('priority_not_allowed')
  @ApiCreatedResponse({ type: BrowserSessionResponseDto })
  async create(
    @CurrentPrincipal() principal: ApiKeyPrincipal,
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Body() body: CreateBrowserSessionDto,
  ): Promise<BrowserSessionResponseDto> {
    const { token, expiresMs } = await this.browserSessions.create(principal, workspace, body);
    return { token, expires_at: new Date(expiresMs).toISOString() };
  }
}
