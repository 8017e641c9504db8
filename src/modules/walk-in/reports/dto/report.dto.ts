import { ApiProperty, ApiPropertyOptional, ApiSchema } from '@nestjs/swagger';
import {
  IsOneOf,
  IsText,
  OptionalQueryParameter,
} from '../../../../common/decorators/validation.decorators.js';

const TIME_FORMAT = "A date in the queue's `timezone`, or an ISO-8601 time with an offset.";
const count = { type: 'integer' } as const;
const seconds = { type: 'integer', nullable: true, description: 'Null with no sample.' } as const;

export class ReportQueryDto {
  @ApiPropertyOptional({ description: `${TIME_FORMAT} Default: the start of the last day.` })
  @OptionalQueryParameter()
  @IsText(64)
  from?: string;

  @ApiPropertyOptional({
    description: `${TIME_FORMAT} A date is included, and a time is not. Default: today.`,
  })
  @OptionalQueryParameter()
  @IsText(64)
  to?: string;

  @OptionalQueryParameter()
  @IsOneOf(['json', 'csv'])
  format?: 'json' | 'csv';
}

export class ReportFiguresDto {
  @ApiProperty(count) joined!: number;
  @ApiProperty(count) called!: number;
  @ApiProperty(count) served!: number;
  @ApiProperty(count) no_show!: number;
  @ApiProperty(count) expired!: number;
  @ApiProperty(count) left!: number;
  @ApiProperty(count) transferred!: number;
  @ApiProperty(seconds) wait_p50_s!: number | null;
  @ApiProperty(seconds) wait_p95_s!: number | null;
  @ApiProperty(seconds) service_p50_s!: number | null;
}

@ApiSchema({ name: 'HourReport' })
class HourReportDto extends ReportFiguresDto {
  @ApiProperty({
    type: 'integer',
    description: "The hour of joining, 0 to 23, in the queue's zone.",
  })
  hour!: number;
}

@ApiSchema({ name: 'CounterReport' })
class CounterReportDto extends ReportFiguresDto {
  @ApiProperty({ type: String, nullable: true, description: 'Null for calls that named none.' })
  counter!: string | null;
}

@ApiSchema({ name: 'QueueReport' })
export class ReportResponseDto extends ReportFiguresDto {
  @ApiProperty({ format: 'date-time' }) from!: string;
  @ApiProperty({ format: 'date-time' }) to!: string;
  @ApiProperty() timezone!: string;
  @ApiProperty({ type: [HourReportDto] }) by_hour!: HourReportDto[];
  @ApiProperty({ type: [CounterReportDto] }) by_counter!: CounterReportDto[];
}
