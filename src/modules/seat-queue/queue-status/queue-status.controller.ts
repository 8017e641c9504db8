import { Controller, Delete, Get, HttpCode, Req, Res } from '@nestjs/common';
import {
  ApiOkResponse,
  ApiOperation,
  ApiParam,
  ApiProduces,
  ApiQuery,
  ApiTags,
} from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import {
  ApiWorkspaceQuery,
  getAuthorization,
  getRequestedWorkspaceId,
} from '../../auth/principal.js';
import { ApiErrors, ApiNeverNotFound } from '../../../common/decorators/api-errors.decorator.js';
import { DirectHandler } from '../../../common/decorators/route-config.decorator.js';
import { sendJson } from '../../../common/send-json.js';
import { parseTicketId } from '../tickets/ticket-keys.service.js';
import { TicketStatusResponseDto } from './dto/ticket-status.dto.js';
import { StatusStream } from './status-stream.js';
import { TicketStreamService } from './ticket-stream.service.js';
import { TicketWorkspaceService } from './ticket-workspace.service.js';
import { type TicketLookup, QueueStatusService } from './queue-status.service.js';

@ApiTags('Seat queue')
@RequireScopes('session:connect')
@ApiParam({ name: 'ticket', type: String })
@ApiNeverNotFound()
@Controller('api/v1/sessions/queue/:ticket')
export class QueueStatusController {
  constructor(
    private readonly queueStatus: QueueStatusService,
    private readonly ticketStreams: TicketStreamService,
    private readonly workspaceResolver: TicketWorkspaceService,
  ) {}

  @Get()
  @DirectHandler()
  @ApiOperation({
    operationId: 'QueueStatus_read',
    summary: "Read a ticket's status, and restart its idle timeout",
  })
  @ApiWorkspaceQuery()
  @ApiOkResponse({ type: TicketStatusResponseDto })
  async getStatus(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const lookup = this.toTicketLookup(request);
    const status = await this.queueStatus.getStatus(
      lookup instanceof Promise ? await lookup : lookup,
    );
    sendJson(reply, 200, { 'cache-control': 'no-store' }, status);
  }

  @Get('events')
  @ApiOperation({
    operationId: 'QueueStatus_stream',
    summary: 'Stream the status of a ticket as server-sent events, which prevents its idle timeout',
  })
  @ApiWorkspaceQuery()
  @ApiErrors('quota_exceeded')
  @ApiProduces('text/event-stream')
  @ApiOkResponse({ type: TicketStatusResponseDto })
  async streamStatus(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const ticket = await this.toTicketLookup(request);
    await this.ticketStreams.openStream(
      { ...getAuthorization(request), workspace: ticket.workspace },
      ticket,
      () => new StatusStream(reply.hijack().raw),
    );
  }

  @Delete()
  @HttpCode(204)
  @ApiOperation({ operationId: 'QueueStatus_cancel', summary: 'Cancel a ticket' })
  @ApiWorkspaceQuery()
  @ApiQuery({
    name: 'defer',
    required: false,
    schema: { type: 'boolean' },
    description: 'Cancel it in 4 seconds, unless it is polled first.',
  })
  async cancelTicket(@Req() request: FastifyRequest): Promise<void> {
    const isDeferred = (request.query as { defer?: unknown }).defer === 'true';
    await this.queueStatus.cancelTicket(await this.toTicketLookup(request), isDeferred);
  }

  private toTicketLookup(request: FastifyRequest): TicketLookup | Promise<TicketLookup> {
    const { principal, params, workspace } = request;
    const key = parseTicketId((params as { ticket: string }).ticket);
    const isSecretKey = principal.kind === 'secret' || undefined;
    if (workspace || !key || getRequestedWorkspaceId(request) !== undefined) {
      return { workspace, key, isSecretKey };
    }
    return this.workspaceResolver
      .resolveWorkspace(principal, key)
      .then((resolved) => ({ workspace: resolved, key, isSecretKey }));
  }
}
