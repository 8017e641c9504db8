import type { Type } from '@nestjs/common';
import { getSchemaPath } from '@nestjs/swagger';

/** The name that `@ApiSchema` gives a DTO class in the OpenAPI document. */
export function getSchemaName(dto: Type<object>): string {
  return getSchemaPath(dto).replace('#/components/schemas/', '');
}
