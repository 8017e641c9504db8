import type { PipeTransform } from '@nestjs/common';
import { assertFound } from '../errors/api-error.js';
import { isId } from '../ids.js';

/** Validates an id in the path. A malformed id is a 404, and never reaches SQL or Redis. */
export class ParseIdPipe implements PipeTransform<string, string> {
  constructor(private readonly resourceName: string) {}

  transform(value: string): string {
    return assertFound(isId(value) ? value : null, this.resourceName);
  }
}
