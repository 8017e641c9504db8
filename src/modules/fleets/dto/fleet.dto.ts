import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';
import { IsBoolean, IsOptional } from 'class-validator';
import {
  MAX_NAME_LENGTH,
  IsDateTime,
  IsId,
  IsIntegerInRange,
  IsText,
  OptionalField,
  RequiredField,
  IsNotBlank,
} from '../../../common/decorators/validation.decorators.js';
import { PatchType } from '../../../common/dto/patch-type.js';
import type { FleetEntity } from '../../fleet-config/fleet.entity.js';
import { DAY_S, MAX_LAPSES } from '../../../infrastructure/config/read-settings.js';
import type { FleetStats } from '../../seat-queue/store/seat-scripts.js';
import { ApiVersionProperty, computeVersion } from '../../../common/versions.js';

/** A setting with no default here uses `Config.fleetDefaults`. */
@ApiSchema({ name: 'FleetBody' })
export class CreateFleetDto {
  @RequiredField('A display name.')
  @IsNotBlank()
  @IsText(MAX_NAME_LENGTH)
  name!: string;

  @OptionalField('Idle time after which a ticket is dropped.')
  @IsIntegerInRange(1, DAY_S)
  idle_s?: number;

  @OptionalField('The same, for a ticket with `notify`.')
  @IsIntegerInRange(1, DAY_S)
  notify_idle_s?: number;

  @OptionalField('How long a reserved seat is held.')
  @IsIntegerInRange(1, DAY_S)
  claim_window_s?: number;

  @OptionalField('Unclaimed reservations that drop a ticket.')
  @IsIntegerInRange(1, MAX_LAPSES)
  max_lapses?: number;

  @OptionalField('The polling interval to suggest; less than `idle_s`.')
  @IsIntegerInRange(1, DAY_S)
  retry_after_s?: number;

  @OptionalField('The longest polling interval, far back in a queue of more than 1,000.')
  @IsIntegerInRange(1, DAY_S)
  max_retry_after_s = 60;

  @OptionalField("The minimum time between one ticket's position events.")
  @IsIntegerInRange(1, DAY_S)
  position_throttle_s?: number;

  @OptionalField('The maximum session duration.')
  @IsIntegerInRange(1, 30 * DAY_S)
  max_session_s = 1800;

  @OptionalField('Idle time that ends a session, once it has sent a heartbeat.')
  @IsIntegerInRange(1, DAY_S)
  session_idle_s = 60;

  @OptionalField('Whether that idle time counts from the mint.')
  @IsBoolean()
  require_heartbeat: boolean = false;

  @OptionalField('The session length to assume until some are measured.')
  @IsIntegerInRange(1, 30 * DAY_S)
  typical_session_s = 180;

  @OptionalField('The maximum queue length. Beyond it, a new request gets `queue_full`.')
  @IsIntegerInRange(0, 1_000_000)
  max_waiting = 100_000;

  @OptionalField('While true, every request is queued and no new seat is reserved.')
  @IsBoolean()
  paused: boolean = false;

  @OptionalField("The most seats given in a minute, in bursts of at most a second's worth.")
  @IsIntegerInRange(1, 1_000_000)
  admissions_per_minute?: number;

  @OptionalField('No seat is given before this time. Tickets that join earlier get a random order.')
  @IsDateTime()
  opens_at?: string;
}

@ApiSchema({ name: 'FleetBodyPatch' })
export class UpdateFleetDto extends PatchType(CreateFleetDto) {}

@ApiSchema({ name: 'DrainBody' })
export class DrainFleetDto {
  @OptionalField("Drop only this workspace's tickets.")
  @IsId()
  workspace_id?: string;
}

export class DrainFleetQueryDto {
  /** Not `OptionalQueryParameter`: an empty value, as from an unset variable, must not drain all. */
  @ApiPropertyOptional({ description: 'The same as in the body.' })
  @IsOptional()
  @IsId()
  workspace_id?: string;
}

@ApiSchema({ name: 'Drained' })
export class DrainResponseDto {
  @ApiProperty({ type: 'integer' }) dropped!: number;
}

@ApiSchema({ name: 'FleetStats' })
class FleetStatsDto implements FleetStats {
  @ApiProperty({ type: 'integer', description: 'On pods that are not draining.' }) seats!: number;
  @ApiProperty({ type: 'integer' }) seated!: number;
  @ApiProperty({ type: 'integer' }) reserved!: number;
  @ApiProperty({ type: 'integer', description: 'Not counting the reserved.' }) waiting!: number;
  @ApiProperty({ type: 'integer', description: 'Seats that could be given now.' }) free!: number;

  @ApiProperty({
    type: 'integer',
    description: 'Seated, reserved, and the waiting tickets that `max_seats` would allow a seat.',
  })
  demand!: number;

  @ApiProperty({ type: 'integer' }) oldest_wait_s!: number;

  @ApiPropertyOptional({
    type: 'integer',
    description: 'Seats given in the last 60 s. Only with `admissions_per_minute` or `opens_at`.',
  })
  admitted_last_minute?: number;

  @ApiProperty({ type: 'object', additionalProperties: { type: 'integer' } })
  by_persona!: Record<string, number>;
}

@ApiSchema({ name: 'Fleet' })
export class FleetResponseDto {
  @ApiProperty() id!: string;
  @ApiProperty() name!: string;
  @ApiProperty({ type: 'integer' }) idle_s!: number;
  @ApiProperty({ type: 'integer' }) notify_idle_s!: number;
  @ApiProperty({ type: 'integer' }) claim_window_s!: number;
  @ApiProperty({ type: 'integer' }) max_lapses!: number;
  @ApiProperty({ type: 'integer' }) retry_after_s!: number;
  @ApiProperty({ type: 'integer' }) max_retry_after_s!: number;
  @ApiProperty({ type: 'integer' }) position_throttle_s!: number;
  @ApiProperty({ type: 'integer' }) max_session_s!: number;
  @ApiProperty({ type: 'integer' }) session_idle_s!: number;
  @ApiProperty() require_heartbeat!: boolean;
  @ApiProperty({ type: 'integer' }) typical_session_s!: number;
  @ApiProperty({ type: 'integer' }) max_waiting!: number;
  @ApiProperty() paused!: boolean;
  @ApiProperty({ type: 'integer', nullable: true }) admissions_per_minute!: number | null;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) opens_at!: string | null;
  @ApiProperty() stats!: FleetStatsDto;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiVersionProperty() version!: string;
}

const NEW_FLEET_STATS: FleetStats = {
  seats: 0,
  seated: 0,
  reserved: 0,
  waiting: 0,
  free: 0,
  demand: 0,
  oldest_wait_s: 0,
  by_persona: {},
};

export function getNewFleetStats({ settings }: FleetEntity): FleetStats {
  const hasSchedule = settings.admissions_per_minute ?? settings.opens_at;
  return hasSchedule ? { ...NEW_FLEET_STATS, admitted_last_minute: 0 } : NEW_FLEET_STATS;
}

export function getFleetVersion({ id, name, settings }: FleetEntity): string {
  return computeVersion({ id, name, ...settings });
}

export function toFleetResponse(fleet: FleetEntity, stats: FleetStats): FleetResponseDto {
  const { id, name, settings, createdMs } = fleet;
  return {
    id,
    name,
    ...settings,
    admissions_per_minute: settings.admissions_per_minute ?? null,
    opens_at: settings.opens_at ?? null,
    stats,
    created_at: new Date(createdMs).toISOString(),
    version: getFleetVersion(fleet),
  };
}
