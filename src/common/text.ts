/**
 * Matches 1 to `maxLength` code points. It excludes NUL, which PostgreSQL cannot store, and
 * unpaired surrogates, which neither SQL nor Redis can.
 */
export function createTextPattern(maxLength: number): RegExp {
  return new RegExp(String.raw`^[^\0\p{Surrogate}]{1,${maxLength}}$`, 'u');
}

export function isText(value: unknown, maxLength: number): value is string {
  return typeof value === 'string' && createTextPattern(maxLength).test(value);
}

/** What `isText` accepts, for an error message. */
export function describeText(maxLength: number): string {
  return `a string of 1 to ${maxLength} characters`;
}
