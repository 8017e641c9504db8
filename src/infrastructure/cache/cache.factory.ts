import { Injectable } from '@nestjs/common';
import { DatabaseService } from '../database/database.service.js';
import { OnPendingTask } from '../pending-tasks/pending-task.js';
import { PendingTasksService } from '../pending-tasks/pending-tasks.service.js';
import { PubSubService } from '../redis/pub-sub.service.js';
import { RowCache } from './row-cache.js';

class CacheInvalidationTask {
  static readonly taskType = 'cache.invalidate';

  constructor(
    readonly channel: string,
    readonly key: string,
  ) {}
}

/** Creates row caches that are invalidated across nodes through pub/sub. */
@Injectable()
export class CacheFactory {
  private readonly cachesByChannel = new Map<string, Pick<RowCache<unknown>, 'evict'>>();

  constructor(
    private readonly pubSub: PubSubService,
    private readonly database: DatabaseService,
    private readonly pendingTasks: PendingTasksService,
  ) {}

  create<T>(
    name: string,
    load: (key: string) => Promise<T | null>,
    mayExist?: (key: string) => Promise<boolean>,
  ): RowCache<T> {
    const channel = `anteroom:changed:${name}`;
    const cache = new RowCache(
      (key) => this.database.runOutsideTransaction(() => load(key)),
      (key) => this.pendingTasks.add(new CacheInvalidationTask(channel, key)),
      mayExist,
    );
    this.cachesByChannel.set(channel, cache);
    this.pubSub.subscribe(channel, (key) => cache.evict(key));
    this.pubSub.onReconnect(() => cache.markAllStale());
    this.pubSub.onDisconnected(() => cache.markAllStale());
    return cache;
  }

  @OnPendingTask(CacheInvalidationTask)
  async evictOnEveryNode({ channel, key }: CacheInvalidationTask): Promise<void> {
    this.cachesByChannel.get(channel)?.evict(key);
    await this.pubSub.publish(channel, key);
  }
}
