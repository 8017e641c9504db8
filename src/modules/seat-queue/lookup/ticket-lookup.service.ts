import { Injectable } from '@nestjs/common';
import type { OwnerFilter } from '../../../common/dto/operator-filter.dto.js';
import { ApiError, assertFound } from '../../../common/errors/api-error.js';
import { createPage, type Page, parseCursor } from '../../../common/pagination.js';
import { FleetRepository } from '../../fleet-config/fleet.repository.js';
import { WorkspacesService } from '../../workspaces/workspaces.service.js';
import { WaitEstimatorService } from '../estimation/wait-estimator.service.js';
import type { OrderedTicket } from '../store/lookup-scripts.js';
import { LookupStore } from '../store/lookup.store.js';
import type { TicketPageQueryDto } from '../tickets/ticket-filter.dto.js';
import { formatTicketId, parseTicketId } from '../tickets/ticket-keys.service.js';
import type { LiveTicket } from './dto/lookup.dto.js';
import { AuditRecorderService } from '../../../infrastructure/audit/audit-recorder.service.js';

/** The fleet id and the order of a page's last ticket. */
const CURSOR_PATTERN = /^([\w-]+)\.(-?\d{1,15})$/;

/** Lists, reprioritises and removes live tickets. One outside `owner` is treated as not found. */
@Injectable()
export class TicketLookupService {
  constructor(
    private readonly store: LookupStore,
    private readonly fleetRepository: FleetRepository,
    private readonly workspaces: WorkspacesService,
    private readonly waitEstimator: WaitEstimatorService,
    private readonly audit: AuditRecorderService,
  ) {}

  /** Sorted by fleet, then priority, then arrival. */
  async list(owner: OwnerFilter, query: TicketPageQueryDto): Promise<Page<LiveTicket>> {
    const { subject, limit } = query;
    const [cursorFleetId = '', cursorOrder] = parseCursor(query.cursor, CURSOR_PATTERN);
    if (query.ticket !== undefined) {
      const ticket = await this.find(owner, query.ticket);
      const isMatch = ticket && (subject === undefined || subject === ticket.user?.subject);
      return { data: isMatch ? [ticket] : [], next_cursor: null };
    }

    const matches: (OrderedTicket & { fleet: string })[] = [];
    for (const fleet of await this.listFleetIds(owner)) {
      if (fleet < cursorFleetId || matches.length > limit) continue;
      const tickets = await this.store.findTickets({
        fleet,
        ...(subject === undefined
          ? { workspaces: await this.listWorkspaceIds(owner, fleet) }
          : { subject, workspace: owner.workspaceId }),
        afterOrder: fleet === cursorFleetId ? Number(cursorOrder) : undefined,
        limit: limit + 1 - matches.length,
      });
      matches.push(...tickets.map((ticket) => ({ ...ticket, fleet })));
    }

    const page = createPage(matches, limit, ({ fleet, order }) => `${fleet}.${order}`);
    const data: LiveTicket[] = [];
    for (const [fleet, tickets] of Map.groupBy(page.data, ({ fleet }) => fleet)) {
      data.push(
        ...(await this.describeTickets(
          fleet,
          tickets.map(({ key }) => key),
        )),
      );
    }
    return { ...page, data };
  }

  async getOrThrow(owner: OwnerFilter, ticketId: string): Promise<LiveTicket> {
    return assertFound(await this.find(owner, ticketId), 'ticket');
  }

  async setPriority(owner: OwnerFilter, ticketId: string, priority: number): Promise<LiveTicket> {
    const { fleet, key, workspace, priority: oldPriority } = await this.getOrThrow(owner, ticketId);
    const { maxPriority } = assertFound(await this.workspaces.get(workspace), 'ticket');
    if (priority > maxPriority) {
      const message = `priority ${priority} exceeds the workspace's max_priority (${maxPriority}).`;
      throw new ApiError('priority_not_allowed', message);
    }
    const resource = { id: formatTicketId(key), workspaceId: workspace, fleetId: fleet };
    const intended = {
      before: { ...resource, fields: { priority: oldPriority } },
      after: { ...resource, fields: { priority } },
    };
    await this.audit.recordRedisChange('ticket.updated', {
      intended,
      apply: () => this.store.setTicketPriority({ fleet, ticket: key }, priority),
      getApplied: (isSet) => isSet && intended,
    });
    return this.getOrThrow({ fleetId: fleet }, ticketId);
  }

  async remove(fleetId: string, ticketId: string): Promise<void> {
    const { key, workspace: workspaceId } = await this.getOrThrow({ fleetId }, ticketId);
    const fields = { state: 'expired' };
    await this.audit.recordRedisChange('ticket.removed', {
      intended: { after: { id: formatTicketId(key), workspaceId, fleetId, fields } },
      apply: async () =>
        assertFound(
          (await this.store.removeTicket({ fleet: fleetId, ticket: key })) || null,
          'ticket',
        ),
    });
  }

  private async find(owner: OwnerFilter, ticketId: string): Promise<LiveTicket | undefined> {
    const key = parseTicketId(ticketId);
    if (key === undefined) return undefined;
    for (const fleetId of await this.listFleetIds(owner)) {
      const [ticket] = await this.describeTickets(fleetId, [key]);
      if (ticket && ticket.workspace === (owner.workspaceId ?? ticket.workspace)) return ticket;
    }
    return undefined;
  }

  private async describeTickets(fleetId: string, keys: string[]): Promise<LiveTicket[]> {
    const fleet = await this.fleetRepository.findCached(fleetId);
    if (!fleet) return [];
    const { tickets, nowMs } = await this.store.describeTickets(fleetId, keys);
    const liveTickets: LiveTicket[] = [];
    for (const ticket of tickets) {
      const { workspace: workspaceId, queuePosition } = ticket;
      const request = { fleet, workspaceId, queuePosition, nowMs };
      const etaSeconds = await this.waitEstimator.estimateWaitSeconds(request);
      liveTickets.push({ ...ticket, fleet: fleetId, etaSeconds });
    }
    return liveTickets;
  }

  /** A workspace has tickets only in its current fleet, because a move drains them. */
  private async listFleetIds({ fleetId, workspaceId }: OwnerFilter): Promise<string[]> {
    if (fleetId) return [fleetId];
    if (!workspaceId) return (await this.fleetRepository.listIds()).sort();
    const workspace = await this.workspaces.get(workspaceId);
    return workspace?.fleetId ? [workspace.fleetId] : [];
  }

  private async listWorkspaceIds({ workspaceId }: OwnerFilter, fleetId: string): Promise<string[]> {
    return workspaceId ? [workspaceId] : this.workspaces.listIdsByFleet(fleetId);
  }
}
