import {
  ApiProperty,
  ApiPropertyOptional,
  ApiSchema,
  getSchemaPath,
  type ParameterObject,
  type ResponsesObject,
} from '@nestjs/swagger';
import { ERROR_CODES, type ErrorCode, HTTP_STATUS_BY_CODE } from '../../common/errors/api-error.js';
import type { Operation } from './operation.js';

@ApiSchema({ name: 'ErrorDetails' })
class ErrorDetailsDto {
  @ApiPropertyOptional({ description: 'Why a status token was not found.' }) reason?: string;
  @ApiPropertyOptional({ description: 'When a closed queue opens.' }) opens_at?: string;
  @ApiPropertyOptional({ description: 'The invalid field.' }) field?: string;

  @ApiPropertyOptional({
    type: 'object',
    additionalProperties: true,
    nullable: true,
    description: 'With `conflict`: the object as it stands, or null if it is gone.',
  })
  current?: object | null;
}

@ApiSchema({ name: 'Refusal' })
class ErrorDto {
  @ApiProperty({ enum: ERROR_CODES }) code!: string;
  @ApiProperty({ description: 'Names the field and the cause.' }) message!: string;
  @ApiPropertyOptional() details?: ErrorDetailsDto;
}

@ApiSchema({ name: 'Error' })
export class ErrorResponseDto {
  @ApiProperty() error!: ErrorDto;
}

const RETRY_AFTER_HEADERS = {
  'Retry-After': { required: true, description: 'Seconds.', schema: { type: 'integer' } },
};

/** Returns a response for each error status of the route, listing its error codes. */
export function buildErrorResponses(method: string, operation: Operation): ResponsesObject {
  const routeCodes = getErrorCodes(method, operation);
  const responses: ResponsesObject = {};
  for (const status of new Set(routeCodes.map((code) => HTTP_STATUS_BY_CODE[code]))) {
    const codes = ERROR_CODES.filter(
      (code) => HTTP_STATUS_BY_CODE[code] === status && routeCodes.includes(code),
    );
    responses[status] = {
      description: `\`${codes.join('`, `')}\``,
      headers: status === 429 || status === 503 ? RETRY_AFTER_HEADERS : undefined,
      content: { 'application/json': { schema: { $ref: getSchemaPath(ErrorResponseDto) } } },
    };
  }
  return responses;
}

function getErrorCodes(method: string, operation: Operation): ErrorCode[] {
  const parameters = (operation.parameters ?? []) as ParameterObject[];
  const codes: ErrorCode[] = [
    ...(operation['x-error-codes'] ?? []),
    'internal_error',
    'unavailable',
  ];
  if (operation.security) codes.push('unauthorized', 'forbidden', 'origin_not_allowed');
  if (method !== 'get') codes.push('invalid_json', 'validation_error', 'payload_too_large');
  if (operation.security || parameters.length > 0) codes.push('validation_error');
  if (parameters.some(({ name }) => name === 'If-Match')) codes.push('conflict');
  if (operation['x-idempotent']) codes.push('idempotency_key_reused');
  if (operation.security && parameters.some(({ name }) => name === 'workspace_id'))
    codes.push('workspace_required');
  if (parameters.some((parameter) => parameter.in === 'path') && !operation['x-never-not-found']) {
    codes.push('not_found');
  }
  return codes;
}
