import { ApiProperty, ApiPropertyOptional, ApiSchema, IntersectionType } from '@nestjs/swagger';
import { IsUUID } from 'class-validator';
import {
  MAX_NAME_LENGTH,
  toValidationOptions,
  IsOneOf,
  IsId,
  IsText,
  OptionalQueryParameter,
} from '../../../../common/decorators/validation.decorators.js';
import { WorkspacePageQueryDto } from '../../../../common/dto/workspace-query.dto.js';
import { type Page, serializePage } from '../../../../common/pagination.js';
import {
  type HttpFailure,
  HTTP_FAILURES,
  type HttpResult,
} from '../../../../infrastructure/http-client/response-handler.js';
import { TimeRangeQueryDto } from '../../../../common/dto/time-range-query.dto.js';

const DELIVERY_STATUSES = ['pending', 'succeeded', 'failed', 'superseded'] as const;
export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number];

const MAX_LOGGED_TEXT_LENGTH = 1024;

@ApiSchema({ name: 'Attempt' })
export class AttemptResponseDto {
  @ApiProperty({ format: 'date-time' }) attempted_at!: string;
  @ApiProperty({ type: 'integer', nullable: true }) status_code!: number | null;
  @ApiProperty({ type: String, enum: [...HTTP_FAILURES, null], nullable: true })
  error!: HttpFailure | null;
  @ApiProperty({ type: String, nullable: true }) error_message!: string | null;
  @ApiProperty({ type: 'integer' }) duration_ms!: number;
  @ApiProperty({ type: String, nullable: true, description: 'The start of the response body.' })
  response_body!: string | null;
}

@ApiSchema({ name: 'Delivery' })
export class DeliveryResponseDto {
  @ApiProperty() id!: string;
  @ApiProperty() event!: string;
  @ApiProperty({ enum: DELIVERY_STATUSES }) status!: DeliveryStatus;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiProperty({
    type: String,
    format: 'date-time',
    nullable: true,
    description: 'Null unless the delivery is `pending`.',
  })
  next_attempt_at!: string | null;
  @ApiProperty({ type: [AttemptResponseDto] }) attempts!: AttemptResponseDto[];
  /** Kept as JSON text, because parsing would lose digits of large numbers. */
  @ApiProperty({ type: 'object', additionalProperties: true }) payload!: string;
}

@ApiSchema({ name: 'Ping' })
export class PingResponseDto extends AttemptResponseDto {
  @ApiProperty() delivery_id!: string;
  @ApiProperty({ enum: ['succeeded', 'failed'] }) status!: string;
}

export function toAttemptResponse(result: HttpResult, startedMs: number): AttemptResponseDto {
  const hasResponse = 'status' in result;
  return {
    attempted_at: new Date(startedMs).toISOString(),
    status_code: hasResponse ? result.status : null,
    error: hasResponse ? null : result.failure,
    error_message: hasResponse ? null : result.message.slice(0, MAX_LOGGED_TEXT_LENGTH),
    duration_ms: Math.max(0, Date.now() - startedMs),
    response_body: hasResponse ? result.body.slice(0, MAX_LOGGED_TEXT_LENGTH).toWellFormed() : null,
  };
}

/** Serializes a page, and inserts each `payload` as raw JSON. */
export function serializeDeliveryPage(page: Page<DeliveryResponseDto>): string {
  return serializePage(
    page,
    ({ payload, ...rest }) => `${JSON.stringify(rest).slice(0, -1)},"payload":${payload}}`,
  );
}

export class ListDeliveriesQueryDto extends IntersectionType(
  WorkspacePageQueryDto,
  TimeRangeQueryDto,
) {
  @OptionalQueryParameter()
  @IsOneOf(DELIVERY_STATUSES)
  status?: DeliveryStatus;

  @OptionalQueryParameter()
  @IsId()
  delivery_id?: string;

  @ApiPropertyOptional({ description: "Part of a delivery's id or event, in any case." })
  @OptionalQueryParameter()
  @IsText(MAX_NAME_LENGTH)
  search?: string;

  @OptionalQueryParameter()
  @IsText(MAX_NAME_LENGTH)
  event?: string;

  @OptionalQueryParameter()
  @IsUUID('loose', toValidationOptions('a ticket id'))
  ticket?: string;
}
