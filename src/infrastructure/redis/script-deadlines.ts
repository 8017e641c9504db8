import type { Shard } from './shards.js';

/** The timeout of a Redis command. An HTTP request must get its response within two seconds. */
export const COMMAND_TIMEOUT_MS = 1500;

/**
 * A command that times out is not cancelled: a frozen Redis runs it when it resumes, and ioredis
 * resends it after a reconnect. So each script carries a deadline after which it does nothing. The
 * deadline is on Redis's clock, whose offset is measured from replies, since a node's may differ.
 */
export class ScriptDeadlines {
  private readonly offsetsMs = new Map<Shard, number>();

  /** `sentMs` is from `performance.now()`. The first script on a shard has no deadline. */
  getDeadlineMs(shard: Shard, sentMs: number): number | undefined {
    const offsetMs = this.offsetsMs.get(shard);
    return offsetMs && Math.ceil(sentMs + offsetMs + COMMAND_TIMEOUT_MS);
  }

  /** The offset includes the latency to Redis, so a deadline is never early. */
  updateClockOffset(shard: Shard, sentMs: number, redisMs: number): void {
    this.offsetsMs.set(shard, redisMs - sentMs);
  }
}
