/** A pending task, added before a change in Redis that the pod's SQL backup must follow. */
export class PodChangedTask {
  static readonly taskType = 'pod.changed';

  constructor(
    readonly fleetId: string,
    readonly host: string,
  ) {}
}
