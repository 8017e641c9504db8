import type { Connection } from '../../../../infrastructure/redis/connect.js';
import type { RedisService } from '../../../../infrastructure/redis/redis.service.js';
import { loadScript } from '../../../../infrastructure/redis/script.js';
import { type Shard, SHARDS } from '../../../../infrastructure/redis/shards.js';
import { StoreUnavailableError } from '../../../../common/errors/store-unavailable-error.js';
import type { OutboxEvent } from '../channel.js';

export const ENTRIES_PER_READ = 100;
const BLOCK_MS = 2000;

export interface AckBatch {
  finishedEntryIds: string[];
  /** By entry id, for entries that stay in the outbox. */
  ackedDeliveryIds: Record<string, string[]>;
}

const ackScript = loadScript<AckBatch, true>(new URL('lua/ack.lua', import.meta.url));

/** Parses an entry's events. `also` lists further subjects of an otherwise identical event. */
export function parseEvents(json: string): OutboxEvent[] {
  const storedEvents = JSON.parse(json) as (OutboxEvent & { also?: string[] })[];
  return storedEvents.flatMap((storedEvent) => {
    if (!storedEvent.also) return storedEvent;
    const { also, ...event } = storedEvent;
    return [event, ...also.map((subject) => ({ ...event, subject }))];
  });
}

/** Reads and acknowledges the entries of one shard's outbox stream. */
export class OutboxStore {
  readonly shardIndex: number;
  private readonly key: string;
  private reader: Connection | undefined;

  constructor(
    private readonly redis: RedisService,
    readonly shard: Shard,
  ) {
    this.shardIndex = SHARDS.indexOf(shard);
    this.key = `${shard}outbox`;
  }

  /** Returns the entries after `entryId`, blocking for up to `BLOCK_MS` until there is one. */
  async readAfter(entryId: string): Promise<{ id: string; json: string }[]> {
    const reader = (this.reader ??= this.redis.createBlockingConnection());
    // A read on a half-open connection would hang. After a reconnect, ioredis resends it.
    const reconnect = (): unknown => reader.status === 'ready' && reader.disconnect(true);
    const reconnectTimer = setInterval(reconnect, BLOCK_MS * 3).unref();
    const streams = await reader
      .xread('COUNT', ENTRIES_PER_READ, 'BLOCK', BLOCK_MS, 'STREAMS', this.key, entryId)
      .catch((cause: unknown) => {
        throw new StoreUnavailableError('Redis', cause);
      })
      .finally(() => clearInterval(reconnectTimer));
    return streams?.[0]?.[1].map(([id, [, json = '[]']]) => ({ id, json })) ?? [];
  }

  /** Returns the JSON of an entry's events, which is an empty list if Redis has lost the entry. */
  async readEntry(entryId: string): Promise<string> {
    const [entry] = await this.redis.sendCommand((client) =>
      client.xrange(this.key, entryId, entryId),
    );
    return entry?.[1][1] ?? '[]';
  }

  /** Returns the ids of the entry's deliveries that a previous lease holder acknowledged. */
  async getAckedDeliveryIds(entryId: string): Promise<Set<string>> {
    const key = `${this.key}:settled:${entryId}`;
    return new Set(await this.redis.sendCommand((client) => client.smembers(key)));
  }

  async acknowledge(batch: AckBatch): Promise<void> {
    await this.redis.runScript(ackScript, this.shard, batch);
  }

  /** Returns the time of the oldest entry, or Infinity if the outbox is empty. */
  async getOldestEntryMs(): Promise<number> {
    const [first] = await this.redis.sendCommand((client) =>
      client.xrange(this.key, '-', '+', 'COUNT', 1),
    );
    return first ? parseInt(first[0]) : Infinity;
  }
}
