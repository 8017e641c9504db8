import type { Type } from '@nestjs/common';
import { ApiOkResponse, ApiProperty, ApiSchema } from '@nestjs/swagger';
import { createValidationError } from './errors/api-error.js';
import { getSchemaName } from './schema-name.js';

export interface PageRequest {
  limit: number;
  cursor: string | undefined;
}

export interface Page<T> {
  data: T[];
  next_cursor: string | null;
}

/** Builds a page from up to `limit + 1` items: the extra item indicates a next page. */
export function createPage<T>(items: T[], limit: number, getCursor: (last: T) => string): Page<T> {
  const data = items.slice(0, limit);
  return { data, next_cursor: items.length > limit ? getCursor(data.at(-1) as T) : null };
}

export function mapPage<T, Mapped>(page: Page<T>, mapItem: (item: T) => Mapped): Page<Mapped> {
  return { ...page, data: page.data.map((item) => mapItem(item)) };
}

/** The page as JSON text, for items that contain JSON which must not be parsed. */
export function serializePage<T>(page: Page<T>, serializeItem: (item: T) => string): string {
  const items = page.data.map(serializeItem).join();
  return `{"data":[${items}],"next_cursor":${JSON.stringify(page.next_cursor)}}`;
}

export function createPageDto(itemDto: Type<object>): Type<object> {
  @ApiSchema({ name: `${getSchemaName(itemDto)}List` })
  class PageResponseDto {
    @ApiProperty({ type: [itemDto] }) data!: object[];
    @ApiProperty({ type: String, nullable: true }) next_cursor!: string | null;
  }
  return PageResponseDto;
}

export function ApiPageResponse(itemDto: Type<object>): MethodDecorator {
  return ApiOkResponse({ type: createPageDto(itemDto) });
}

/** Returns the capture groups of `pattern` in `cursor`, or no groups if there is no cursor. */
export function parseCursor(cursor: string | undefined, pattern: RegExp): (string | undefined)[] {
  if (cursor === undefined) return [];
  const match = pattern.exec(cursor);
  if (!match) throw createValidationError('cursor', 'must be a next_cursor of this list');
  return match.slice(1);
}
