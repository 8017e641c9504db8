/** A pending task, added by each update or deletion of a workspace. */
export class WorkspaceChangedTask {
  static readonly taskType = 'workspace.changed';

  constructor(
    readonly workspaceId: string,
    readonly previousFleetId: string | null,
    readonly isDeleted: boolean,
  ) {}
}
