import { Injectable } from '@nestjs/common';
import type { OwnerFilter } from '../../../common/dto/operator-filter.dto.js';
import { toTimeRange } from '../../../common/dto/time-range-query.dto.js';
import { createValidationError } from '../../../common/errors/api-error.js';
import { createPage, type Page, parseCursor } from '../../../common/pagination.js';
import { CpuBudgetService } from '../../../infrastructure/cpu-budget.service.js';
import type { AdminUsageQueryDto } from './dto/usage.dto.js';
import { addFigures } from './usage-figures.js';
import type { UsageEntity } from './usage.entity.js';
import { type UsageKey, UsageRepository, type UsageSelection } from './usage.repository.js';

/** The start, owner id and last fleet id of a page's last row. */
const CURSOR_PATTERN = /^(\d{1,15})\.([\w-]+)\.([\w-]+)$/;
const BATCH_SIZE = 250;

/** Reads stored usage, oldest first. */
@Injectable()
export class UsageService {
  constructor(
    private readonly repository: UsageRepository,
    private readonly cpuBudget: CpuBudgetService,
  ) {}

  async list(owner: OwnerFilter, query: AdminUsageQueryDto): Promise<Page<UsageEntity>> {
    const rows: UsageEntity[] = [];
    for await (const row of this.streamRows(owner, query)) if (rows.push(row) > query.limit) break;
    return createPage(rows, query.limit, (row) => `${row.startMs}.${row.ownerId}.${row.fleetId}`);
  }

  /** Validates `query` at once, and then reads in batches as the rows are consumed. */
  streamRows(
    { workspaceId, fleetId }: OwnerFilter,
    query: AdminUsageQueryDto,
  ): AsyncIterable<UsageEntity> {
    const { group_by: ownerKind = 'workspace', interval = 'hour' } = query;
    if (ownerKind === 'fleet' && workspaceId) {
      throw createValidationError('workspace_id', 'cannot be combined with group_by=fleet');
    }
    const { fromMs, toMs } = toTimeRange(query);
    const [startMs = fromMs, ownerId = '', lastFleetId = ''] = parseCursor(
      query.cursor,
      CURSOR_PATTERN,
    );
    return this.readMergedRows(
      { series: `${ownerKind}:${interval}`, ownerId: workspaceId, fleetId, toMs },
      { startMs: Number(startMs), ownerId, fleetId: lastFleetId },
    );
  }

  /** A workspace that moved has a stored row for each of its fleets, which this merges. */
  private async *readMergedRows(
    selection: UsageSelection,
    after: Omit<UsageKey, 'series'>,
  ): AsyncGenerator<UsageEntity> {
    let previous: UsageEntity | undefined;
    let batch: UsageEntity[];
    do {
      await this.cpuBudget.acquire(selection.ownerId ?? 'usage');
      batch = await this.repository.listRows(selection, previous ?? after, BATCH_SIZE);
      for (const row of batch) {
        if (previous?.startMs === row.startMs && previous.ownerId === row.ownerId) {
          Object.assign(row, addFigures(previous, row));
        } else if (previous) yield previous;
        previous = row;
      }
    } while (batch.length === BATCH_SIZE);
    if (previous) yield previous;
  }
}
