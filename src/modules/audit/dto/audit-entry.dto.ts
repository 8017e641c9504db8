import { ApiProperty, ApiPropertyOptional, ApiSchema, IntersectionType } from '@nestjs/swagger';
import {
  IsId,
  IsText,
  OptionalQueryParameter,
} from '../../../common/decorators/validation.decorators.js';
import { PageQueryDto } from '../../../common/dto/page-query.dto.js';
import { TimeRangeQueryDto } from '../../../common/dto/time-range-query.dto.js';
import type {
  AuditEntryEntity,
  FieldChanges,
} from '../../../infrastructure/audit/audit-entry.entity.js';
import { PRINCIPAL_KINDS } from '../../auth/principal.js';

export class AuditLogQueryDto extends IntersectionType(PageQueryDto, TimeRangeQueryDto) {
  @ApiPropertyOptional({ description: "An object's id, a ticket, or a pod's host." })
  @OptionalQueryParameter()
  @IsText(512)
  resource_id?: string;
}

export class AdminAuditLogQueryDto extends AuditLogQueryDto {
  @OptionalQueryParameter()
  @IsId()
  workspace_id?: string;

  @OptionalQueryParameter()
  @IsId()
  fleet_id?: string;
}

@ApiSchema({ name: 'AuditActor' })
class AuditActorDto {
  @ApiProperty() id!: string;
  @ApiProperty({ enum: PRINCIPAL_KINDS }) kind!: string;
  @ApiProperty({ type: String, nullable: true }) name!: string | null;
}

@ApiSchema({ name: 'AuditEntry' })
export class AuditEntryResponseDto {
  @ApiProperty() id!: string;
  @ApiProperty({ example: 'webhook_endpoint.deleted' }) action!: string;
  @ApiProperty() resource_id!: string;
  @ApiProperty({ type: String, nullable: true }) workspace_id!: string | null;
  @ApiProperty({ type: String, nullable: true }) fleet_id!: string | null;
  @ApiProperty() actor!: AuditActorDto;
  @ApiProperty({ type: String, nullable: true }) ip!: string | null;
  @ApiProperty() request_id!: string;
  @ApiProperty({
    type: 'object',
    additionalProperties: { type: 'object', properties: { from: {}, to: {} } },
    description: 'Each changed field, with its values `from` and `to`. Secrets are redacted.',
  })
  changes!: FieldChanges;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
}

export function toAuditEntryResponse(entry: AuditEntryEntity): AuditEntryResponseDto {
  return {
    id: entry.id,
    action: entry.action,
    resource_id: entry.resourceId,
    workspace_id: entry.workspaceId,
    fleet_id: entry.fleetId,
    actor: entry.actor,
    ip: entry.ip,
    request_id: entry.requestId,
    changes: entry.changes,
    created_at: new Date(entry.createdMs).toISOString(),
  };
}
