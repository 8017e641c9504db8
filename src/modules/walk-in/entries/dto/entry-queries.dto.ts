import { ApiPropertyOptional } from '@nestjs/swagger';
import { Transform } from 'class-transformer';
import { IsBoolean, IsOptional, Matches } from 'class-validator';
import {
  IsOneOf,
  toValidationOptions,
} from '../../../../common/decorators/validation.decorators.js';
import { PageQueryDto } from '../../../../common/dto/page-query.dto.js';
import { ENTRY_STATES, type EntryState } from '../../store/entry.js';

export class ListEntriesQueryDto extends PageQueryDto {
  /** A score in a sorted set. */
  @Matches(/^-?\d{1,14}$/, toValidationOptions('a next_cursor of this list'))
  override cursor: string | undefined = undefined;

  @ApiPropertyOptional()
  @IsOptional()
  @IsOneOf(ENTRY_STATES)
  state?: EntryState;
}

export class RemoveEntryQueryDto {
  @ApiPropertyOptional({
    description: 'Also remove the metadata from the entry and its logged deliveries.',
  })
  @Transform(({ value }: { value: unknown }) =>
    value === 'true' || value === 'false' ? value === 'true' : value,
  )
  @IsBoolean(toValidationOptions('true or false'))
  erase: boolean = false;
}
