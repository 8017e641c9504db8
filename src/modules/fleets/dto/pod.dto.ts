import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';
import { IsBoolean } from 'class-validator';
import {
  MAX_NAME_LENGTH,
  MAX_URL_LENGTH,
  IsArrayOfSize,
  IsIntegerInRange,
  IsText,
  OptionalField,
  IsTrimmed,
  IsAbsoluteUrl,
} from '../../../common/decorators/validation.decorators.js';
import { PatchType } from '../../../common/dto/patch-type.js';
import { DAY_S } from '../../../infrastructure/config/read-settings.js';
import { MAX_PERSONAS } from '../../seat-queue/store/fleet-state.store.js';
import type { Pod } from '../../seat-queue/store/seat-scripts.js';
import { ApiVersionProperty, computeVersion } from '../../../common/versions.js';
import type { PodSettings } from '../../fleet-config/pod.entity.js';

class PodFieldsDto {
  @OptionalField('How many sessions it can hold. A new pod needs it.')
  @IsIntegerInRange(0, 1_000_000)
  seats?: number;

  @OptionalField('The personas that it serves; null for any.')
  @IsTrimmed({ each: true })
  @IsText(MAX_NAME_LENGTH, { each: true })
  @IsArrayOfSize(1, MAX_PERSONAS)
  personas?: string[];

  @OptionalField('Given to each session that is seated on it.')
  @IsAbsoluteUrl()
  @IsText(MAX_URL_LENGTH)
  connect_url?: string;

  @OptionalField('It is removed unless PUT again in this time.')
  @IsIntegerInRange(1, DAY_S)
  ttl_s?: number;

  @OptionalField('While true, it takes no new sessions.')
  @IsBoolean()
  draining?: boolean;

  @OptionalField('The sessions connected now: their heartbeat.')
  @IsText(256, { each: true })
  @IsArrayOfSize(0, 10_000)
  sessions?: string[];
}

/** An omitted field keeps its value, and null clears it. */
@ApiSchema({ name: 'PodBodyPatch' })
export class PutPodDto extends PatchType(PodFieldsDto) {}

@ApiSchema({ name: 'Pod' })
export class PodResponseDto {
  @ApiProperty() host!: string;
  @ApiProperty({ type: 'integer' }) seats!: number;
  @ApiProperty({ type: [String], nullable: true }) personas!: string[] | null;
  @ApiProperty({ type: String, nullable: true }) connect_url!: string | null;
  @ApiProperty({ type: 'integer', nullable: true }) ttl_s!: number | null;
  @ApiProperty() draining!: boolean;
  @ApiProperty({ type: 'integer' }) seated!: number;
  @ApiProperty({ type: 'integer' }) reserved!: number;
  @ApiVersionProperty() version!: string;

  @ApiPropertyOptional({ type: [String], description: 'Those of the sessions sent that are live.' })
  sessions?: string[];
}

/** Every setting, with the default of one that is not set. */
export function toPodSettings(pod: Pod): Pick<PodResponseDto, keyof PodSettings> {
  return {
    seats: pod.seats,
    personas: pod.personas ?? null,
    connect_url: pod.connect_url ?? null,
    ttl_s: pod.ttl_s ?? null,
    draining: pod.draining ?? false,
  };
}

export function toPodResponse(pod: Pod): PodResponseDto {
  const { host, seated, reserved } = pod;
  const fields = { host, ...toPodSettings(pod) };
  return { ...fields, seated, reserved, version: computeVersion(fields) };
}
