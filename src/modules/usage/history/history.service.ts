import { Injectable } from '@nestjs/common';
import type { OwnerFilter } from '../../../common/dto/operator-filter.dto.js';
import { toTimeRange } from '../../../common/dto/time-range-query.dto.js';
import { createPage, type Page, parseCursor } from '../../../common/pagination.js';
import { CpuBudgetService } from '../../../infrastructure/cpu-budget.service.js';
import { parseTicketId } from '../../seat-queue/tickets/ticket-keys.service.js';
import type { HistoryQueryDto } from './dto/history.dto.js';
import { HistoryWriterService } from './history-writer.service.js';
import { getIdPrefix, type HistoryRowEntity } from './history.entity.js';
import { HistoryRepository, type RowRef } from './history.repository.js';
import { AuditRecorderService } from '../../../infrastructure/audit/audit-recorder.service.js';

/** The id of a page's last row. */
const CURSOR_PATTERN = /^([\da-z]{31})$/;

@Injectable()
export class HistoryService {
  constructor(
    private readonly repository: HistoryRepository,
    private readonly writer: HistoryWriterService,
    private readonly cpuBudget: CpuBudgetService,
    private readonly audit: AuditRecorderService,
  ) {}

  /** Newest first. */
  async list(owner: OwnerFilter, query: HistoryQueryDto): Promise<Page<HistoryRowEntity>> {
    const { fromMs, toMs } = toTimeRange(query);
    const toId = getIdPrefix(toMs);
    const [cursorId = toId] = parseCursor(query.cursor, CURSOR_PATTERN);
    const filter = {
      ...owner,
      subject: query.subject,
      ticketKey: parseTicketId(query.ticket),
      afterId: getIdPrefix(fromMs),
      beforeId: cursorId < toId ? cursorId : toId,
    };
    const rows = await this.repository.listRows(filter, query.limit + 1);
    return createPage(rows, query.limit, ({ id }) => id);
  }

  /** Deletes the subject's rows, including those that are still in Redis. */
  async erase(owner: OwnerFilter, subject: string): Promise<void> {
    await this.writer.copyPending(owner.workspaceId);
    while (
      await this.repository.deleteBatch({ ...owner, subject }, (rows) => this.recordErasure(rows))
    ) {
      await this.cpuBudget.acquire('history');
    }
  }

  /** Omits the subject, which the audit log would otherwise retain after its erasure. */
  private async recordErasure(rows: RowRef[]): Promise<void> {
    for (const [workspaceId, { length }] of Map.groupBy(rows, (row) => row.workspaceId)) {
      const after = { id: workspaceId, workspaceId, fields: { erased_rows: length } };
      await this.audit.record('history.erased', { after });
    }
  }
}
