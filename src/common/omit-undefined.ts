/** Copies the properties that are not undefined, which TypeORM rejects in a `where`. */
export function omitUndefined<T extends object>(object: T): Partial<T> {
  const entries = Object.entries(object).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries) as Partial<T>;
}
