import {
  type Join,
  WAITING_PER_JOIN_WEIGHT,
  POPULATION_PER_WEIGHT,
  type FleetHistory,
  type FleetSnapshot,
  HISTORY_LIMITS,
  type PriorityJoin,
  type Reservation,
  type DurationSample,
} from '../../src/modules/seat-queue/estimation/model/fleet-snapshot.js';
import type { SimulatedClient, SimulatedFleet } from './simulated-fleet.js';
import { toMs } from './snapshot.js';

/**
 * Records the history that the seat scripts would store for a simulated fleet, with the same
 * limits.
 */
export class HistoryRecorder {
  private readonly samples = { sessions: [] as DurationSample[], waits: [] as DurationSample[] };
  private readonly endedCounts = { sessions: 0, waits: 0 };
  private readonly reservations: Reservation[] = [];
  private readonly priorityJoins: PriorityJoin[] = [];
  private readonly joins: Join[] = [];
  private joinCount = 0;

  constructor(private readonly fleet: SimulatedFleet) {}

  recordDuration(
    kind: 'sessions' | 'waits',
    client: SimulatedClient,
    durationS: number,
    isCensored: boolean,
  ): void {
    const { activeSessions, waitingCount, nowS } = this.fleet;
    const populationSize = kind === 'sessions' ? activeSessions.size : waitingCount;
    const weight = 1 + Math.floor(populationSize / POPULATION_PER_WEIGHT);
    if (++this.endedCounts[kind] % weight !== 0) return;
    const sample = { endedAtMs: toMs(nowS), lengthMs: toMs(durationS), isCensored, weight };
    this.samples[kind].push({ ...sample, workspaceId: String(client.workspace.index) });
  }

  recordReservation(heldS: number, outcome: Reservation['outcome']): void {
    this.reservations.push({ heldMs: toMs(heldS), outcome });
  }

  recordJoin({ priority, workspace }: SimulatedClient): void {
    const join = { atMs: toMs(this.fleet.nowS), priority };
    if (priority > 0) this.priorityJoins.push(join);
    const weight = 1 + Math.floor(workspace.queue.length / WAITING_PER_JOIN_WEIGHT);
    if (++this.joinCount % weight === 0)
      this.joins.push({ ...join, weight, workspaceId: String(workspace.index) });
  }

  getHistory({ nowMs, activeSessions, waitingTickets }: FleetSnapshot): FleetHistory {
    return {
      nowMs,
      typicalSessionS: this.fleet.scenario.typicalSessionS,
      maxSessionS: this.fleet.scenario.maxSessionS,
      activeSessions,
      waitingTickets,
      sessions: this.samples.sessions.slice(-HISTORY_LIMITS.durations).reverse(),
      waits: this.samples.waits.slice(-HISTORY_LIMITS.durations).reverse(),
      reservations: this.reservations.slice(-HISTORY_LIMITS.reservations).reverse(),
      priorityJoins: this.priorityJoins.slice(-HISTORY_LIMITS.priorityJoins).reverse(),
      joins: this.joins.slice(-HISTORY_LIMITS.joins).reverse(),
    };
  }
}
