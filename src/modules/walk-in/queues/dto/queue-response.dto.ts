import { ApiProperty, type ApiPropertyOptions, ApiSchema } from '@nestjs/swagger';
import { EVENT_TYPES } from './create-queue.dto.js';
import type { OpeningHours } from '../../store/opening-hours.js';
import { JOIN_FIELDS_SCHEMA, type JoinFieldSetting } from './join-field.dto.js';
import { OPENING_HOURS_SCHEMA } from './opening-hours.validator.js';
import { ApiVersionProperty, computeVersion } from '../../../../common/versions.js';
import type { WalkInQueueEntity } from '../walk-in-queue.entity.js';

const seconds = { type: 'integer', description: 'In seconds.' } as const;

export const OPENS_AT_SCHEMA = {
  type: String,
  nullable: true,
  format: 'date-time',
  description: 'When it next opens, if only its `opening_hours` close it.',
};

@ApiSchema({ name: 'Queue' })
export class QueueResponseDto {
  @ApiProperty() id!: string;
  @ApiProperty() workspace_id!: string;
  @ApiProperty() name!: string;

  @ApiProperty({
    type: String,
    nullable: true,
    required: false,
    description: 'Shown only with `queues:manage`, since a URL may hold a token.',
  })
  webhook_url?: string | null;

  @ApiProperty({ description: 'Whether it has a `webhook_secret`.' }) signs_events!: boolean;
  @ApiProperty({ enum: EVENT_TYPES, isArray: true }) on_events!: string[];
  @ApiProperty({ ...seconds, nullable: true }) confirmation_window!: number | null;
  @ApiProperty({ ...seconds, nullable: true }) heartbeat_timeout!: number | null;
  @ApiProperty(seconds) entry_ttl!: number;
  @ApiProperty(seconds) typical_service_s!: number;
  @ApiProperty({ type: 'integer' }) max_entries!: number;
  @ApiProperty() open!: boolean;
  @ApiProperty() self_join!: boolean;
  @ApiProperty(JOIN_FIELDS_SCHEMA) join_fields!: JoinFieldSetting[];
  @ApiProperty({ type: 'integer' }) joins_per_minute!: number;
  @ApiProperty({ type: String, nullable: true }) number_prefix!: string | null;

  @ApiProperty({ ...OPENING_HOURS_SCHEMA, nullable: true } as ApiPropertyOptions)
  opening_hours!: OpeningHours | null;

  @ApiProperty({ description: 'Whether it is `open` and within its hours.' }) open_now!: boolean;
  @ApiProperty(OPENS_AT_SCHEMA) opens_at!: string | null;
  @ApiProperty() language!: string;
  @ApiProperty() timezone!: string;
  @ApiProperty(seconds) retry_for_s!: number;
  @ApiProperty({ type: 'integer', nullable: true }) position_events_within!: number | null;
  @ApiProperty() include_links!: boolean;
  @ApiProperty({ type: 'integer', description: 'The number of queued entries.' }) length!: number;

  @ApiProperty({ type: 'integer', description: 'The estimated wait of a new entry.' })
  estimated_wait_seconds!: number;

  @ApiProperty({ description: 'The public join page. It works while `self_join` is on.' })
  join_url!: string;

  @ApiProperty({ description: 'The public board, for a wall screen.' }) board_url!: string;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiVersionProperty() version!: string;
}

export function getQueueVersion({ id, settings, encryptedSecret }: WalkInQueueEntity): string {
  return computeVersion({ id, ...settings, encryptedSecret });
}
