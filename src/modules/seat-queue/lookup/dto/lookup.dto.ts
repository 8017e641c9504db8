import { ApiProperty, ApiSchema, IntersectionType } from '@nestjs/swagger';
import {
  IsIntegerInRange,
  RequiredField,
} from '../../../../common/decorators/validation.decorators.js';
import {
  OperatorFilterDto,
  WorkspaceFilterDto,
} from '../../../../common/dto/operator-filter.dto.js';
import { WorkspaceScopedDto } from '../../../../common/dto/workspace-scoped.dto.js';
import { MAX_PRIORITY } from '../../../workspaces/dto/workspace.dto.js';
import { SessionResponseDto, toSessionResponse } from '../../sessions/dto/session.dto.js';
import type { TicketDescription } from '../../store/lookup-scripts.js';
import type { Session } from '../../store/seat-scripts.js';
import { SeatUserDto, serializeWithUser } from '../../tickets/seat-user.js';
import { SubjectPageQueryDto, TicketPageQueryDto } from '../../tickets/ticket-filter.dto.js';
import { formatTicketId } from '../../tickets/ticket-keys.service.js';

export class AdminTicketsQueryDto extends IntersectionType(TicketPageQueryDto, OperatorFilterDto) {}
export class AdminSessionsQueryDto extends IntersectionType(
  SubjectPageQueryDto,
  OperatorFilterDto,
) {}
export class FleetTicketsQueryDto extends IntersectionType(
  TicketPageQueryDto,
  WorkspaceFilterDto,
) {}
export class FleetSessionsQueryDto extends IntersectionType(
  SubjectPageQueryDto,
  WorkspaceFilterDto,
) {}

@ApiSchema({ name: 'TicketPriority' })
export class TicketPriorityDto {
  @RequiredField("Higher is served first. At most the workspace's `max_priority`.")
  @IsIntegerInRange(0, MAX_PRIORITY)
  priority!: number;
}

@ApiSchema({ name: 'UpdateTicket' })
export class UpdateTicketDto extends IntersectionType(TicketPriorityDto, WorkspaceScopedDto) {}

@ApiSchema({ name: 'LiveTicket' })
export class LiveTicketResponseDto extends SeatUserDto {
  @ApiProperty({ format: 'uuid' }) ticket!: string;
  @ApiProperty() workspace_id!: string;
  @ApiProperty() fleet_id!: string;
  @ApiProperty({ enum: ['waiting', 'claimable'] }) state!: 'waiting' | 'claimable';
  @ApiProperty({ type: 'integer', description: 'Within its workspace.' }) position!: number;
  @ApiProperty({ type: 'integer', nullable: true }) eta_seconds!: number | null;
  @ApiProperty({ type: 'integer' }) priority!: number;
  @ApiProperty({ type: String, nullable: true }) persona!: string | null;
  @ApiProperty({ format: 'date-time' }) joined_at!: string;
}

@ApiSchema({ name: 'LiveSession' })
export class LiveSessionResponseDto extends SessionResponseDto {
  @ApiProperty() fleet_id!: string;
}

export interface LiveTicket extends TicketDescription {
  fleet: string;
  etaSeconds: number | null;
}

// These return JSON text, which keeps `metadata` verbatim.

export function serializeTicket(ticket: LiveTicket): string {
  const fields: LiveTicketResponseDto = {
    ticket: formatTicketId(ticket.key),
    workspace_id: ticket.workspace,
    fleet_id: ticket.fleet,
    state: ticket.queuePosition.claimDeadline ? 'claimable' : 'waiting',
    position: ticket.queuePosition.position,
    eta_seconds: ticket.etaSeconds,
    priority: ticket.priority,
    persona: ticket.persona ?? null,
    joined_at: new Date(ticket.joinedMs).toISOString(),
  };
  return serializeWithUser(fields, ticket.user);
}

export function serializeSession(session: Session): string {
  const fields: LiveSessionResponseDto = { ...toSessionResponse(session), fleet_id: session.fleet };
  return serializeWithUser(fields, session.user);
}
