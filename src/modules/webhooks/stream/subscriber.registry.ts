import { Injectable } from '@nestjs/common';
import { EventEmitter2 } from '@nestjs/event-emitter';
import { CacheFactory } from '../../../infrastructure/cache/cache.factory.js';
import type { RowCache } from '../../../infrastructure/cache/row-cache.js';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { loadScript } from '../../../infrastructure/redis/script.js';
import { type Shard, getShard, SHARDS } from '../../../infrastructure/redis/shards.js';

/** Emitted with the workspace id, on the node that added or removed a subscriber. */
export const STREAM_SUBSCRIBERS_CHANGED = 'webhook-stream.subscribers-changed';

export const MAX_SUBSCRIBERS_PER_WORKSPACE = 5;
/** A registration that is not renewed, as when its node is killed, expires after this time. */
export const REGISTRATION_TTL_MS = 15_000;

const registerSubscriber = loadScript<
  { workspace: string; subscriberId: string; ttlMs: number; maxCount: number },
  'added' | 'renewed' | 'full'
>(new URL('lua/register-subscriber.lua', import.meta.url));

/** The same key as in `lua/subscriber-key.lua`. */
const getSubscribersKey = (shard: Shard, workspaceId: string): string =>
  `${shard}listeners:${workspaceId}`;

/**
 * Tracks each workspace's stream subscribers across all nodes. Every shard has a copy, because the
 * scripts of a walk-in queue with no `webhook_url` emit events only while a subscriber exists.
 */
@Injectable()
export class SubscriberRegistry {
  private readonly cache: RowCache<boolean>;

  constructor(
    private readonly redis: RedisService,
    private readonly eventEmitter: EventEmitter2,
    caches: CacheFactory,
  ) {
    this.cache = caches.create('listeners', async (workspaceId) => {
      const key = getSubscribersKey(getShard(workspaceId), workspaceId);
      return (await redis.sendCommand((client) => client.exists(key))) > 0;
    });
  }

  hasSubscribers(workspaceId: string): Promise<boolean> {
    return this.cache.get(workspaceId) as Promise<boolean>;
  }

  /** Adds or renews a registration. Returns false at `MAX_SUBSCRIBERS_PER_WORKSPACE`. */
  async register(workspaceId: string, subscriberId: string): Promise<boolean> {
    const input = {
      workspace: workspaceId,
      subscriberId,
      ttlMs: REGISTRATION_TTL_MS,
      maxCount: MAX_SUBSCRIBERS_PER_WORKSPACE,
    };
    const results = await Promise.all(
      SHARDS.map((shard) => this.redis.runScript(registerSubscriber, shard, input)),
    );
    if (results.includes('added')) await this.emitChange(workspaceId);
    return !results.includes('full');
  }

  async unregister(workspaceId: string, subscriberId: string): Promise<void> {
    await this.redis.sendCommand((client) =>
      Promise.all(
        SHARDS.map((shard) => client.zrem(getSubscribersKey(shard, workspaceId), subscriberId)),
      ),
    );
    await this.emitChange(workspaceId);
  }

  private async emitChange(workspaceId: string): Promise<void> {
    await this.cache.invalidate(workspaceId);
    await this.eventEmitter.emitAsync(STREAM_SUBSCRIBERS_CHANGED, workspaceId);
  }
}
