import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { Batch, ScriptBatcher } from '../../../infrastructure/redis/script-batcher.js';
import { getShard, type Shard, SHARDS } from '../../../infrastructure/redis/shards.js';
import type { FleetEntity } from '../../fleet-config/fleet.entity.js';
import * as scripts from './seat-scripts.js';
import { getSessionIdPrefix } from './session-ids.js';

/** Larger batches are cheaper, but make Node.js and Redis run serially instead of in parallel. */
const BATCH_SIZE = 22;

export interface PollResponse {
  result: scripts.PollResult | scripts.StaleRevision;
  /** The script's `nowMs`. */
  nowMs: number;
}

interface TicketPoll {
  poll: scripts.Poll;
  ticketKey: string;
}

/** Joins are batched separately from polls, so that a Redis at `maxmemory` rejects only joins. */
type ShardBatches = Record<'polls' | 'joins', Batch<TicketPoll, PollResponse>>;

/** Runs status reads and admission requests, in batches. */
@Injectable()
export class PollBatcherService {
  private readonly batcher: ScriptBatcher<TicketPoll, PollResponse>;
  private readonly batchesByShardIndex: ShardBatches[] = SHARDS.map((shard) => ({
    polls: new Batch((polls) => this.sendPolls(scripts.poll, shard, polls)),
    joins: new Batch((polls) => this.sendPolls(scripts.pollAndJoin, shard, polls)),
  }));
  /** Avoids hashing the fleet id on every poll. */
  private readonly batchesByFleet = new WeakMap<FleetEntity, ShardBatches>();

  constructor(private readonly redis: RedisService) {
    this.batcher = new ScriptBatcher(redis, BATCH_SIZE);
  }

  /** If the result is a `StaleRevision`, the caller must sync the fleet and poll again. */
  enqueuePoll(fleet: FleetEntity, poll: scripts.Poll, ticketKey: string): Promise<PollResponse> {
    const batches = this.batchesByFleet.getOrInsertComputed(fleet, this.findBatches);
    return this.batcher.enqueueItem(poll.join ? batches.joins : batches.polls, { poll, ticketKey });
  }

  private readonly findBatches = ({ id }: FleetEntity): ShardBatches =>
    this.batchesByShardIndex[SHARDS.indexOf(getShard(id))] as ShardBatches;

  private async sendPolls(
    script: typeof scripts.poll,
    shard: Shard,
    polls: TicketPoll[],
  ): Promise<PollResponse[]> {
    const sessionPrefix = getSessionIdPrefix(shard);
    const input = { polls: groupPolls(polls), sessionPrefix, nonce: randomUUID() };
    const { results, nowMs } = await this.redis.runScript(script, shard, input);
    return results.map((result) => ({ result, nowMs }));
  }
}

/** Merges consecutive equal polls, so that Redis decodes them once and reads their tickets together. */
function groupPolls(polls: TicketPoll[]): scripts.PollGroup[] {
  const groups: scripts.PollGroup[] = [];
  for (const { poll, ticketKey } of polls) {
    const group = groups.at(-1);
    const isRepeat = group?.[0].workspace === poll.workspace && isDeepStrictEqual(group[0], poll);
    if (isRepeat) group[1].push(ticketKey);
    else groups.push([poll, [ticketKey]]);
  }
  return groups;
}
