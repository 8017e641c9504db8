import { Injectable } from '@nestjs/common';
import type { OwnerFilter } from '../../../common/dto/operator-filter.dto.js';
import { assertFound } from '../../../common/errors/api-error.js';
import { createPage, mapPage, type Page, parseCursor } from '../../../common/pagination.js';
import { FleetRepository } from '../../fleet-config/fleet.repository.js';
import type { IndexedSession } from '../store/lookup-scripts.js';
import { LookupStore } from '../store/lookup.store.js';
import type { Session } from '../store/seat-scripts.js';
import { normalizeSessionId } from '../store/session-ids.js';
import { SessionStore } from '../store/session.store.js';
import type { SubjectPageQueryDto } from '../tickets/ticket-filter.dto.js';
import { AuditRecorderService } from '../../../infrastructure/audit/audit-recorder.service.js';

/** The sort key (see session-index.lua) of a page's last session. */
const CURSOR_PATTERN = /^(\d{14}-\w+)$/;

/** Lists live sessions, and ends them for the operator. */
@Injectable()
export class SessionLookupService {
  constructor(
    private readonly store: LookupStore,
    private readonly sessionStore: SessionStore,
    private readonly fleetRepository: FleetRepository,
    private readonly audit: AuditRecorderService,
  ) {}

  /** Oldest first. */
  async list(
    { fleetId, workspaceId }: OwnerFilter,
    { subject, cursor, limit }: SubjectPageQueryDto,
  ): Promise<Page<Session>> {
    const [afterSortKey = ''] = parseCursor(cursor, CURSOR_PATTERN);
    const isFiltered = (fleetId ?? workspaceId ?? subject) !== undefined;
    let matches: IndexedSession[] = [];
    for (const fleet of isFiltered ? [fleetId] : await this.fleetRepository.listIds()) {
      const filter = { fleet, workspace: workspaceId, subject };
      matches = [...matches, ...(await this.store.listSessions(filter, afterSortKey, limit + 1))]
        .sort((left, right) => (left.sortKey < right.sortKey ? -1 : 1))
        .slice(0, limit + 1);
    }
    const page = createPage(matches, limit, ({ sortKey }) => sortKey);
    return mapPage(page, ({ session }) => session);
  }

  async getOrThrow(fleetId: string, sessionId: string): Promise<Session> {
    const ref = { session: normalizeSessionId(sessionId), owner: fleetId };
    const session = await this.sessionStore.read(ref);
    return assertFound(session && session.fleet === fleetId ? session : null, 'session');
  }

  async end(fleetId: string, sessionId: string): Promise<void> {
    const session = await this.getOrThrow(fleetId, sessionId);
    const { id, workspace: workspaceId, host } = session;
    await this.audit.recordRedisChange('session.ended', {
      intended: { before: { id, workspaceId, fleetId, fields: { pod_host: host } } },
      apply: () => this.sessionStore.end({ session: id, owner: fleetId }, 'false'),
    });
  }
}
