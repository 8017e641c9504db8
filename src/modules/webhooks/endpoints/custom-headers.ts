import { createValidationError } from '../../../common/errors/api-error.js';
import type { EndpointEntity } from './endpoint.entity.js';

export const MAX_HEADER_COUNT = 10;
const MAX_NAME_LENGTH = 128;
const MAX_VALUE_LENGTH = 4096;
/** RFC 9110's `token`. */
const NAME_PATTERN = new RegExp(`^[\\w!#$%&'*+.^\`|~-]{1,${MAX_NAME_LENGTH}}$`);
const VALUE_PATTERN = new RegExp(`^[\\t -~]{1,${MAX_VALUE_LENGTH}}$`);
/** Signature headers, and those that control the message's framing or the connection. */
const RESERVED_NAME_PATTERN =
  /^(webhook-(id|timestamp|signature)|x-signature-256|content-(type|length|encoding)|host|connection|proxy-connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect)$/i;

type StoredHeaders = EndpointEntity['headers'];

/**
 * Validates the `headers` field, and returns it in its stored form. The value `true` keeps that
 * header's value in `storedHeaders`, since a client cannot read it. No error contains a value.
 */
export function toStoredHeaders(
  headers: Record<string, unknown>,
  storedHeaders: StoredHeaders,
  encrypt: (value: string) => string,
): StoredHeaders {
  const entries = Object.entries(headers);
  if (entries.length > MAX_HEADER_COUNT)
    throwHeadersError(`has ${entries.length} headers, and the limit is ${MAX_HEADER_COUNT}`);
  const seenNames = new Set<string>();
  return entries.map(([untrimmedName, value]) => {
    const name = untrimmedName.trim();
    if (!NAME_PATTERN.test(name))
      throwHeadersError(
        `must have HTTP header names of 1 to ${MAX_NAME_LENGTH} characters, not ${JSON.stringify(name.slice(0, MAX_NAME_LENGTH))}`,
      );
    if (RESERVED_NAME_PATTERN.test(name))
      throwHeadersError(`must not set ${name}, which is a signature or framing header`);
    const lowerCaseName = name.toLowerCase();
    if (seenNames.has(lowerCaseName)) throwHeadersError(`has ${name} twice`);
    seenNames.add(lowerCaseName);

    if (value === true) {
      const stored = storedHeaders.find((header) => header.name.toLowerCase() === lowerCaseName);
      return stored ?? throwHeadersError(`has true for ${name}, which has no stored value`);
    }
    if (typeof value !== 'string' || !VALUE_PATTERN.test(value.trim()))
      throwHeadersError(
        `must give ${name} a value of 1 to ${MAX_VALUE_LENGTH} printable ASCII characters`,
      );
    return { name, encryptedValue: encrypt(value.trim()) };
  });
}

function throwHeadersError(problem: string): never {
  throw createValidationError('headers', problem);
}
