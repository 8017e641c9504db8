import type { Type } from '@nestjs/common';
import { plainToInstance } from 'class-transformer';
import { getMetadataStorage, validateSync, type ValidationError } from 'class-validator';
import { type ApiError, createValidationError } from '../errors/api-error.js';
import type { JsonObject } from '../json-body.js';
import type { DtoClass } from './patch-type.js';

export const MAX_REPORTED_NAME_LENGTH = 128;

/** Saves a scan of every DTO class's metadata on each request. */
const fieldNamesByClass = new Map<Type<object>, ReadonlySet<string>>();

interface ParseOptions {
  /** By default a field that the DTO does not declare is a 400, since it is probably a typo. */
  ignoreUnknown?: boolean;
  /** Precedes a field's name in an error about a nested object, such as `notify.`. */
  fieldPrefix?: string;
}

/** Validates like `DtoValidationPipe`, synchronously, for a caller that memoises the result. */
export function parseDto<T extends object>(
  dtoClass: Type<T>,
  body: JsonObject,
  options: ParseOptions = {},
): T {
  const dto = toBodyDto(dtoClass, body, options);
  const errors = validateSync(dto);
  if (errors.length > 0) throw toValidationApiError(errors, options.fieldPrefix);
  return dto;
}

/**
 * Instantiates a body DTO, in which null selects a field's default. A patch has only the fields
 * that were sent. The copy is shallow because `plainToInstance` drops or misreads nested keys such
 * as `constructor`, which users' metadata may contain.
 */
export function toBodyDto<T extends object>(
  dtoClass: DtoClass<T>,
  body: JsonObject,
  options: ParseOptions = {},
): T {
  const { patchOf } = dtoClass;
  const defaults = new (patchOf ?? dtoClass)() as JsonObject;
  const dto = patchOf ? (Object.create(dtoClass.prototype as T) as JsonObject) : defaults;
  for (const [name, value] of getDeclaredEntries(dtoClass, body, options)) {
    dto[name] = value ?? defaults[name] ?? (patchOf ? null : undefined);
  }
  return dto as T;
}

/** Instantiates a query DTO, and applies its `@Transform`s to the strings of the query. */
export function toQueryDto<T extends object>(dtoClass: Type<T>, query: JsonObject): T {
  const entries = getDeclaredEntries(dtoClass, query, { ignoreUnknown: true });
  return plainToInstance(dtoClass, Object.fromEntries(entries));
}

/** Reports the first failed constraint of the first invalid field. */
export function toValidationApiError(errors: ValidationError[], fieldPrefix = ''): ApiError {
  const [error] = errors as [ValidationError];
  const { property, constraints = {} } = error;
  const [message = ''] = Object.values(constraints);
  const requirement = message.replace(`${property} `, '');
  return createValidationError(
    fieldPrefix + property,
    error.value === undefined ? `is required, and ${requirement}` : requirement,
  );
}

export function getFieldNames(dtoClass: Type<object>): ReadonlySet<string> {
  return fieldNamesByClass.getOrInsertComputed(dtoClass, () => {
    const constraints = getMetadataStorage().getTargetValidationMetadatas(
      dtoClass,
      '',
      false,
      false,
    );
    return new Set(constraints.map(({ propertyName }) => propertyName));
  });
}

/** Not class-validator's `whitelist`, which accepts inherited names such as `hasOwnProperty`. */
export function assertKnownNames(
  input: JsonObject,
  knownNames: ReadonlySet<string>,
  kind: 'field' | 'query parameter',
  fieldPrefix = '',
): void {
  const unknownName = Object.keys(input).find((name) => !knownNames.has(name));
  if (unknownName === undefined) return;
  const hint =
    knownNames.size > 0
      ? `The ${kind}s are: ${[...knownNames].join(', ')}`
      : `It takes no ${kind}s`;
  throw createValidationError(
    fieldPrefix + unknownName.slice(0, MAX_REPORTED_NAME_LENGTH),
    `is not a ${kind} of this request. ${hint}`,
  );
}

function getDeclaredEntries(
  dtoClass: Type<object>,
  input: JsonObject,
  { ignoreUnknown, fieldPrefix }: ParseOptions,
): [string, unknown][] {
  const fieldNames = getFieldNames(dtoClass);
  if (!ignoreUnknown) assertKnownNames(input, fieldNames, 'field', fieldPrefix);
  return Object.entries(input).filter(([name]) => fieldNames.has(name));
}
