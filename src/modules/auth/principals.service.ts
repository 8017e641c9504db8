import { Injectable } from '@nestjs/common';
import type { WorkspaceEntity } from '../workspaces/workspace.entity.js';
import { WorkspacesService } from '../workspaces/workspaces.service.js';
import { canAccessWorkspace, type Principal } from './principal.js';

@Injectable()
export class PrincipalsService {
  constructor(private readonly workspaces: WorkspacesService) {}

  /** Lists every workspace that `principal` can access. */
  async listWorkspaces(principal: Principal): Promise<WorkspaceEntity[]> {
    if (principal.workspace) return [principal.workspace];
    const accountIds = new Set(principal.grants?.map(({ accountId }) => accountId));
    const workspacesByAccount = await Promise.all(
      [...accountIds].map((id) => this.workspaces.listByAccount(id)),
    );
    return workspacesByAccount
      .flat()
      .filter((workspace) => canAccessWorkspace(principal, workspace));
  }
}
