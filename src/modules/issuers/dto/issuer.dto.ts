import { createPublicKey } from 'node:crypto';
import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import { ValidateBy } from 'class-validator';
import type { JWK } from 'jose';
import {
  MAX_URL_LENGTH,
  IsArrayOfSize,
  IsId,
  IsIntegerInRange,
  IsJsonObject,
  IsText,
  OptionalField,
  OptionalQueryParameter,
  RequiredField,
  toValidationOptions,
  IsTrimmed,
} from '../../../common/decorators/validation.decorators.js';
import { PatchType } from '../../../common/dto/patch-type.js';
import { SearchQueryDto } from '../../../common/dto/search-query.dto.js';
import { isJsonObject } from '../../../common/json-body.js';
import { DEFAULT_JOINS_PER_MINUTE, MAX_JOINS_PER_MINUTE } from '../../auth/principal.js';
import type { IssuerEntity } from '../issuer.entity.js';
import { ApiVersionProperty, computeVersion } from '../../../common/versions.js';
import { isSignatureKey, SUPPORTED_KEYS, toVerificationKey } from '../key-set.js';

const MAX_JWKS_KEYS = 50;

function IsPublicJwks(): PropertyDecorator {
  const expected = `{"keys": [...]} with 1 to ${MAX_JWKS_KEYS} public keys, among them a signature key. Each signature key must be ${SUPPORTED_KEYS}, with no alg of another type`;
  return ValidateBy(
    { name: 'isPublicJwks', validator: { validate: isPublicJwks } },
    toValidationOptions(expected),
  );
}

function isPublicJwks(value: unknown): boolean {
  const keys = isJsonObject(value) && value['keys'];
  return (
    Array.isArray(keys) &&
    keys.length <= MAX_JWKS_KEYS &&
    keys.every(isPublicKey) &&
    keys.some(isSignatureKey) &&
    keys.filter(isSignatureKey).every(toVerificationKey)
  );
}

function isPublicKey(key: unknown): key is JWK {
  try {
    return isJsonObject(key) && !('d' in key) && Boolean(createPublicKey({ key, format: 'jwk' }));
  } catch {
    return false;
  }
}

@ApiSchema({ name: 'IssuerBody' })
export class CreateIssuerDto {
  @RequiredField('The account that trusts it.')
  @IsId()
  account_id!: string;

  @RequiredField("Exactly the tokens' `iss`.")
  @IsTrimmed()
  @IsText(MAX_URL_LENGTH)
  issuer!: string;

  @RequiredField("The tokens' `aud`, or one of them.")
  @IsTrimmed()
  @IsText(MAX_URL_LENGTH)
  audience!: string;

  @OptionalField('Where it publishes its keys, over HTTPS. Give this or `jwks`.')
  @IsText(MAX_URL_LENGTH)
  jwks_url?: string;

  @OptionalField('Its public keys. Give this or `jwks_url`.')
  @IsJsonObject()
  @IsPublicJwks()
  jwks?: object;

  @OptionalField("The workspaces that accept its tokens. Defaults to all of the account's.")
  @IsId({ each: true })
  @IsArrayOfSize(1, 1000)
  workspace_ids?: string[];

  @OptionalField('New tickets and sessions that one subject may make.')
  @IsIntegerInRange(1, MAX_JOINS_PER_MINUTE)
  joins_per_minute = DEFAULT_JOINS_PER_MINUTE;
}

@ApiSchema({ name: 'IssuerBodyPatch' })
export class UpdateIssuerDto extends PatchType(CreateIssuerDto) {}

export class ListIssuersQueryDto extends SearchQueryDto {
  @OptionalQueryParameter()
  @IsId()
  account_id?: string;
}

export type IssuerFields = Partial<Omit<IssuerEntity, 'id' | 'createdMs'>>;

/** Setting one of `jwks` and `jwks_url` clears the other. */
export function toIssuerFields(body: UpdateIssuerDto): IssuerFields {
  const { jwks, jwks_url: jwksUrl } = body;
  return {
    accountId: body.account_id,
    issuer: body.issuer,
    audience: body.audience,
    jwksUrl: jwks && !jwksUrl ? null : jwksUrl,
    jwks: jwksUrl && !jwks ? null : jwks && JSON.stringify(jwks),
    workspaceIds: body.workspace_ids,
    joinsPerMinute: body.joins_per_minute,
  };
}

@ApiSchema({ name: 'Issuer' })
export class IssuerResponseDto {
  @ApiProperty() id!: string;
  @ApiProperty() account_id!: string;
  @ApiProperty() issuer!: string;
  @ApiProperty() audience!: string;
  @ApiProperty({ type: String, nullable: true }) jwks_url!: string | null;
  @ApiProperty({ type: 'object', additionalProperties: true, nullable: true }) jwks!: object | null;
  @ApiProperty({ type: [String], nullable: true }) workspace_ids!: string[] | null;
  @ApiProperty({ type: 'integer' }) joins_per_minute!: number;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiVersionProperty() version!: string;
}

export function toIssuerResponse(issuer: IssuerEntity): IssuerResponseDto {
  return {
    id: issuer.id,
    account_id: issuer.accountId,
    issuer: issuer.issuer,
    audience: issuer.audience,
    jwks_url: issuer.jwksUrl,
    jwks: issuer.jwks === null ? null : (JSON.parse(issuer.jwks) as object),
    workspace_ids: issuer.workspaceIds,
    joins_per_minute: issuer.joinsPerMinute,
    created_at: new Date(issuer.createdMs).toISOString(),
    version: computeVersion(issuer),
  };
}
