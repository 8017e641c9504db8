import { Controller, Post, Req, Res } from '@nestjs/common';
import {
  ApiAcceptedResponse,
  ApiBody,
  ApiCreatedResponse,
  ApiHeader,
  ApiOperation,
  ApiTags,
} from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import { ApiErrors } from '../../../common/decorators/api-errors.decorator.js';
import { getIdempotencyKey } from '../../../common/decorators/parameters.decorator.js';
import { DirectHandler } from '../../../common/decorators/route-config.decorator.js';
import type { JsonObject } from '../../../common/json-body.js';
import { sendJson } from '../../../common/send-json.js';
import { getWorkspaceOrThrow } from '../../auth/principal.js';
import { toJoinClient } from '../../rate-limit/join-client.js';
import { serializeWithUser } from '../tickets/seat-user.js';
import { parseTicketId } from '../tickets/ticket-keys.service.js';
import { AdmissionOptionsParser } from './admission-options.parser.js';
import { AdmissionService } from './admission.service.js';
import { AdmissionRequestDto, QueuedResponseDto, ReadyResponseDto } from './dto/admission.dto.js';

@ApiTags('Seat queue')
@Controller('api/v1/sessions')
export class AdmissionController {
  constructor(
    private readonly admission: AdmissionService,
    private readonly optionsParser: AdmissionOptionsParser,
  ) {}

  @Post()
  @DirectHandler()
  @RequireScopes('session:connect')
  @ApiOperation({
    operationId: 'Mint_mint',
    summary: 'Mint: start a session, or create, poll or claim a ticket',
  })
  @ApiErrors(
    'workspace_required',
    'notify_not_allowed',
    'invalid_notify_url',
    'priority_not_allowed',
    'persona_not_found',
    'no_fleet',
    'persona_mismatch',
    'ticket_claimed',
    'ticket_cancelled',
    'rate_limit',
    'quota_exceeded',
    'queue_full',
  )
  @ApiHeader({ name: 'Idempotency-Key', required: false, description: '16 to 256 characters.' })
  @ApiBody({ type: AdmissionRequestDto, required: false })
  @ApiCreatedResponse({ type: ReadyResponseDto })
  @ApiAcceptedResponse({ type: QueuedResponseDto })
  async admit(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    const { principal } = request;
    const body = (request.body ?? {}) as JsonObject;
    const workspace = getWorkspaceOrThrow(request);
    const response = await this.admission.admit(principal, workspace, {
      options: this.optionsParser.parse(principal, workspace, body),
      subject: this.optionsParser.parseSubject(principal, body),
      ticketKey: parseTicketId(body['queue_ticket']),
      idempotencyKey: getIdempotencyKey(request),
      getMetadata: () => this.optionsParser.parseMetadata(principal, body, request.bodyText),
      getJoinClient: () => toJoinClient(request),
    });
    if (response.status === 'queued') {
      sendJson(reply, 202, { 'retry-after': String(response.retry_after) }, response);
    } else {
      const { user, ...fields } = response;
      reply.status(201).type('application/json').send(serializeWithUser(fields, user));
    }
  }
}
