import { ApiProperty } from '@nestjs/swagger';
import { Matches } from 'class-validator';
import { toValidationOptions } from '../../../../common/decorators/validation.decorators.js';

export class BoardsQueryDto {
  @ApiProperty({ description: '1 to 8 queue ids, separated by commas.' })
  @Matches(
    /^[\w-]{1,96}(, ?[\w-]{1,96}){0,7}$/,
    toValidationOptions('1 to 8 queue ids, separated by commas'),
  )
  queues!: string;
}
