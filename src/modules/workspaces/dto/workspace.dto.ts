import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import { IsBoolean, IsObject } from 'class-validator';
import {
  MAX_NAME_LENGTH,
  IsArrayOfSize,
  IsId,
  IsIntegerInRange,
  IsText,
  OptionalField,
  OptionalQueryParameter,
  RequiredField,
  IsNotBlank,
  IsTrimmed,
  toValidationOptions,
} from '../../../common/decorators/validation.decorators.js';
import { PatchType } from '../../../common/dto/patch-type.js';
import { SearchQueryDto } from '../../../common/dto/search-query.dto.js';
import { createValidationError } from '../../../common/errors/api-error.js';
import type { WorkspaceEntity } from '../workspace.entity.js';
import { ApiVersionProperty, computeVersion } from '../../../common/versions.js';
import { GateSettingsDto, parseGateSettings } from './gate-settings.dto.js';

export const MAX_PRIORITY = 9;

@ApiSchema({ name: 'WorkspaceBody' })
export class CreateWorkspaceDto {
  @RequiredField('A display name.')
  @IsNotBlank()
  @IsText(MAX_NAME_LENGTH)
  name!: string;

  @OptionalField('The fleet that provides its seats. Without one, it has only walk-in queues.')
  @IsId()
  fleet_id?: string;

  @OptionalField('Its owner. If omitted, a new account is created.')
  @IsId()
  account_id?: string;

  @OptionalField('The personas that it may request. Defaults to any.')
  @IsTrimmed({ each: true })
  @IsText(MAX_NAME_LENGTH, { each: true })
  @IsArrayOfSize(1, 1000)
  personas?: string[];

  @OptionalField('The priority of its tickets. Higher is served first.')
  @IsIntegerInRange(0, MAX_PRIORITY)
  priority = 0;

  @OptionalField('The highest priority that its secret keys may request. Defaults to `priority`.')
  @IsIntegerInRange(0, MAX_PRIORITY)
  max_priority?: number;

  @OptionalField('The maximum number of its concurrent tickets plus sessions.')
  @IsIntegerInRange(0, 1e9)
  max_active?: number;

  @OptionalField("A subject's mint returns its live ticket or session instead of a second one.")
  @IsBoolean()
  one_per_subject: boolean = false;

  @OptionalField(
    'The most seats that it may hold, counting reservations. At the cap its tickets wait.',
  )
  @IsIntegerInRange(0, 1e9)
  max_seats?: number;

  @OptionalField('While it holds fewer seats, it is served first. At most `max_seats`.')
  @IsIntegerInRange(0, 1e9)
  guaranteed_seats = 0;

  @OptionalField('Its share of contended seats, relative to the weights of other workspaces.')
  @IsIntegerInRange(1, 1000)
  weight = 1;

  @OptionalField(
    'The maximum number of its waiting tickets. Beyond it, a new one gets `queue_full`.',
  )
  @IsIntegerInRange(0, 1e9)
  max_waiting?: number;

  @OptionalField('Turns the gate on. A change replaces the whole object, and null turns it off.')
  @IsObject(toValidationOptions('a JSON object'))
  gate?: GateSettingsDto;
}

@ApiSchema({ name: 'WorkspaceBodyPatch' })
export class UpdateWorkspaceDto extends PatchType(CreateWorkspaceDto) {}

export class ListWorkspacesQueryDto extends SearchQueryDto {
  @OptionalQueryParameter()
  @IsId()
  account_id?: string;

  @OptionalQueryParameter()
  @IsId()
  fleet_id?: string;
}

export type WorkspaceFields = Partial<
  Omit<WorkspaceEntity, 'id' | 'createdMs' | 'maxPriority' | 'limits' | 'limitsRevision'>
>;

export function toWorkspaceFields(body: UpdateWorkspaceDto): WorkspaceFields {
  if (body.account_id === null) throw createValidationError('account_id', 'cannot be cleared');
  return {
    name: body.name,
    fleetId: body.fleet_id,
    accountId: body.account_id,
    personas: body.personas,
    priority: body.priority,
    maxPriorityOverride: body.max_priority,
    maxActive: body.max_active,
    onePerSubject: body.one_per_subject,
    maxSeats: body.max_seats,
    guaranteedSeats: body.guaranteed_seats,
    weight: body.weight,
    maxWaiting: body.max_waiting,
    gate: body.gate && parseGateSettings(body.gate),
  };
}

export abstract class WorkspaceLimitsDto {
  @ApiProperty({ type: 'integer', nullable: true }) max_seats!: number | null;
  @ApiProperty({ type: 'integer' }) guaranteed_seats!: number;
  @ApiProperty({ type: 'integer' }) weight!: number;
  @ApiProperty({ type: 'integer', nullable: true }) max_waiting!: number | null;
}

export function toLimitsResponse(workspace: WorkspaceEntity): WorkspaceLimitsDto {
  return {
    max_seats: workspace.maxSeats,
    guaranteed_seats: workspace.guaranteedSeats,
    weight: workspace.weight,
    max_waiting: workspace.maxWaiting,
  };
}

@ApiSchema({ name: 'Workspace' })
export class WorkspaceResponseDto extends WorkspaceLimitsDto {
  @ApiProperty() id!: string;
  @ApiProperty() name!: string;
  @ApiProperty() account_id!: string;
  @ApiProperty({ type: String, nullable: true }) fleet_id!: string | null;
  @ApiProperty({ type: [String], nullable: true }) personas!: string[] | null;
  @ApiProperty({ type: 'integer' }) priority!: number;
  @ApiProperty({ type: 'integer' }) max_priority!: number;
  @ApiProperty({ description: 'True unless `max_priority` was set.' })
  max_priority_follows_priority!: boolean;
  @ApiProperty({ type: 'integer', nullable: true }) max_active!: number | null;
  @ApiProperty() one_per_subject!: boolean;
  @ApiProperty({ type: GateSettingsDto, nullable: true }) gate!: GateSettingsDto | null;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiVersionProperty() version!: string;
}

export function toWorkspaceResponse(workspace: WorkspaceEntity): WorkspaceResponseDto {
  return {
    id: workspace.id,
    name: workspace.name,
    account_id: workspace.accountId,
    fleet_id: workspace.fleetId,
    personas: workspace.personas,
    priority: workspace.priority,
    max_priority: workspace.maxPriority,
    max_priority_follows_priority: workspace.maxPriorityOverride === null,
    max_active: workspace.maxActive,
    one_per_subject: workspace.onePerSubject,
    gate: workspace.gate,
    ...toLimitsResponse(workspace),
    created_at: new Date(workspace.createdMs).toISOString(),
    version: computeVersion(workspace),
  };
}
