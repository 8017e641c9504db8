import { ApiProperty, ApiSchema, IntersectionType } from '@nestjs/swagger';
import { IsText, RequiredField } from '../../../../common/decorators/validation.decorators.js';
import { OperatorFilterDto } from '../../../../common/dto/operator-filter.dto.js';
import { TimeRangeQueryDto } from '../../../../common/dto/time-range-query.dto.js';
import { MAX_SUBJECT_LENGTH } from '../../../auth/principal.js';
import { TicketPageQueryDto } from '../../../seat-queue/tickets/ticket-filter.dto.js';
import { formatTicketId } from '../../../seat-queue/tickets/ticket-keys.service.js';
import type { HistoryRowEntity } from '../history.entity.js';

export class HistoryQueryDto extends IntersectionType(TicketPageQueryDto, TimeRangeQueryDto) {}
export class AdminHistoryQueryDto extends IntersectionType(HistoryQueryDto, OperatorFilterDto) {}

export class EraseHistoryQueryDto {
  @RequiredField('The end user whose rows are erased.')
  @IsText(MAX_SUBJECT_LENGTH)
  subject!: string;
}
export class AdminEraseHistoryQueryDto extends IntersectionType(
  EraseHistoryQueryDto,
  OperatorFilterDto,
) {}

const OUTCOMES = ['cancelled', 'idle', 'lapsed', 'drained', 'released', 'max_duration', 'pod_lost'];
const nullableText = { type: String, nullable: true } as const;

@ApiSchema({ name: 'HistoryRow' })
export class HistoryRowResponseDto {
  @ApiProperty() workspace_id!: string;
  @ApiProperty() fleet_id!: string;
  @ApiProperty({ ...nullableText, description: 'Null if it never waited.' }) ticket!: string | null;
  @ApiProperty({ ...nullableText, description: 'Null if it was never seated.' }) session_id!:
    string | null;
  @ApiProperty(nullableText) subject!: string | null;
  @ApiProperty(nullableText) persona!: string | null;
  @ApiProperty({ format: 'date-time' }) joined_at!: string;
  @ApiProperty({ ...nullableText, format: 'date-time' }) seated_at!: string | null;
  @ApiProperty({ format: 'date-time' }) ended_at!: string;
  @ApiProperty({ enum: OUTCOMES }) outcome!: string;
}

export function toHistoryResponse(row: HistoryRowEntity): HistoryRowResponseDto {
  return {
    workspace_id: row.workspaceId,
    fleet_id: row.fleetId,
    ticket: row.ticketKey && formatTicketId(row.ticketKey),
    session_id: row.sessionId,
    subject: row.subject,
    persona: row.persona,
    joined_at: new Date(row.joinedMs).toISOString(),
    seated_at: row.seatedMs === null ? null : new Date(row.seatedMs).toISOString(),
    ended_at: new Date(row.endedMs).toISOString(),
    outcome: row.outcome,
  };
}
