import { Injectable } from '@nestjs/common';
import { OnPendingTask, RUN_AGAIN } from '../../infrastructure/pending-tasks/pending-task.js';
import { FleetRepository } from '../fleet-config/fleet.repository.js';
import { FleetStateStore } from '../seat-queue/store/fleet-state.store.js';
import { WorkspaceChangedTask } from '../workspaces/workspace-changed.task.js';
import { WorkspacesService } from '../workspaces/workspaces.service.js';

/** Removes from fleets what a moved or deleted workspace left in them. */
@Injectable()
export class WorkspaceCleanupService {
  constructor(
    private readonly repository: FleetRepository,
    private readonly stateStore: FleetStateStore,
    private readonly workspaces: WorkspacesService,
  ) {}

  /**
   * Runs twice, because a node whose cache still had the workspace may admit a mint after the first
   * run. Tickets go first, or they would reserve the seats of the ended sessions and never claim them.
   */
  @OnPendingTask(WorkspaceChangedTask)
  async cleanUpFleets({
    workspaceId,
    previousFleetId,
    isDeleted,
  }: WorkspaceChangedTask): Promise<typeof RUN_AGAIN | undefined> {
    const workspace = await this.workspaces.findUncached(workspaceId);
    const hasLeftFleet = previousFleetId !== null && previousFleetId !== workspace?.fleetId;
    const previousFleet = hasLeftFleet && (await this.repository.find(previousFleetId));
    if (previousFleet) {
      await this.stateStore.drain(previousFleet, workspaceId);
      await this.stateStore.syncWorkspaceLimits(previousFleet, workspaceId, undefined);
    }
    // Sessions outlive a move, so they may be in any fleet that the workspace has used.
    for (const fleetId of isDeleted ? await this.repository.listIds() : []) {
      await this.stateStore.endWorkspaceSessions(fleetId, workspaceId);
    }
    return hasLeftFleet || isDeleted ? RUN_AGAIN : undefined;
  }
}
