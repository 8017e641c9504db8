import { ApiProperty, ApiPropertyOptional, ApiSchema, IntersectionType } from '@nestjs/swagger';
import {
  IsOneOf,
  OptionalQueryParameter,
} from '../../../../common/decorators/validation.decorators.js';
import { OperatorFilterDto } from '../../../../common/dto/operator-filter.dto.js';
import { PageQueryDto } from '../../../../common/dto/page-query.dto.js';
import { TimeRangeQueryDto } from '../../../../common/dto/time-range-query.dto.js';
import { countSessions, getWaitPercentile } from '../usage-figures.js';
import {
  type Interval,
  INTERVAL_NAMES,
  OWNER_KINDS,
  type OwnerKind,
  type UsageEntity,
} from '../usage.entity.js';

export class UsageQueryDto extends IntersectionType(PageQueryDto, TimeRangeQueryDto) {
  @ApiPropertyOptional({ default: 'hour' })
  @OptionalQueryParameter()
  @IsOneOf(INTERVAL_NAMES)
  interval?: Interval;

  @ApiPropertyOptional({ description: 'A CSV file has every row, whatever the `limit`.' })
  @OptionalQueryParameter()
  @IsOneOf(['json', 'csv'])
  format?: 'json' | 'csv';
}

export class AdminUsageQueryDto extends IntersectionType(UsageQueryDto, OperatorFilterDto) {
  @ApiPropertyOptional({ default: 'workspace', description: "`fleet` lists each fleet's totals." })
  @OptionalQueryParameter()
  @IsOneOf(OWNER_KINDS)
  group_by?: OwnerKind;
}

const count = { type: 'integer' } as const;
const wait = {
  type: 'integer',
  nullable: true,
  description: 'Of the sessions that started, to two significant digits. Null if none did.',
} as const;

@ApiSchema({ name: 'Usage' })
export class UsageResponseDto {
  @ApiProperty({ format: 'date-time' }) start!: string;
  @ApiPropertyOptional({ description: 'Absent with `group_by=fleet`.' }) workspace_id?: string;
  @ApiPropertyOptional({ description: 'Only with `group_by=fleet`.' }) fleet_id?: string;
  @ApiProperty({ ...count, description: 'Includes those seated at once.' }) joined!: number;
  @ApiProperty(count) sessions_started!: number;
  @ApiProperty(count) cancelled!: number;
  @ApiProperty(count) dropped!: number;
  @ApiProperty({ description: 'To the millisecond.' }) seat_seconds!: number;
  @ApiProperty(count) peak_seats!: number;
  @ApiProperty(count) peak_waiting!: number;
  @ApiProperty(wait) wait_p50_s!: number | null;
  @ApiProperty(wait) wait_p95_s!: number | null;
}

export function getCsvColumns(ownerKind: OwnerKind): (keyof UsageResponseDto)[] {
  return [
    'start',
    `${ownerKind}_id`,
    'joined',
    'sessions_started',
    'cancelled',
    'dropped',
    'seat_seconds',
    'peak_seats',
    'peak_waiting',
    'wait_p50_s',
    'wait_p95_s',
  ];
}

export function toUsageResponse(row: UsageEntity): UsageResponseDto {
  const isFleetTotal = row.ownerId === row.fleetId;
  return {
    start: new Date(row.startMs).toISOString(),
    workspace_id: isFleetTotal ? undefined : row.ownerId,
    fleet_id: isFleetTotal ? row.fleetId : undefined,
    joined: row.joined,
    sessions_started: countSessions(row),
    cancelled: row.cancelled,
    dropped: row.dropped,
    seat_seconds: row.seatMs / 1000,
    peak_seats: row.peakSeats,
    peak_waiting: row.peakWaiting,
    wait_p50_s: getWaitPercentile(row, 50),
    wait_p95_s: getWaitPercentile(row, 95),
  };
}
