import { Body, Controller, Get, Header, Param, Patch, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiErrors } from '../../../common/decorators/api-errors.decorator.js';
import { OperatorFilterDto, toOwnerFilter } from '../../../common/dto/operator-filter.dto.js';
import {
  AdminSessionsQueryDto,
  AdminTicketsQueryDto,
  LiveSessionResponseDto,
  LiveTicketResponseDto,
  serializeSession,
  serializeTicket,
  TicketPriorityDto,
} from './dto/lookup.dto.js';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import { ApiPageResponse, serializePage } from '../../../common/pagination.js';
import { Idempotent } from '../../../infrastructure/idempotency/idempotent.decorator.js';
import { SessionLookupService } from './session-lookup.service.js';
import { TicketLookupService } from './ticket-lookup.service.js';

@ApiTags('Lookups')
@RequireScopes('operator')
@Controller('api/v1/admin/sessions')
export class AdminLookupController {
  constructor(
    private readonly tickets: TicketLookupService,
    private readonly sessions: SessionLookupService,
  ) {}

  @Get('queue')
  @ApiOperation({
    operationId: 'AdminLookup_listTickets',
    summary: "List any workspace's live tickets",
  })
  @ApiPageResponse(LiveTicketResponseDto)
  @Header('content-type', 'application/json')
  async listTickets(@Query() query: AdminTicketsQueryDto): Promise<string> {
    return serializePage(await this.tickets.list(toOwnerFilter(query), query), serializeTicket);
  }

  @Patch('queue/:ticket')
  @Idempotent({ usesRedis: true })
  @ApiOperation({
    operationId: 'AdminLookup_updateTicket',
    summary: "Change any ticket's priority",
  })
  @ApiErrors('priority_not_allowed')
  @ApiOkResponse({ type: LiveTicketResponseDto })
  @Header('content-type', 'application/json')
  async updateTicket(
    @Param('ticket') ticketId: string,
    @Query() query: OperatorFilterDto,
    @Body() { priority }: TicketPriorityDto,
  ): Promise<string> {
    return serializeTicket(
      await this.tickets.setPriority(toOwnerFilter(query), ticketId, priority),
    );
  }

  @Get()
  @ApiOperation({
    operationId: 'AdminLookup_listSessions',
    summary: "List any workspace's live sessions",
  })
  @ApiPageResponse(LiveSessionResponseDto)
  @Header('content-type', 'application/json')
  async listSessions(@Query() query: AdminSessionsQueryDto): Promise<string> {
    return serializePage(await this.sessions.list(toOwnerFilter(query), query), serializeSession);
  }
}
