import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

interface Batch<T> {
  items: T[];
  weight: number;
  written: Promise<void>;
  stopWaiting(): void;
}

/** Buffers items for `waitMs` or up to `maxItems`, and writes one batch at a time. */
export class Batcher<T> {
  private openBatch: Batch<T> | undefined;
  private lastWrite: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly limits: { waitMs: number; maxItems: number },
    private readonly write: (items: T[]) => Promise<void>,
  ) {}

  /** Resolves once the item is written. It counts as `weight` items. */
  add(item: T, weight = 1): Promise<void> {
    const batch = (this.openBatch ??= this.createBatch());
    batch.items.push(item);
    batch.weight += weight;
    if (batch.weight >= this.limits.maxItems) {
      batch.stopWaiting();
      this.openBatch = undefined;
    }
    return batch.written;
  }

  /** Resolves once the write of every item added so far has succeeded or failed. */
  async flush(): Promise<void> {
    this.openBatch?.stopWaiting();
    await this.lastWrite;
  }

  private createBatch(): Batch<T> {
    const items: T[] = [];
    const { promise: waitEnded, resolve: stopWaiting }: PromiseWithResolvers<void> =
      Promise.withResolvers();
    const timer = setTimeout(stopWaiting, this.limits.waitMs);
    const written = Promise.all([waitEnded, this.lastWrite]).then(async () => {
      clearTimeout(timer);
      // SQLite writes block the event loop, so yield to pending requests between batches.
      await yieldToEventLoop();
      if (this.openBatch?.items === items) this.openBatch = undefined;
      await this.write(items);
    });
    this.lastWrite = written.catch(() => undefined);
    return { items, weight: 0, written, stopWaiting };
  }
}
