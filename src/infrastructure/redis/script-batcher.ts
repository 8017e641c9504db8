import { StoreUnavailableError } from '../../common/errors/store-unavailable-error.js';
import type { RedisService } from './redis.service.js';

/** The longest that a batch waits for the running ones, whose replies may never come. */
const MAX_DELAY_MS = 5;

interface PendingItem<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** The unsent items for one script on one shard. */
export class Batch<Item, Result> {
  readonly pendingItems: PendingItem<Item, Result>[] = [];

  /** @param send Runs the script, and returns one result for each item. */
  constructor(readonly send: (items: Item[]) => Promise<Result[]>) {}
}

/**
 * Lets concurrent requests share a script call, because Redis defines a script's functions anew on
 * each. A full batch is sent at once. The others are sent together, when the event loop has read
 * every available request and no batch is running.
 */
export class ScriptBatcher<Item, Result> {
  private readonly unsentBatches = new Set<Batch<Item, Result>>();
  private runningCount = 0;
  private delayTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly redis: RedisService,
    private readonly maxBatchSize: number,
  ) {}

  enqueueItem(batch: Batch<Item, Result>, item: Item): Promise<Result> {
    return new Promise((resolve, reject) => {
      const size = batch.pendingItems.push({ item, resolve, reject });
      if (size === this.maxBatchSize) this.flushBatch(batch);
      else if (size === 1 && this.unsentBatches.add(batch).size === 1) {
        setImmediate(this.flushIfIdle);
      }
    });
  }

  private readonly flushIfIdle = (): void => {
    if (this.runningCount === 0) this.flushAllBatches();
    else this.delayTimer ??= setTimeout(this.flushAllBatches, MAX_DELAY_MS);
  };

  private readonly flushAllBatches = (): void => {
    clearTimeout(this.delayTimer);
    this.delayTimer = undefined;
    this.redis.writeTogether(() => this.unsentBatches.forEach((batch) => this.flushBatch(batch)));
  };

  private flushBatch(batch: Batch<Item, Result>): void {
    this.unsentBatches.delete(batch);
    void this.sendItems(batch, batch.pendingItems.splice(0));
  }

  private async sendItems(
    batch: Batch<Item, Result>,
    pendingItems: PendingItem<Item, Result>[],
  ): Promise<void> {
    this.runningCount++;
    try {
      const results = await batch.send(pendingItems.map(({ item }) => item));
      results.forEach((result, index) => pendingItems[index]?.resolve(result));
    } catch (error) {
      const shouldIsolate = pendingItems.length > 1 && !(error instanceof StoreUnavailableError);
      // The failed script was rolled back. Sent one by one, only the item that caused it fails.
      for (const pendingItem of pendingItems) {
        if (shouldIsolate) void this.sendItems(batch, [pendingItem]);
        else pendingItem.reject(error);
      }
    }
    if (--this.runningCount === 0 && this.unsentBatches.size > 0) setImmediate(this.flushIfIdle);
  }
}
