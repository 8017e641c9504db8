import { Injectable } from '@nestjs/common';
import type { Page } from '../../common/pagination.js';
import type { SearchRequest } from '../../common/search.js';
import { OnPendingTask } from '../../infrastructure/pending-tasks/pending-task.js';
import type { FleetEntity } from '../fleet-config/fleet.entity.js';
import { FleetRepository } from '../fleet-config/fleet.repository.js';
import { FleetStateStore } from '../seat-queue/store/fleet-state.store.js';
import type { WorkspaceStats } from '../seat-queue/store/seat-scripts.js';
import { WorkspaceChangedTask } from '../workspaces/workspace-changed.task.js';
import type { WorkspaceEntity } from '../workspaces/workspace.entity.js';
import { WorkspacesService } from '../workspaces/workspaces.service.js';
import type { WorkspaceShare } from './dto/workspace-share.dto.js';

const EMPTY_STATS: WorkspaceStats = { seated: 0, reserved: 0, waiting: 0, oldest_wait_s: 0 };

/** Reads each workspace's use of its fleet, and copies changed limits to Redis. */
@Injectable()
export class WorkspaceSharesService {
  constructor(
    private readonly fleetRepository: FleetRepository,
    private readonly stateStore: FleetStateStore,
    private readonly workspaces: WorkspacesService,
  ) {}

  async list(fleet: FleetEntity, request: SearchRequest): Promise<Page<WorkspaceShare>> {
    const page = await this.workspaces.list({ fleetId: fleet.id }, request);
    return { ...page, data: await this.readShares(fleet, page.data) };
  }

  async get(workspace: WorkspaceEntity): Promise<WorkspaceShare> {
    const fleet = workspace.fleetId && (await this.fleetRepository.findCached(workspace.fleetId));
    const [share] = fleet ? await this.readShares(fleet, [workspace]) : [];
    return share ?? { workspace, stats: EMPTY_STATS };
  }

  /** Every join also carries the limits, which covers a new workspace and a Redis that lost them. */
  @OnPendingTask(WorkspaceChangedTask)
  async syncLimits({ workspaceId }: WorkspaceChangedTask): Promise<void> {
    const workspace = await this.workspaces.findUncached(workspaceId);
    if (!workspace?.fleetId || !workspace.limits) return;
    const fleet = await this.fleetRepository.find(workspace.fleetId);
    if (fleet) await this.stateStore.syncWorkspaceLimits(fleet, workspaceId, workspace.limits);
  }

  private async readShares(
    fleet: FleetEntity,
    workspaces: WorkspaceEntity[],
  ): Promise<WorkspaceShare[]> {
    const stats = await this.stateStore.listWorkspaceStats(
      fleet,
      workspaces.map(({ id }) => id),
    );
    return workspaces.map((workspace, index) => ({
      workspace,
      stats: stats[index] as WorkspaceStats,
    }));
  }
}
