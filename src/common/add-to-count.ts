/** A `Map` or a `WeakMap`. */
interface Counts<Key> {
  get(key: Key): number | undefined;
  set(key: Key, count: number): unknown;
  delete(key: Key): unknown;
}

/** Adds `delta` to the count of `key`, and returns it. A count of zero is deleted. */
export function addToCount<Key>(counts: Counts<Key>, key: Key, delta: number): number {
  const count = (counts.get(key) ?? 0) + delta;
  if (count > 0) counts.set(key, count);
  else counts.delete(key);
  return count;
}
