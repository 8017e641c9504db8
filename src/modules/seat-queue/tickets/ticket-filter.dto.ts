import { IntersectionType } from '@nestjs/swagger';
import { ValidateBy } from 'class-validator';
import {
  IsText,
  OptionalQueryParameter,
  toValidationOptions,
} from '../../../common/decorators/validation.decorators.js';
import { PageQueryDto } from '../../../common/dto/page-query.dto.js';
import { MAX_SUBJECT_LENGTH } from '../../auth/principal.js';
import { parseTicketId } from './ticket-keys.service.js';

export class SubjectPageQueryDto extends PageQueryDto {
  @OptionalQueryParameter()
  @IsText(MAX_SUBJECT_LENGTH)
  subject?: string;
}

class TicketFilterDto {
  @OptionalQueryParameter()
  @ValidateBy(
    { name: 'isTicketId', validator: { validate: (id) => parseTicketId(id) !== undefined } },
    toValidationOptions('a ticket id, which is a UUID'),
  )
  ticket?: string;
}

export class TicketPageQueryDto extends IntersectionType(SubjectPageQueryDto, TicketFilterDto) {}
