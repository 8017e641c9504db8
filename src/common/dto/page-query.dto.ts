import { ApiPropertyOptional } from '@nestjs/swagger';
import { Transform } from 'class-transformer';
import {
  IsIntegerInRange,
  IsText,
  OptionalQueryParameter,
} from '../decorators/validation.decorators.js';
import type { PageRequest } from '../pagination.js';

const DEFAULT_LIMIT = 50;

/** The query of a list route. A route with filters extends it. */
export class PageQueryDto implements PageRequest {
  @ApiPropertyOptional({ default: DEFAULT_LIMIT })
  @Transform(({ value }) => Number(value || DEFAULT_LIMIT))
  @IsIntegerInRange(1, 200)
  limit: number = DEFAULT_LIMIT;

  @OptionalQueryParameter()
  @IsText(256)
  cursor: string | undefined;
}
