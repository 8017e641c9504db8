import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { type Script, toArray } from '../../../infrastructure/redis/script.js';
import type { Shard } from '../../../infrastructure/redis/shards.js';
import {
  type EndDeferral,
  endSession,
  type ExtendResult,
  extendSession,
  type GateHeartbeat,
  heartbeatGateSessions,
  heartbeatSession,
  readSession,
  type Session,
  type SessionRef,
} from './seat-scripts.js';
import { getSessionShard } from './session-ids.js';

/** Redis operations on a session. Each returns false if it is not active or has another owner. */
@Injectable()
export class SessionStore {
  constructor(private readonly redis: RedisService) {}

  read(ref: SessionRef): Promise<Session | false> {
    return this.runScript(readSession, ref);
  }

  recordHeartbeat(ref: SessionRef): Promise<Session | false> {
    return this.runScript(heartbeatSession, ref);
  }

  /** Returns the ids of the sessions that are not active. It does not check their owner. */
  async recordGateHeartbeats(shard: Shard, heartbeats: GateHeartbeat[]): Promise<string[]> {
    return toArray(
      (await this.redis.runScript(heartbeatGateSessions, shard, { heartbeats })).endedIds,
    );
  }

  extend(ref: SessionRef): Promise<ExtendResult | false> {
    return this.runScript(extendSession, ref);
  }

  end(ref: SessionRef, defer: EndDeferral): Promise<boolean> {
    return this.runScript(endSession, { ...ref, defer });
  }

  private async runScript<Input extends SessionRef, T>(
    script: Script<Input, T>,
    ref: Input,
  ): Promise<T | false> {
    const shard = getSessionShard(ref.session);
    return shard ? this.redis.runScript(script, shard, ref) : false;
  }
}
