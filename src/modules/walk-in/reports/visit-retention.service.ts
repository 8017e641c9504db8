import { Injectable } from '@nestjs/common';
import { PeriodicService } from '../../../infrastructure/periodic.service.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import { VisitRepository } from './visit.repository.js';

export const VISIT_RETENTION_MS = 400 * 86_400_000;
const MAX_VISITS_PER_WORKSPACE = 1_000_000;
const PRUNE_INTERVAL_MS = 3_600_000;

/** Bounds the report's rows by age and by count. Every node prunes, which is idempotent. */
@Injectable()
export class VisitRetentionService extends PeriodicService {
  constructor(
    private readonly visits: VisitRepository,
    private readonly clock: ClockService,
  ) {
    super(PRUNE_INTERVAL_MS);
  }

  async pruneVisits(maxRowCount = MAX_VISITS_PER_WORKSPACE): Promise<void> {
    for (const workspaceId of await this.visits.listWorkspaceIds()) {
      await this.visits.prune(workspaceId, this.clock.nowMs() - VISIT_RETENTION_MS, maxRowCount);
    }
  }

  protected runPeriodicWork(): Promise<void> {
    return this.pruneVisits();
  }
}
