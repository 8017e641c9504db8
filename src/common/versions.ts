import { hash } from 'node:crypto';
import { ApiHeader, ApiProperty } from '@nestjs/swagger';
import { toCanonicalJson } from './canonical-json.js';
import { fromRequest } from './decorators/parameters.decorator.js';
import { ApiError, createValidationError } from './errors/api-error.js';

const VERSION_LENGTH = 16;
/** An entity tag, also unquoted, or weak as a compressing proxy rewrites it; or `*`. */
const ENTITY_TAG_PATTERN = /^(?:(?:W\/)?"([^"]+)"|([^"\s]+))$/;

/** The versions that `If-Match` accepts, where `*` is any. Undefined without the header. */
export type ExpectedVersions = readonly string[] | undefined;

/** Hashes an object's configured fields. A null field and an absent one are equivalent. */
export function computeVersion(fields: object): string {
  const entries = Object.entries(fields).filter(([, value]) => (value ?? null) !== null);
  return hash('sha256', toCanonicalJson(Object.fromEntries(entries))).slice(0, VERSION_LENGTH);
}

/** Throws 409 unless `current` has an expected version. Call it while the object is locked. */
export function assertVersion(
  expectedVersions: ExpectedVersions,
  resourceName: string,
  current: { version: string },
): void {
  if (expectedVersions?.some((version) => version === '*' || version === current.version) !== false)
    return;
  throw createConflictError(
    `The ${resourceName} was changed after it was read: its version is "${current.version}", which If-Match does not name.`,
    current,
  );
}

/** `current` is the object's response, or null if the object does not exist. */
export function createConflictError(message: string, current: object | null): ApiError {
  return new ApiError('conflict', message, { details: { current } });
}

/** For a response with live counters: replaces a conflict's `current` once the lock is released. */
export async function withCurrentOnConflict<T>(
  change: Promise<T>,
  readCurrent: () => Promise<object>,
): Promise<T> {
  try {
    return await change;
  } catch (error) {
    if (!(error instanceof ApiError) || error.code !== 'conflict') throw error;
    throw createConflictError(error.message, await readCurrent());
  }
}

/** Injects the `If-Match` header as `ExpectedVersions`. */
export function IfMatch(): ParameterDecorator {
  return fromRequest(
    ({ headers }) => headers['if-match']?.split(',').map(parseEntityTag),
    ApiHeader({
      name: 'If-Match',
      required: false,
      description: "The object's `version`, in quotes. If it has changed, the reply is 409.",
    }),
  );
}

/** Injects whether the request has `If-None-Match: *`. */
export function IfNoneMatch(): ParameterDecorator {
  return fromRequest(
    ({ headers: { 'if-none-match': value } }) => {
      if (value !== undefined && value !== '*')
        throw createValidationError('If-None-Match', 'must be *');
      return value === '*';
    },
    ApiHeader({
      name: 'If-None-Match',
      required: false,
      description: 'With `*`, the reply is 409 if the object exists.',
    }),
  );
}

/** Documents a response's `version`. */
export function ApiVersionProperty(): PropertyDecorator {
  return ApiProperty({ description: 'Changes with the settings. Send it as `If-Match`.' });
}

function parseEntityTag(entityTag: string): string {
  const [, quoted, unquoted] = ENTITY_TAG_PATTERN.exec(entityTag.trim()) ?? [];
  const version = quoted ?? unquoted;
  if (version === undefined) throw createValidationError('If-Match', 'must be a version in quotes');
  return version;
}
