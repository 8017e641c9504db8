import { Injectable } from '@nestjs/common';
import { toTimeRange } from '../../common/dto/time-range-query.dto.js';
import { createPage, type Page, parseCursor } from '../../common/pagination.js';
import type { AuditEntryEntity } from '../../infrastructure/audit/audit-entry.entity.js';
import { AuditEntryRepository } from './audit-entry.repository.js';
import type { AuditLogQueryDto } from './dto/audit-entry.dto.js';

/** The creation time and the id of a page's last entry. */
const CURSOR_PATTERN = /^(\d{1,15})\.(\w+)$/;

@Injectable()
export class AuditLogService {
  constructor(private readonly entries: AuditEntryRepository) {}

  async list(
    { workspaceId, fleetId }: { workspaceId?: string; fleetId?: string },
    query: AuditLogQueryDto,
  ): Promise<Page<AuditEntryEntity>> {
    const { resource_id: resourceId, limit } = query;
    const [cursorMs, cursorId] = parseCursor(query.cursor, CURSOR_PATTERN);
    const before = cursorId ? { createdMs: Number(cursorMs), id: cursorId } : undefined;
    const rows = await this.entries.findNewest(
      { ownerId: workspaceId, workspaceId, fleetId, resourceId, ...toTimeRange(query) },
      { before, count: limit + 1 },
    );
    return createPage(rows, limit, ({ createdMs, id }) => `${createdMs}.${id}`);
  }
}
