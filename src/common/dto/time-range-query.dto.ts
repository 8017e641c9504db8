import { ApiPropertyOptional } from '@nestjs/swagger';
import { Transform } from 'class-transformer';
import { IsDateTime, OptionalQueryParameter } from '../decorators/validation.decorators.js';
import { createValidationError } from '../errors/api-error.js';

/** Converts a date to `time` on that day in UTC, and restores a `+` that was not URL-encoded. */
function NormalizeTime(time: string): PropertyDecorator {
  return Transform(({ value }: { value: unknown }) =>
    typeof value === 'string'
      ? value.replace(/^\d{4}-\d\d-\d\d$/, `$&T${time}Z`).replace(/ (?=\d\d:?\d\d$)/, '+')
      : value,
  );
}

export class TimeRangeQueryDto {
  @ApiPropertyOptional({ description: 'Inclusive. A date means the start of that day in UTC.' })
  @NormalizeTime('00:00:00')
  @OptionalQueryParameter()
  @IsDateTime()
  from?: string;

  @ApiPropertyOptional({ description: 'Exclusive. A date means the end of that day in UTC.' })
  @NormalizeTime('24:00')
  @OptionalQueryParameter()
  @IsDateTime()
  to?: string;
}

/** The latest time that `Date` can represent. */
const MAX_TIME_MS = 8.64e15;

export function toTimeRange({ from, to }: TimeRangeQueryDto): { fromMs: number; toMs: number } {
  const [fromMs, toMs] = [from ? Date.parse(from) : 0, to ? Date.parse(to) : MAX_TIME_MS];
  if (from && fromMs > toMs) throw createValidationError('to', `must not be before from (${from})`);
  return { fromMs, toMs };
}
