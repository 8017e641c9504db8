import { Injectable } from '@nestjs/common';
import { createLruCache } from '../../../infrastructure/cache/lru-cache.js';
import { canAccessWorkspace, type Principal } from '../../auth/principal.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import { WorkspacesService } from '../../workspaces/workspaces.service.js';
import { TicketStore } from '../store/ticket.store.js';

const MAX_CACHED_TICKETS = 200_000;

/** Finds a ticket's workspace, for a credential that is bound to none and sent no `workspace_id`. */
@Injectable()
export class TicketWorkspaceService {
  /** A ticket key never changes workspace, so only its first read costs an additional script call. */
  private readonly cache = createLruCache<{ workspaceId: string }>({
    maxSize: MAX_CACHED_TICKETS,
    sizeCalculation: () => 1,
  });

  constructor(
    private readonly workspaces: WorkspacesService,
    private readonly ticketStore: TicketStore,
  ) {}

  /** Returns undefined if the ticket is unknown, or `principal` cannot access its workspace. */
  async resolveWorkspace(
    principal: Principal,
    ticketKey: string,
  ): Promise<WorkspaceEntity | undefined> {
    const workspaceId =
      this.cache.get(ticketKey)?.workspaceId ?? (await this.searchFleets(principal, ticketKey));
    const workspace = workspaceId && (await this.workspaces.get(workspaceId));
    return workspace && canAccessWorkspace(principal, workspace) ? workspace : undefined;
  }

  private async searchFleets(
    { grants = [] }: Principal,
    ticketKey: string,
  ): Promise<string | undefined> {
    for (const { accountId } of grants) {
      for (const fleetId of await this.workspaces.listFleetIds(accountId)) {
        const workspaceId = await this.ticketStore.findWorkspaceId(fleetId, ticketKey);
        if (!workspaceId) continue;
        this.cache.set(ticketKey, { workspaceId });
        return workspaceId;
      }
    }
    return undefined;
  }
}
