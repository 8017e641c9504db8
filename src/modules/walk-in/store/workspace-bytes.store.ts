import { Injectable } from '@nestjs/common';
import { createLruCache } from '../../../infrastructure/cache/lru-cache.js';
import { Config } from '../../../infrastructure/config/config.js';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { getShard, type Shard, SHARDS } from '../../../infrastructure/redis/shards.js';
import type { QueueConfig } from './queue-config.js';

const MAX_WORKSPACE_COUNT = 10_000;
const REFRESH_INTERVAL_MS = 1000;
/** Above this share of the limit on the other shards, a join waits for their current counts. */
const FRESH_READ_SHARE = 0.1;

interface WorkspaceBytes {
  byShard: Map<Shard, number>;
  refreshedMs: number;
}

/**
 * Applies `WALK_IN_MAX_MIB` across shards. A script knows only its own shard's count, so it is given
 * the limit minus this node's copy of the other counts.
 */
@Injectable()
export class WorkspaceBytesStore {
  private readonly workspaces = createLruCache<WorkspaceBytes>({ max: MAX_WORKSPACE_COUNT });

  constructor(
    private readonly redis: RedisService,
    private readonly config: Config,
  ) {}

  /** The most bytes that the workspace may have on the queue's shard. */
  async getShardLimit({ id, workspaceId }: QueueConfig): Promise<number> {
    const shard = getShard(id);
    const maxBytes = this.config.walkInMaxMib * 2 ** 20;
    const usage = this.getUsage(workspaceId);
    const sumOtherShards = (): number =>
      SHARDS.reduce(
        (sum, other) => sum + (other === shard ? 0 : (usage.byShard.get(other) ?? 0)),
        0,
      );

    if (sumOtherShards() > maxBytes * FRESH_READ_SHARE) await this.refresh(workspaceId, usage);
    else if (performance.now() - usage.refreshedMs > REFRESH_INTERVAL_MS) {
      void this.refresh(workspaceId, usage);
    }
    return maxBytes - sumOtherShards();
  }

  recordShardBytes({ id, workspaceId }: QueueConfig, byteCount: number): void {
    this.getUsage(workspaceId).byShard.set(getShard(id), byteCount);
  }

  private getUsage(workspaceId: string): WorkspaceBytes {
    const usage = this.workspaces.get(workspaceId) ?? {
      byShard: new Map(),
      refreshedMs: -Infinity,
    };
    this.workspaces.set(workspaceId, usage);
    return usage;
  }

  /** An unreachable shard keeps its last count, so that it fails no join on another shard. */
  private async refresh(workspaceId: string, usage: WorkspaceBytes): Promise<void> {
    usage.refreshedMs = performance.now();
    await Promise.allSettled(
      SHARDS.map(async (shard) => {
        const key = `${shard}walk-in-bytes:${workspaceId}`;
        usage.byShard.set(shard, Number(await this.redis.sendCommand((client) => client.get(key))));
      }),
    );
  }
}
