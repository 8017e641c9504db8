import type { FleetEntity } from '../../fleet-config/fleet.entity.js';

/**
 * Learns, from one workspace's polls, up to which position each interval is long enough. A script
 * must store a ticket's interval before the node can estimate its wait, so each poll carries these
 * limits. A limit that is too low lengthens one idle window; one that is too high costs one poll.
 */
export class PositionLimits {
  /** Whether the workspace's last waiting ticket was in a long queue. */
  isQueueLong = false;
  private readonly limitsByPersona = new Map<string | undefined, number[]>();
  private lowestLimitsJson: string | undefined;

  constructor(readonly fleet: FleetEntity) {}

  /** Element `index` is the last position whose interval is at most `retry_after_s × 2^index`. */
  getLimitsJson(): string {
    return (this.lowestLimitsJson ??= JSON.stringify(
      this.limitsByPersona
        .values()
        .reduce((lowest, limits) =>
          lowest.map((limit, index) => Math.min(limit, limits[index] ?? 0)),
        ),
    ));
  }

  recordInterval(persona: string | undefined, position: number, intervalS: number): void {
    const limits = this.limitsByPersona.getOrInsertComputed(persona, () => []);
    const { retry_after_s: minIntervalS, max_retry_after_s: maxIntervalS } = this.fleet.settings;
    for (let index = 0, levelS = minIntervalS; levelS < maxIntervalS; index++, levelS *= 2) {
      const limit = limits[index] ?? 0;
      const newLimit =
        intervalS <= levelS ? Math.max(limit, position) : Math.min(limit, position - 1);
      if (newLimit === limits[index]) continue;
      limits[index] = newLimit;
      this.lowestLimitsJson = undefined;
    }
  }
}
