import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import { IsBoolean } from 'class-validator';
import {
  MAX_URL_LENGTH,
  IsArrayOfSize,
  IsIntegerInRange,
  IsJsonObject,
  IsOneOf,
  IsText,
  OptionalField,
  RequiredField,
} from '../../../../common/decorators/validation.decorators.js';
import { PatchType } from '../../../../common/dto/patch-type.js';
import { WorkspaceScopedDto } from '../../../../common/dto/workspace-scoped.dto.js';
import { ENDPOINT_EVENT_TYPES } from '../endpoint-event.js';
import { MAX_HEADER_COUNT } from '../custom-headers.js';
import { DAY_S } from '../../../../infrastructure/config/read-settings.js';
import {
  DISABLED_REASONS,
  type DisabledReason,
  type EndpointEntity,
  type EndpointWithSecret,
} from '../endpoint.entity.js';
import { ApiVersionProperty, computeVersion } from '../../../../common/versions.js';

const EVENT_PATTERNS = [
  '*',
  'queue.*',
  'queue.claimable',
  'queue.position',
  'queue.dropped',
  'session.*',
  'session.started',
  'session.ended',
  'endpoint.*',
  ...ENDPOINT_EVENT_TYPES,
];

@ApiSchema({ name: 'EndpointBody' })
export class CreateEndpointDto extends WorkspaceScopedDto {
  @RequiredField('Where events are posted: an https:// URL with a public address.')
  @IsText(MAX_URL_LENGTH)
  url!: string;

  @RequiredField('The event types, or wildcard patterns, that the endpoint subscribes to.')
  @IsOneOf(EVENT_PATTERNS, { each: true })
  @IsArrayOfSize(1, 32)
  events!: string[];

  @OptionalField('A free-text description.')
  @IsText(512)
  description?: string;

  @OptionalField(
    `Up to ${MAX_HEADER_COUNT} request headers, by name. A PATCH replaces all of them; the value \`true\` keeps a stored value.`,
  )
  @IsJsonObject()
  @ApiProperty({ example: { 'X-Api-Key': 'example' } })
  headers?: Record<string, string | true>;

  @OptionalField('Whether events are sent to the endpoint.')
  @IsBoolean()
  enabled: boolean = true;
}

@ApiSchema({ name: 'EndpointBodyPatch' })
export class UpdateEndpointDto extends PatchType(CreateEndpointDto) {}

@ApiSchema({ name: 'RotationBody' })
export class RotateSecretDto extends WorkspaceScopedDto {
  @OptionalField('The number of seconds for which requests are also signed with the old secret.')
  @IsIntegerInRange(0, 30 * DAY_S)
  overlap_s = DAY_S;
}

const NULLABLE_DATE_TIME = { type: String, format: 'date-time', nullable: true };

@ApiSchema({ name: 'Endpoint' })
export class EndpointResponseDto {
  @ApiProperty() id!: string;
  @ApiProperty() workspace_id!: string;
  @ApiProperty() url!: string;
  @ApiProperty({ type: [String] }) events!: string[];
  @ApiProperty({ type: String, nullable: true }) description!: string | null;
  @ApiProperty() enabled!: boolean;
  @ApiProperty({ type: String, enum: [...DISABLED_REASONS, null], nullable: true })
  disabled_reason!: DisabledReason | null;
  @ApiProperty(NULLABLE_DATE_TIME) failing_since!: string | null;
  @ApiProperty({ ...NULLABLE_DATE_TIME, description: 'When the last old secret expires.' })
  overlap_ends_at!: string | null;
  @ApiProperty({
    type: 'array',
    items: { type: 'string', format: 'date-time' },
    description: 'When each old secret expires, oldest secret first.',
  })
  old_secrets_expire_at!: string[];
  @ApiProperty({ type: [String], description: 'The names of the custom headers.' })
  headers!: string[];
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiVersionProperty() version!: string;
}

@ApiSchema({ name: 'EndpointWithSecret' })
export class EndpointWithSecretResponseDto extends EndpointResponseDto {
  @ApiProperty({ description: 'Returned only in this response.' }) signing_secret!: string;
}

const formatNullableTime = (ms: number | null): string | null =>
  ms === null ? null : new Date(ms).toISOString();

export function toEndpointResponse(endpoint: EndpointEntity): EndpointResponseDto {
  const expiryTimes = endpoint.oldSecrets.map(({ expiresMs }) => new Date(expiresMs).toISOString());
  return {
    id: endpoint.id,
    workspace_id: endpoint.workspaceId,
    url: endpoint.url,
    events: endpoint.events,
    description: endpoint.description,
    enabled: endpoint.disabledReason === null,
    disabled_reason: endpoint.disabledReason,
    failing_since: formatNullableTime(endpoint.failingSinceMs),
    overlap_ends_at: expiryTimes.toSorted().at(-1) ?? null,
    old_secrets_expire_at: expiryTimes,
    headers: endpoint.headers.map(({ name }) => name),
    created_at: new Date(endpoint.createdMs).toISOString(),
    version: computeVersion({ ...endpoint, failingSinceMs: null, failureAnnouncedMs: null }),
  };
}

export function toEndpointWithSecretResponse({
  endpoint,
  secret,
}: EndpointWithSecret): EndpointWithSecretResponseDto {
  return { ...toEndpointResponse(endpoint), signing_secret: secret };
}
