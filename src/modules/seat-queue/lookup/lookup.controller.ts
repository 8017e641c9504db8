import {
  Body,
  Controller,
  Delete,
  Get,
  Header,
  HttpCode,
  Param,
  Patch,
  Query,
} from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiErrors } from '../../../common/decorators/api-errors.decorator.js';
import { Idempotent } from '../../../infrastructure/idempotency/idempotent.decorator.js';
import { CurrentWorkspace } from '../../auth/principal.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import { SubjectPageQueryDto, TicketPageQueryDto } from '../tickets/ticket-filter.dto.js';
import {
  LiveSessionResponseDto,
  LiveTicketResponseDto,
  serializeSession,
  serializeTicket,
  UpdateTicketDto,
} from './dto/lookup.dto.js';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import { ApiPageResponse, serializePage } from '../../../common/pagination.js';
import { SessionLookupService } from './session-lookup.service.js';
import { TicketLookupService } from './ticket-lookup.service.js';

@ApiTags('Lookups')
@RequireScopes('sessions:write')
@Controller('api/v1/sessions')
export class LookupController {
  constructor(
    private readonly tickets: TicketLookupService,
    private readonly sessions: SessionLookupService,
  ) {}

  @Get('queue')
  @ApiOperation({
    operationId: 'Lookup_listTickets',
    summary: 'List live tickets by priority and arrival',
  })
  @ApiPageResponse(LiveTicketResponseDto)
  @Header('content-type', 'application/json')
  async listTickets(
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Query() query: TicketPageQueryDto,
  ): Promise<string> {
    return serializePage(
      await this.tickets.list({ workspaceId: workspace.id }, query),
      serializeTicket,
    );
  }

  @Patch('queue/:ticket')
  @Idempotent({ usesRedis: true })
  @ApiOperation({ operationId: 'Lookup_updateTicket', summary: "Change a ticket's priority" })
  @ApiErrors('priority_not_allowed')
  @ApiOkResponse({ type: LiveTicketResponseDto })
  @Header('content-type', 'application/json')
  async updateTicket(
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Param('ticket') ticketId: string,
    @Body() { priority }: UpdateTicketDto,
  ): Promise<string> {
    return serializeTicket(
      await this.tickets.setPriority({ workspaceId: workspace.id }, ticketId, priority),
    );
  }

  @Delete('tickets/:ticket')
  @Idempotent({ usesRedis: true })
  @HttpCode(204)
  @ApiOperation({
    operationId: 'Lookup_removeTicket',
    summary: 'Drop a ticket, with the reason drained',
    description:
      'Unlike a cancel, it is audited, sends `queue.dropped`, and fails if the ticket is not live.',
  })
  async removeTicket(
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Param('ticket') ticketId: string,
  ): Promise<void> {
    const { fleet } = await this.tickets.getOrThrow({ workspaceId: workspace.id }, ticketId);
    await this.tickets.remove(fleet, ticketId);
  }

  @Get()
  @ApiOperation({ operationId: 'Lookup_listSessions', summary: 'List live sessions, oldest first' })
  @ApiPageResponse(LiveSessionResponseDto)
  @Header('content-type', 'application/json')
  async listSessions(
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Query() query: SubjectPageQueryDto,
  ): Promise<string> {
    return serializePage(
      await this.sessions.list({ workspaceId: workspace.id }, query),
      serializeSession,
    );
  }
}
