import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';
import { IsObject, IsOptional, ValidateIf } from 'class-validator';
import {
  MAX_NAME_LENGTH,
  MAX_SECRET_LENGTH,
  MAX_URL_LENGTH,
  IsIntegerInRange,
  IsText,
  OptionalField,
  toValidationOptions,
} from '../../../../common/decorators/validation.decorators.js';
import type { JsonObject } from '../../../../common/json-body.js';
import { METADATA_SCHEMA } from '../../../../common/raw-json.js';
import { SeatUserDto } from '../../tickets/seat-user.js';

@ApiSchema({ name: 'Notify' })
export class NotifyDto {
  /** Any other unusable value is `invalid_notify_url`, which the parser reports. */
  @OptionalField("An HTTPS URL for this ticket's events.")
  @ValidateIf((_, url) => typeof url === 'string' && url !== '')
  @IsText(MAX_URL_LENGTH)
  url?: unknown;

  @OptionalField('Signs each delivery.')
  @IsText(MAX_SECRET_LENGTH)
  secret?: string;
}

/** The fields of a mint's body that are the same on every poll, so their validation is cached. */
export class AdmissionOptionsDto {
  @OptionalField('Restricts the session to pods that support this persona.')
  @IsText(MAX_NAME_LENGTH)
  persona?: string;

  @OptionalField('A higher priority is served first. Secret keys only.')
  @IsIntegerInRange(0, 9)
  priority?: number;

  @ApiPropertyOptional({ type: NotifyDto, nullable: true })
  @IsOptional()
  @IsObject(toValidationOptions('a JSON object'))
  notify?: JsonObject;
}

@ApiSchema({ name: 'MintBody' })
export class AdmissionRequestDto extends AdmissionOptionsDto {
  @ApiPropertyOptional({ type: String, nullable: true, description: 'From the previous response.' })
  queue_ticket?: unknown;

  @ApiPropertyOptional({ type: String, nullable: true }) workspace_id?: string;

  @ApiPropertyOptional({
    type: String,
    nullable: true,
    minLength: 1,
    maxLength: MAX_NAME_LENGTH,
    description: 'Your id for the end user. Fixed on joining. Ignored unless the key is secret.',
  })
  subject?: string;

  @ApiPropertyOptional({
    ...METADATA_SCHEMA,
    description: 'Any JSON up to 1 KiB. Fixed on joining. Ignored unless the key is secret.',
  })
  metadata?: unknown;
}

@ApiSchema({ name: 'Ready' })
export class ReadyResponseDto extends SeatUserDto {
  @ApiProperty({ enum: ['ready'] }) status!: 'ready';
  @ApiProperty() session_id!: string;
  @ApiProperty({ description: 'A JWT that the pod verifies offline.' }) session_token!: string;
  @ApiProperty() pod_host!: string;
  @ApiProperty({ type: String, nullable: true }) connect_url!: string | null;
  @ApiProperty({ type: 'integer', description: 'Epoch seconds.' }) expires_at!: number;
}

@ApiSchema({ name: 'Queued' })
export class QueuedResponseDto {
  @ApiProperty({ enum: ['queued'] }) status!: 'queued';
  @ApiProperty({ format: 'uuid' }) queue_ticket!: string;
  @ApiProperty({ type: 'integer' }) position!: number;
  @ApiProperty({ type: 'integer', nullable: true }) eta_seconds!: number | null;
  @ApiProperty({ type: 'integer' }) retry_after!: number;
  @ApiProperty({ enum: ['waiting', 'claimable'] }) state!: 'waiting' | 'claimable';
  @ApiPropertyOptional({ type: 'integer', description: 'Epoch seconds; only when claimable.' })
  claim_deadline?: number;

  @ApiPropertyOptional({ format: 'date-time', description: 'Only until the fleet opens.' })
  opens_at?: string;
}
