import { LRUCache } from 'lru-cache';

/** Long enough that a key which is used daily still works while the database is down. */
const IDLE_TTL_MS = 36 * 3_600_000;
const PURGE_INTERVAL_MS = 60_000;

/** Creates a size-limited cache that also evicts entries unused for `IDLE_TTL_MS`. */
export function createLruCache<Value extends object | number>(
  options: LRUCache.Options<string, Value, unknown>,
): LRUCache<string, Value> {
  // Uses the wall clock, which the soak test can advance. A clock jump only causes a reload.
  const ttlOptions = { ttl: IDLE_TTL_MS, updateAgeOnGet: true, ttlResolution: 1000, perf: Date };
  const cache = new LRUCache<string, Value>({ ...options, ...ttlOptions });
  schedulePurge(new WeakRef(cache));
  return cache;
}

/** Purges until `cache` is garbage-collected. `ttlAutopurge` would set a timer on every read. */
function schedulePurge(cache: WeakRef<{ purgeStale(): boolean }>): void {
  const timer = setInterval(
    () => cache.deref()?.purgeStale() ?? clearInterval(timer),
    PURGE_INTERVAL_MS,
  );
  timer.unref();
}
