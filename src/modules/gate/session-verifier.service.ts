import { Injectable } from '@nestjs/common';
import { StoreUnavailableError } from '../../common/errors/store-unavailable-error.js';
import { withTimeout } from '../../common/with-timeout.js';
import { createLruCache } from '../../infrastructure/cache/lru-cache.js';
import { RedisService } from '../../infrastructure/redis/redis.service.js';
import { Batch, ScriptBatcher } from '../../infrastructure/redis/script-batcher.js';
import type { Shard } from '../../infrastructure/redis/shards.js';
import type { GateHeartbeat } from '../seat-queue/store/seat-scripts.js';
import { getSessionShard } from '../seat-queue/store/session-ids.js';
import { SessionStore } from '../seat-queue/store/session.store.js';

const BATCH_SIZE = 32;
/** Every request to the guarded site waits for `verify`, so it waits only this long for Redis. */
const REDIS_TIMEOUT_MS = 500;
const MAX_ENDED_SESSIONS = 100_000;

/** Checks that gate sessions are live, with one script call for those that arrive together. */
@Injectable()
export class SessionVerifierService {
  private readonly batcher: ScriptBatcher<GateHeartbeat, void>;
  private readonly batchesByShard = new Map<Shard, Batch<GateHeartbeat, void>>();
  /** Keeps a session that is known to have ended from passing while Redis is down. */
  private readonly endedSessionIds = createLruCache<1>({
    maxSize: MAX_ENDED_SESSIONS,
    sizeCalculation: () => 1,
  });

  constructor(
    private readonly sessionStore: SessionStore,
    redis: RedisService,
  ) {
    this.batcher = new ScriptBatcher(redis, BATCH_SIZE);
  }

  /** Records a heartbeat, and returns whether the session is live. True if Redis cannot tell. */
  async verifySession(heartbeat: GateHeartbeat): Promise<boolean> {
    const shard = getSessionShard(heartbeat.session);
    if (!shard || this.endedSessionIds.has(heartbeat.session)) return false;
    const batch = this.batchesByShard.getOrInsertComputed(shard, () => this.createBatch(shard));
    await this.batcher.enqueueItem(batch, heartbeat);
    return !this.endedSessionIds.has(heartbeat.session);
  }

  private createBatch(shard: Shard): Batch<GateHeartbeat, void> {
    return new Batch(async (heartbeats) => {
      await withTimeout(REDIS_TIMEOUT_MS, this.sendHeartbeats(shard, heartbeats), () => undefined);
      return heartbeats.map(() => undefined);
    });
  }

  private async sendHeartbeats(shard: Shard, heartbeats: GateHeartbeat[]): Promise<void> {
    try {
      const endedIds = await this.sessionStore.recordGateHeartbeats(shard, heartbeats);
      for (const id of endedIds) this.endedSessionIds.set(id, 1);
    } catch (error) {
      if (!(error instanceof StoreUnavailableError)) throw error;
    }
  }
}
