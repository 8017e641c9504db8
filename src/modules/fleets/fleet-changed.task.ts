/** A pending task, added by each creation, update or deletion of a fleet. */
export class FleetChangedTask {
  static readonly taskType = 'fleet.changed';

  constructor(readonly fleetId: string) {}
}
