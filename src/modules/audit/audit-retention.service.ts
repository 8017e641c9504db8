import { setImmediate } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { PeriodicService } from '../../infrastructure/periodic.service.js';
import { ClockService } from '../../infrastructure/redis/clock.service.js';
import { AuditEntryRepository } from './audit-entry.repository.js';

const DAY_MS = 86_400_000;
const RETENTION_MS = 400 * DAY_MS;
const MAX_ENTRIES_PER_OWNER = 100_000;
const PRUNE_INTERVAL_MS = 600_000;

/** Bounds the audit log by age and by count. Every node prunes, which is idempotent. */
@Injectable()
export class AuditRetentionService extends PeriodicService {
  constructor(
    private readonly entries: AuditEntryRepository,
    private readonly clock: ClockService,
  ) {
    super(PRUNE_INTERVAL_MS);
  }

  async pruneEntries(maxRowCount = MAX_ENTRIES_PER_OWNER): Promise<void> {
    const nowMs = this.clock.nowMs();
    await this.entries.deleteEntries({ toMs: nowMs - RETENTION_MS });
    // Only an owner with recent entries can have exceeded maxRowCount.
    for (const ownerId of await this.entries.listOwnerIds(nowMs - DAY_MS)) {
      const page = { skip: maxRowCount - 1, count: 1 };
      const [oldestKept] = await this.entries.findNewest({ ownerId }, page);
      if (oldestKept) await this.entries.deleteEntries({ ownerId }, oldestKept);
      await setImmediate();
    }
  }

  protected runPeriodicWork(): Promise<void> {
    return this.pruneEntries();
  }
}
