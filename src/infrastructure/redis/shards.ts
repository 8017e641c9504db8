import { hash } from 'node:crypto';

/** The prefix of every key on one shard. Its hash tag keeps them on one master of a cluster. */
export type Shard = `anteroom:{${string}}:`;

/**
 * One tag from each sixth of the cluster's slots, so that two, three or six masters share the
 * shards evenly. Stored keys depend on this list: it cannot change without a migration.
 */
const HASH_TAGS = ['ov', 'cw', 'do', 'ao', 'bo', 'ew'];

export const SHARDS: readonly Shard[] = HASH_TAGS.map((tag) => `anteroom:{${tag}}:` as const);

/** The shard that stores the fleet, walk-in queue or rate limit with this id. */
export function getShard(id: string): Shard {
  return SHARDS[hash('sha1', id, 'buffer').readUInt32BE() % SHARDS.length] as Shard;
}
