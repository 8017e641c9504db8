import { type Shard, SHARDS } from '../../../infrastructure/redis/shards.js';

/** A session's id encodes its shard, so it is found even after its workspace changes fleets. */
const SESSION_ID = /^s_(\d)[\da-f]{24}$/;

/** The prefix of a shard's session ids. `Sessions.startSession` appends the rest. */
export function getSessionIdPrefix(shard: Shard): string {
  return `s_${SHARDS.indexOf(shard)}`;
}

/** Session ids are stored in lower case, and accepted in any. */
export function normalizeSessionId(id: string): string {
  return id.trim().toLowerCase();
}

export function getSessionShard(id: string): Shard | undefined {
  return SHARDS[Number(SESSION_ID.exec(id)?.[1])];
}
