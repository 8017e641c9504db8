import { AsyncLocalStorage } from 'node:async_hooks';
import { withTimeout } from '../../common/with-timeout.js';
import { createLruCache } from './lru-cache.js';

/** Bounds how long a row stays stale if its invalidation message is lost. */
const TTL_MS = 30_000;
/** How long a stale row is served after a failed reload, before the next attempt. */
const RETRY_DELAY_MS = 2000;
/** How long a request waits for a reload before it uses the stale row. */
const RELOAD_TIMEOUT_MS = 300;
const MAX_ROWS = 50_000;

/** Tells a value that was derived from a cached row whether that row may have changed. */
export interface RowDependency {
  isStale: boolean;
}

interface Entry<T> {
  value: Promise<T | null>;
  freshUntilMs: number;
  dependency: RowDependency;
}

const trackedDependencies = new AsyncLocalStorage<Set<RowDependency>>();

/** Runs `derive`, and returns its value with a dependency for each cached row that it read. */
export async function trackRowDependencies<T>(
  derive: () => Promise<T>,
): Promise<{ value: T; dependencies: RowDependency[] }> {
  const dependencies = new Set<RowDependency>();
  const value = await trackedDependencies.run(dependencies, derive);
  return { value, dependencies: [...dependencies] };
}

/**
 * An in-process cache of SQL rows, so that a poll makes no query. A miss is cached too, since ids
 * are never reused. While the database is down or unresponsive, stale rows are served.
 */
export class RowCache<T> {
  private readonly entries = createLruCache<Entry<T>>({
    maxSize: MAX_ROWS,
    sizeCalculation: () => 1,
    dispose: ({ dependency }) => (dependency.isStale = true),
  });

  /**
   * @param invalidate Call it in the transaction of a change: it evicts on every node after the commit.
   * @param mayExist A key that it rejects costs no query, and displaces no cached row.
   */
  constructor(
    private readonly load: (key: string) => Promise<T | null>,
    readonly invalidate: (key: string) => Promise<void>,
    private readonly mayExist?: (key: string) => Promise<boolean>,
  ) {}

  get(key: string): Promise<T | null> {
    if (!this.mayExist || this.entries.has(key)) return this.getOrLoad(key);
    return this.mayExist(key).then((mayExist) => (mayExist ? this.getOrLoad(key) : null));
  }

  evict(key: string): void {
    this.entries.delete(key);
  }

  markAllStale(): void {
    for (const entry of this.entries.values()) {
      entry.freshUntilMs = 0;
      entry.dependency.isStale = true;
    }
  }

  private getOrLoad(key: string): Promise<T | null> {
    const cached = this.entries.get(key);
    const entry = cached && cached.freshUntilMs > Date.now() ? cached : this.reload(key, cached);
    trackedDependencies.getStore()?.add(entry.dependency);
    return entry.value;
  }

  private reload(key: string, staleEntry: Entry<T> | undefined): Entry<T> {
    const entry: Entry<T> = {
      value: this.load(key),
      freshUntilMs: Date.now() + TTL_MS,
      dependency: { isStale: false },
    };
    const loaded = entry.value.then(
      (value) => {
        entry.value = Promise.resolve(value);
        return value;
      },
      (error: unknown) => {
        if (staleEntry) {
          entry.freshUntilMs = Date.now() + RETRY_DELAY_MS;
          return staleEntry.value;
        }
        this.evict(key);
        throw error;
      },
    );
    entry.value = staleEntry
      ? withTimeout(RELOAD_TIMEOUT_MS, loaded, () => {
          void loaded.then(() => this.renewDependency(key, entry)).catch(() => undefined);
          return staleEntry.value;
        })
      : loaded;
    this.entries.set(key, entry);
    return entry;
  }

  /** Invalidates what was derived from the stale row while a slow reload was pending. */
  private renewDependency(key: string, entry: Entry<T>): void {
    entry.dependency.isStale = true;
    if (this.entries.peek(key) === entry) entry.dependency = { isStale: false };
  }
}
