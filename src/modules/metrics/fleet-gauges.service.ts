import { Injectable } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { FleetRepository } from '../fleet-config/fleet.repository.js';
import { MetricsRegistry } from '../../infrastructure/metrics/metrics.registry.js';
import { FleetStateStore } from '../seat-queue/store/fleet-state.store.js';
import type { FleetStats } from '../seat-queue/store/seat-scripts.js';

/** Only the oldest `MAX_FLEETS` fleets are reported, to bound label cardinality and scrape cost. */
const MAX_FLEETS = 200;

const GAUGES = [
  ['seats', 'anteroom_fleet_seats', 'Seats on pods that are not draining.'],
  ['seated', 'anteroom_fleet_seated', 'Live sessions.'],
  ['reserved', 'anteroom_fleet_reserved', 'Seats held for a ticket.'],
  ['waiting', 'anteroom_fleet_waiting', 'Tickets with no reservation.'],
  ['oldest_wait_s', 'anteroom_fleet_oldest_wait_seconds', 'The longest wait in progress.'],
] as const;

/** Each fleet's `stats`, read on each Prometheus scrape. Every node reports the same values. */
@Injectable()
export class FleetGaugesService {
  private pendingRead: Promise<[string, FleetStats][]> | undefined;

  constructor(
    private readonly fleets: FleetRepository,
    private readonly stateStore: FleetStateStore,
    metrics: MetricsRegistry,
  ) {
    for (const [field, name, help] of GAUGES) {
      const gauge: Gauge = new Gauge({
        name,
        help,
        labelNames: ['fleet'],
        registers: [metrics],
        collect: async () => {
          const fleetStats = await this.getSharedStats();
          gauge.reset();
          for (const [fleet, stats] of fleetStats) gauge.set({ fleet }, stats[field]);
        },
      });
    }
  }

  /** All gauges share one read. If a store is down they are omitted, and the scrape still succeeds. */
  private getSharedStats(): Promise<[string, FleetStats][]> {
    return (this.pendingRead ??= this.readStats()
      .catch(() => [])
      .finally(() => (this.pendingRead = undefined)));
  }

  private async readStats(): Promise<[string, FleetStats][]> {
    const { data } = await this.fleets.list({ limit: MAX_FLEETS, cursor: undefined });
    return Promise.all(
      data.map(async (fleet) => [fleet.id, await this.stateStore.getStats(fleet)]),
    );
  }
}
