/** A pending task, added by each change to a workspace's endpoints. */
export class EndpointsChangedTask {
  static readonly taskType = 'webhook-endpoints.changed';

  constructor(readonly workspaceId: string) {}
}
