import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';
import {
  MAX_NAME_LENGTH,
  IsArrayOfSize,
  IsDateTime,
  IsId,
  IsIntegerInRange,
  IsOneOf,
  IsText,
  OptionalField,
  OptionalQueryParameter,
  RequiredField,
  IsNotBlank,
} from '../../../common/decorators/validation.decorators.js';
import { PatchType } from '../../../common/dto/patch-type.js';
import { SearchQueryDto } from '../../../common/dto/search-query.dto.js';
import { DEFAULT_JOINS_PER_MINUTE, KEY_KINDS, MAX_JOINS_PER_MINUTE } from '../../auth/principal.js';
import { KEY_SCOPES, type Scope } from '../../../common/scopes.js';
import { KEY_KIND_CONFIGS } from '../api-key-kinds.js';
import type { ApiKeyEntity, IssuedKey, KeyKind, KeySettings, NewKey } from '../api-key.entity.js';
import { AreOrigins, normalizeOrigin } from '../origins.js';
import { ApiVersionProperty, computeVersion } from '../../../common/versions.js';

class ApiKeySettingsDto {
  @OptionalField('A display name.')
  @IsNotBlank()
  @IsText(MAX_NAME_LENGTH)
  name?: string;

  @OptionalField('Defaults to every scope that its kind allows; for an operator key, `operator`.')
  @IsOneOf(KEY_SCOPES, { each: true })
  @IsArrayOfSize(1, 16)
  scopes?: Scope[];

  @OptionalField('The origins that may use it. Defaults to any.')
  @AreOrigins()
  @IsArrayOfSize(1, 100)
  allowed_origins?: string[];

  @OptionalField('New tickets, sessions and entries that one client may make.')
  @IsIntegerInRange(1, MAX_JOINS_PER_MINUTE)
  joins_per_minute = DEFAULT_JOINS_PER_MINUTE;

  @OptionalField('When it expires. Defaults to never.')
  @IsDateTime()
  expires_at?: string;
}

@ApiSchema({ name: 'KeyBody' })
export class CreateApiKeyDto extends ApiKeySettingsDto {
  @RequiredField('What the key is for.')
  @IsOneOf(KEY_KINDS)
  kind!: KeyKind;

  @OptionalField('The workspace that it acts for.')
  @IsId()
  workspace_id?: string;

  @OptionalField('For a secret key that acts for every workspace of an account.')
  @IsId()
  account_id?: string;

  @OptionalField('For a fleet key.')
  @IsId()
  fleet_id?: string;
}

@ApiSchema({ name: 'KeySettingsBodyPatch' })
export class UpdateApiKeyDto extends PatchType(ApiKeySettingsDto) {}

export class ListApiKeysQueryDto extends SearchQueryDto {
  @OptionalQueryParameter()
  @IsOneOf(KEY_KINDS)
  kind?: KeyKind;

  @OptionalQueryParameter()
  @IsId()
  workspace_id?: string;

  @OptionalQueryParameter()
  @IsId()
  account_id?: string;

  @OptionalQueryParameter()
  @IsId()
  fleet_id?: string;

  @ApiPropertyOptional({ description: "With `workspace_id`: also list its account's keys." })
  @OptionalQueryParameter()
  @IsOneOf(['account_keys'])
  include?: 'account_keys';
}

export function toKeySettings(kind: KeyKind, body: UpdateApiKeyDto): KeySettings {
  const { scopes, allowed_origins: origins, expires_at: expiresAt } = body;
  return {
    name: body.name,
    scopes: scopes === null ? KEY_KIND_CONFIGS[kind].scopes : scopes && [...new Set(scopes)],
    allowedOrigins: origins && origins.map(normalizeOrigin),
    joinsPerMinute: body.joins_per_minute,
    expiresMs: typeof expiresAt === 'string' ? Date.parse(expiresAt) : expiresAt,
  };
}

export function toNewKey(body: CreateApiKeyDto): NewKey {
  const { kind, workspace_id: workspaceId, account_id: accountId, fleet_id: fleetId } = body;
  return { kind, workspaceId, accountId, fleetId, ...toKeySettings(kind, body) };
}

@ApiSchema({ name: 'Key' })
export class ApiKeyResponseDto {
  @ApiProperty() id!: string;
  @ApiProperty({ enum: KEY_KINDS }) kind!: KeyKind;
  @ApiProperty({ example: 'sk_…3f9a' }) hint!: string;
  @ApiProperty({ type: String, nullable: true }) name!: string | null;
  @ApiProperty({ type: String, nullable: true }) workspace_id!: string | null;
  @ApiProperty({ type: String, nullable: true }) account_id!: string | null;
  @ApiProperty({ type: String, nullable: true }) fleet_id!: string | null;
  @ApiProperty({ enum: KEY_SCOPES, isArray: true }) scopes!: Scope[];
  @ApiProperty({ type: [String], nullable: true }) allowed_origins!: string[] | null;
  @ApiProperty({ type: 'integer' }) joins_per_minute!: number;
  @ApiProperty({ type: String, format: 'date-time', nullable: true }) expires_at!: string | null;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiVersionProperty() version!: string;
}

@ApiSchema({ name: 'IssuedKey' })
export class IssuedApiKeyResponseDto extends ApiKeyResponseDto {
  @ApiProperty({ description: 'Returned only when the key is created.' }) key!: string;
}

export function toApiKeyResponse(key: ApiKeyEntity): ApiKeyResponseDto {
  return {
    id: key.id,
    kind: key.kind,
    hint: key.hint,
    name: key.name,
    workspace_id: key.workspaceId,
    account_id: key.accountId,
    fleet_id: key.fleetId,
    scopes: key.scopes,
    allowed_origins: key.allowedOrigins,
    joins_per_minute: key.joinsPerMinute,
    expires_at: key.expiresMs === null ? null : new Date(key.expiresMs).toISOString(),
    created_at: new Date(key.createdMs).toISOString(),
    version: computeVersion(key),
  };
}

export function toIssuedApiKeyResponse({ key, ...row }: IssuedKey): IssuedApiKeyResponseDto {
  return { ...toApiKeyResponse(row), key };
}
