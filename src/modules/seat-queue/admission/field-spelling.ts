import { MAX_REPORTED_NAME_LENGTH } from '../../../common/dto/parse-dto.js';
import { createValidationError } from '../../../common/errors/api-error.js';
import type { JsonObject } from '../../../common/json-body.js';

const normalizeName = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/**
 * Returns a function that rejects a field whose name differs from one of `fieldNames` only in case
 * or separators. It allows other unknown fields, and costs one set lookup for a known field.
 */
export function createSpellingValidator(
  fieldNames: string[],
  fieldPrefix = '',
): (fields: JsonObject) => void {
  const knownNames = new Set(fieldNames);
  const namesByNormalizedName = new Map(fieldNames.map((name) => [normalizeName(name), name]));
  return (fields) => {
    for (const name in fields) {
      const expectedName = !knownNames.has(name) && namesByNormalizedName.get(normalizeName(name));
      if (!expectedName) continue;
      throw createValidationError(
        fieldPrefix + name.slice(0, MAX_REPORTED_NAME_LENGTH),
        `must be spelled ${fieldPrefix}${expectedName}`,
      );
    }
  };
}
