import { Injectable } from '@nestjs/common';
import { isConstraintViolation } from '../../../infrastructure/database/database.service.js';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { toArray } from '../../../infrastructure/redis/script.js';
import { getShard } from '../../../infrastructure/redis/shards.js';
import type { EntryRecord } from '../store/entry.js';
import { scripts } from '../store/walk-in-scripts.js';
import { toVisit } from './visit.entity.js';
import { VisitRepository } from './visit.repository.js';

interface QueueRef {
  id: string;
  workspaceId: string;
}

/** Copies changed entries from Redis to SQL. Redis keeps each change until SQL has committed it. */
@Injectable()
export class VisitWriterService {
  constructor(
    private readonly redis: RedisService,
    private readonly visits: VisitRepository,
  ) {}

  /** Writes every change made before the call. Safe to run concurrently, and to interrupt. */
  async writeChanges(queue: QueueRef): Promise<void> {
    let cursor: string | undefined = '0';
    let written: EntryRecord[] = [];
    do {
      const batch = await this.scanUnreported(queue, cursor, written);
      // HSCAN may return a field twice, and PostgreSQL cannot update a row twice in a statement.
      written = [...new Map(batch.entries.map((entry) => [entry.id, entry])).values()];
      if (written.length > 0) await this.upsertVisits(queue, written);
      cursor = batch.cursor === '0' ? undefined : batch.cursor;
    } while (cursor !== undefined || written.length > 0);
  }

  private async scanUnreported(
    { id: queueId }: QueueRef,
    cursor: string | undefined,
    writtenEntries: EntryRecord[],
  ): Promise<{ cursor: string; entries: EntryRecord[] }> {
    const written = writtenEntries.map(({ id, revision }) => ({ id, revision }));
    const input = { queueId, cursor, written };
    const batch = await this.redis.runScript(scripts.scanUnreported, getShard(queueId), input);
    return { cursor: batch.cursor, entries: toArray(batch.entries) };
  }

  private async upsertVisits({ id, workspaceId }: QueueRef, entries: EntryRecord[]): Promise<void> {
    const rows = entries.map((entry) => ({
      queueId: id,
      createdMs: entry.createdMs,
      entryId: entry.id,
      workspaceId,
      revision: entry.revision ?? 0,
      visit: toVisit(entry),
    }));
    await this.visits.upsert(rows).catch((error: unknown) => {
      // The foreign key fails if the queue has been deleted, and its report with it.
      if (!isConstraintViolation(error)) throw error;
    });
  }
}
