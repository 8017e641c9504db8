import { Controller, Delete, Get, Header, HttpCode, Param, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import {
  type OwnerFilter,
  toOwnerFilter,
  type WorkspaceFilterDto,
} from '../../../common/dto/operator-filter.dto.js';
import { assertFound } from '../../../common/errors/api-error.js';
import { ParseIdPipe } from '../../../common/pipes/parse-id.pipe.js';
import { Idempotent } from '../../../infrastructure/idempotency/idempotent.decorator.js';
import { FleetRepository } from '../../fleet-config/fleet.repository.js';
import {
  FleetSessionsQueryDto,
  FleetTicketsQueryDto,
  LiveSessionResponseDto,
  LiveTicketResponseDto,
  serializeSession,
  serializeTicket,
} from './dto/lookup.dto.js';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import { ApiPageResponse, serializePage } from '../../../common/pagination.js';
import { SessionLookupService } from './session-lookup.service.js';
import { TicketLookupService } from './ticket-lookup.service.js';

const FleetIdParam = (): ParameterDecorator => Param('id', new ParseIdPipe('fleet'));

@ApiTags('Lookups')
@Controller('api/v1/admin/fleets/:id')
@RequireScopes('operator')
export class FleetLookupController {
  constructor(
    private readonly tickets: TicketLookupService,
    private readonly sessions: SessionLookupService,
    private readonly fleetRepository: FleetRepository,
  ) {}

  @Get('tickets')
  @ApiOperation({
    operationId: 'FleetLookup_listTickets',
    summary: "List a fleet's tickets by priority and arrival",
  })
  @ApiPageResponse(LiveTicketResponseDto)
  @Header('content-type', 'application/json')
  async listTickets(
    @FleetIdParam() fleetId: string,
    @Query() query: FleetTicketsQueryDto,
  ): Promise<string> {
    return serializePage(
      await this.tickets.list(await this.toFleetFilter(fleetId, query), query),
      serializeTicket,
    );
  }

  @Get('tickets/:ticket')
  @ApiOperation({ operationId: 'FleetLookup_readTicket', summary: 'Read a live ticket' })
  @ApiOkResponse({ type: LiveTicketResponseDto })
  @Header('content-type', 'application/json')
  async getTicket(
    @FleetIdParam() fleetId: string,
    @Param('ticket') ticketId: string,
  ): Promise<string> {
    return serializeTicket(await this.tickets.getOrThrow({ fleetId }, ticketId));
  }

  @Delete('tickets/:ticket')
  @Idempotent({ usesRedis: true })
  @HttpCode(204)
  @ApiOperation({
    operationId: 'FleetLookup_removeTicket',
    summary: 'Drop a ticket, with the reason drained',
  })
  async removeTicket(
    @FleetIdParam() fleetId: string,
    @Param('ticket') ticketId: string,
  ): Promise<void> {
    await this.tickets.remove(fleetId, ticketId);
  }

  @Get('sessions')
  @ApiOperation({
    operationId: 'FleetLookup_listSessions',
    summary: "List a fleet's sessions, oldest first",
  })
  @ApiPageResponse(LiveSessionResponseDto)
  @Header('content-type', 'application/json')
  async listSessions(
    @FleetIdParam() fleetId: string,
    @Query() query: FleetSessionsQueryDto,
  ): Promise<string> {
    return serializePage(
      await this.sessions.list(await this.toFleetFilter(fleetId, query), query),
      serializeSession,
    );
  }

  @Get('sessions/:session_id')
  @ApiOperation({
    operationId: 'FleetLookup_readSession',
    summary: "Read one of a fleet's sessions",
  })
  @ApiOkResponse({ type: LiveSessionResponseDto })
  @Header('content-type', 'application/json')
  async getSession(
    @FleetIdParam() fleetId: string,
    @Param('session_id') sessionId: string,
  ): Promise<string> {
    return serializeSession(await this.sessions.getOrThrow(fleetId, sessionId));
  }

  @Delete('sessions/:session_id')
  @Idempotent({ usesRedis: true })
  @HttpCode(204)
  @ApiOperation({
    operationId: 'FleetLookup_endSession',
    summary: 'End a session, with the reason released',
  })
  async endSession(
    @FleetIdParam() fleetId: string,
    @Param('session_id') sessionId: string,
  ): Promise<void> {
    await this.sessions.end(fleetId, sessionId);
  }

  private async toFleetFilter(fleetId: string, query: WorkspaceFilterDto): Promise<OwnerFilter> {
    assertFound(await this.fleetRepository.findCached(fleetId), 'fleet');
    return { ...toOwnerFilter(query), fleetId };
  }
}
