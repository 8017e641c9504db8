/** A pending task, added by each update or deletion of a walk-in queue. */
export class QueueChangedTask {
  static readonly taskType = 'walk-in-queue.changed';

  constructor(
    readonly workspaceId: string,
    readonly queueId: string,
  ) {}
}
