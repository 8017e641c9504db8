import { Controller, Delete, Get, Header, HttpCode, Post, Query, Res } from '@nestjs/common';
import {
  ApiNoContentResponse,
  ApiOkResponse,
  ApiOperation,
  ApiParam,
  ApiTags,
} from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import { ApiErrors, ApiNeverNotFound } from '../../../common/decorators/api-errors.decorator.js';
import { fromRequest } from '../../../common/decorators/parameters.decorator.js';
import {
  ApiWorkspaceQuery,
  CurrentPrincipal,
  getWorkspaceOrThrow,
  type Principal,
} from '../../auth/principal.js';
import type { SessionRef } from '../store/seat-scripts.js';
import { normalizeSessionId } from '../store/session-ids.js';
import { serializeWithUser } from '../tickets/seat-user.js';
import {
  EndSessionQueryDto,
  HeartbeatQueryDto,
  SessionExpiryDto,
  SessionResponseDto,
  toSessionResponse,
} from './dto/session.dto.js';
import { SessionsService } from './sessions.service.js';

/** The session in the path. For a session token, any other session's id becomes '' (not found). */
function SessionParam(): ParameterDecorator {
  return fromRequest(
    (request): SessionRef => {
      const id = normalizeSessionId((request.params as { id: string }).id);
      const { fleetId, sessionId = id } = request.principal;
      return {
        session: sessionId === id ? id : '',
        owner: fleetId ?? getWorkspaceOrThrow(request).id,
      };
    },
    ApiParam({ name: 'id', type: String }),
    ApiWorkspaceQuery(),
  );
}

@ApiTags('Sessions')
@RequireScopes('sessions:write', 'session:own', 'fleet')
@Controller('api/v1/sessions/:id')
export class SessionsController {
  constructor(private readonly sessions: SessionsService) {}

  @Get()
  @ApiOperation({ operationId: 'Sessions_read', summary: 'Read a live session' })
  @ApiOkResponse({ type: SessionResponseDto })
  @Header('content-type', 'application/json')
  async getSession(@SessionParam() ref: SessionRef): Promise<string> {
    const session = await this.sessions.getOrThrow(ref);
    return serializeWithUser(toSessionResponse(session), session.user);
  }

  @Post('heartbeat')
  @HttpCode(204)
  @ApiOperation({
    operationId: 'Sessions_heartbeat',
    summary: 'Record a heartbeat for a session',
  })
  @ApiNoContentResponse({ description: 'The idle timeout has restarted.' })
  @ApiOkResponse({ type: SessionExpiryDto, description: 'Only with `renew_token`.' })
  async recordHeartbeat(
    @SessionParam() ref: SessionRef,
    @Query() query: HeartbeatQueryDto,
    @CurrentPrincipal() principal: Principal,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const session = await this.sessions.recordHeartbeat(ref);
    const renewal =
      query.renew_token === 'true' ? this.sessions.renewToken(principal, session) : undefined;
    reply.status(renewal ? 200 : 204).send(renewal);
  }

  @Post('extend')
  @HttpCode(200)
  @RequireScopes('sessions:write', 'fleet')
  @ApiOperation({
    operationId: 'Sessions_extend',
    summary: "Move a session's expiry to max_session_s from now",
  })
  @ApiErrors('seat_contended')
  @ApiOkResponse({ type: SessionExpiryDto })
  extendSession(@SessionParam() ref: SessionRef): Promise<SessionExpiryDto> {
    return this.sessions.extend(ref);
  }

  @Delete()
  @HttpCode(204)
  @ApiOperation({ operationId: 'Sessions_end', summary: 'End a session, and free its seat' })
  @ApiNeverNotFound()
  endSession(@SessionParam() ref: SessionRef, @Query() query: EndSessionQueryDto): Promise<void> {
    return this.sessions.end(ref, query.defer ?? 'false');
  }
}
