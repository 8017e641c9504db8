import { ApiPropertyOptional } from '@nestjs/swagger';
import {
  IsOneOf,
  IsText,
  MAX_URL_LENGTH,
  OptionalQueryParameter,
} from '../decorators/validation.decorators.js';
import { type SearchRequest, SORT_ORDERS } from '../search.js';
import { PageQueryDto } from './page-query.dto.js';

/** The query of a list that can be searched and reversed. */
export class SearchQueryDto extends PageQueryDto implements SearchRequest {
  @ApiPropertyOptional({ description: 'Part of a name, id or URL, in any case.' })
  @OptionalQueryParameter()
  @IsText(MAX_URL_LENGTH)
  search?: string;

  @ApiPropertyOptional({ description: '`desc` reverses the list.' })
  @OptionalQueryParameter()
  @IsOneOf(SORT_ORDERS)
  order?: SearchRequest['order'];
}
