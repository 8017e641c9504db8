import { createHash, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { ApiError } from '../../common/errors/api-error.js';
import { RedisService } from '../../infrastructure/redis/redis.service.js';
import { loadScript, withOomRejection } from '../../infrastructure/redis/script.js';
import { getShard } from '../../infrastructure/redis/shards.js';
import { normalizeClientIp } from './client-ip.js';
import type { JoinClient } from './join-client.js';
import { LoadShedderService } from './load-shedder.service.js';

interface JoinInput {
  clientKey: string;
  joinId: string;
  perMinute: number;
}

const countJoin = withOomRejection(
  loadScript<JoinInput, number>(new URL('lua/count-join.lua', import.meta.url)),
);
const refundJoin = loadScript<JoinInput, number>(new URL('lua/refund-join.lua', import.meta.url));

/** Limits new tickets, sessions and entries by this node's load, and per client over all nodes. */
@Injectable()
export class JoinRateLimiterService {
  constructor(
    private readonly redis: RedisService,
    private readonly loadShedder: LoadShedderService,
  ) {}

  /**
   * Runs `join` and counts it toward the client's limit, or throws `unavailable` or `rate_limit`.
   * The count is refunded if `isCreated(result)` is false: the join was rejected or was a replay.
   */
  async runJoin<Result>(
    client: JoinClient,
    join: () => Promise<Result>,
    isCreated: (result: Result) => boolean,
  ): Promise<Result> {
    this.loadShedder.rejectJoinIfOverloaded();
    if (!client.limit) return join();

    const { id, perMinute } = client.limit;
    const input = { clientKey: `${id}:${hashClient(client)}`, joinId: randomUUID(), perMinute };
    const shard = getShard(input.clientKey);
    const retryAfterMs = await this.redis.runScript(countJoin, shard, input);
    if (retryAfterMs > 0) {
      const message = `This client is at its limit of ${perMinute} joins a minute.`;
      throw new ApiError('rate_limit', message, { retryAfterS: Math.ceil(retryAfterMs / 1000) });
    }

    const result = await join();
    // If the refund fails, the join leaves the sliding window after a minute.
    if (!isCreated(result)) await this.redis.runScript(refundJoin, shard, input).catch(() => 0);
    return result;
  }
}

/** Hashed, so that Redis stores no subject or address, and no key contains client-supplied text. */
function hashClient({ subject, ip, scope }: JoinClient): string {
  const identity = subject ? ['subject', subject] : ['network', normalizeClientIp(ip)];
  return createHash('sha1')
    .update(JSON.stringify([identity, scope]))
    .digest('base64url');
}
