import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { CpuBudgetService } from '../../../infrastructure/cpu-budget.service.js';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { toArray } from '../../../infrastructure/redis/script.js';
import { type Shard, SHARDS } from '../../../infrastructure/redis/shards.js';
import {
  ackVisits,
  listVisitStreams,
  type LoggedVisit,
  readVisits,
  type VisitBatch,
} from '../../seat-queue/store/usage-scripts.js';
import { getIdPrefix, HISTORY_RETENTION_MS } from './history.entity.js';
import { type HistoryEntry, HistoryRepository } from './history.repository.js';

/** Copies finished visits from Redis to SQL, and deletes expired rows. Any nodes may do so concurrently. */
@Injectable()
export class HistoryWriterService {
  constructor(
    private readonly redis: RedisService,
    private readonly repository: HistoryRepository,
    private readonly cpuBudget: CpuBudgetService,
  ) {}

  /** Copies one batch of the shard's visits. Returns whether more may be due. */
  async copyBatch(shard: Shard): Promise<boolean> {
    const { batches, hasMore } = await this.redis.runScript(readVisits, shard, {});
    if (Array.isArray(batches)) await this.saveBatches(shard, batches);
    return hasMore;
  }

  /** Copies every visit that has finished so far: in one workspace, or in all. */
  async copyPending(workspaceId: string | undefined): Promise<void> {
    for (const shard of SHARDS) {
      const workspaceIds = workspaceId
        ? [workspaceId]
        : toArray(await this.redis.runScript(listVisitStreams, shard, {}));
      for (const workspace of workspaceIds) await this.copyStream(shard, workspace);
    }
  }

  /** Deletes one batch of expired rows, or of a deleted workspace's. Returns whether more may remain. */
  async pruneBatch(nowMs: number): Promise<boolean> {
    const beforeId = getIdPrefix(nowMs - HISTORY_RETENTION_MS);
    return (await this.repository.deleteBatch({ beforeId })) || this.repository.deleteOrphanBatch();
  }

  private async copyStream(shard: Shard, workspace: string): Promise<void> {
    let startMs: number | undefined;
    for (;;) {
      const result = await this.redis.runScript(readVisits, shard, { workspace });
      const [batch] = result.batches as [VisitBatch];
      const [firstEntry] = toArray(batch.entries);
      startMs ??= result.redisMs;
      if (!firstEntry) return;
      await this.saveBatches(shard, [batch]);
      if (parseInt(firstEntry[0]) > startMs) return;
    }
  }

  private async saveBatches(shard: Shard, batches: VisitBatch[]): Promise<void> {
    await this.cpuBudget.acquire('history');
    await this.repository.append(shard, batches.flatMap(toHistoryEntries));
    const acks = batches.map(({ workspace, entries }) => ({
      workspace,
      ids: toArray(entries).map(([id]) => id),
    }));
    await this.redis.runScript(ackVisits, shard, { acks });
  }
}

function toHistoryEntries({ workspace, entries }: VisitBatch): HistoryEntry[] {
  // Stream ids are unique only within one stream.
  const idSuffix = randomBytes(4).toString('hex');
  return toArray(entries).map(([streamId, row]) => {
    const [fleetId, outcome, endedMs, joinedMs, ticketKey, sessionId, seatedMs, subject, persona] =
      JSON.parse(row) as LoggedVisit;
    const [addedMs, sequence] = streamId.split('-').map(Number) as [number, number];
    const entryId = getIdPrefix(addedMs) + sequence.toString(36).padStart(5, '0');
    return {
      id: getIdPrefix(endedMs) + entryId + idSuffix,
      entryId,
      workspaceId: workspace,
      fleetId,
      ticketKey: ticketKey || null,
      sessionId: sessionId || null,
      subject: subject || null,
      persona: persona || null,
      joinedMs,
      seatedMs: seatedMs || null,
      endedMs,
      outcome,
    };
  });
}
