import { sum } from 'd3-array';
import { estimateRatePerMs } from './event-rate.js';
import type { FleetModel } from './fleet-model.js';
import { FleetSeatSupply } from './fleet-seat-supply.js';
import {
  countByRelativePriority,
  createWorkspaceSample,
  type FleetSnapshot,
  getAdmissionsPerMs,
  getOpeningDelayMs,
  HISTORY_LIMITS,
  type PopulationSample,
  type WorkspaceState,
} from './fleet-snapshot.js';
import { PositionCurve } from './position-curve.js';
import { SeatReleaseForecast } from './seat-release-forecast.js';
import { estimateDemands, type WorkspaceDemand } from './workspace-demand.js';
import { type SharedInputs, WorkspaceSeatSupply } from './workspace-seat-supply.js';

/** A ticket with no reservation. */
export interface WaitingTicket {
  /** The competing tickets of its workspace that are ahead and have no reservation. */
  aheadCount: number;
  priority: number;
  workspace: WorkspaceState;
  /** For a workspace that holds no seat: the number of workspaces that are served before it. */
  workspaceRank?: number;
}

/** The curves of one priority. Each is computed when a ticket first needs it. */
interface PriorityCurves extends SharedInputs {
  /** The workspaces that have, or are expected to have, a ticket waiting. */
  contenderIds: string[];
  demands: WorkspaceDemand[];
  demandsById: Map<string, WorkspaceDemand>;
  fleetCurve?: PositionCurve;
  workspaceCurves: Map<string, { supply: WorkspaceSeatSupply; curve: PositionCurve }>;
}

/** The pre-queue's join rate is measured in windows of this fraction of the time to the opening. */
const PRE_QUEUE_WINDOW_FRACTION = 1 / 30;
const MIN_PRE_QUEUE_WINDOW_MS = 10_000;

/** The median time to claim for every ticket of one snapshot. Requires `snapshot.seats` >= 1. */
export class WaitCurve {
  /** The wait of a ticket that has a reservation: the mean time to claim. */
  readonly secondsToClaim: number;
  private readonly releases: SeatReleaseForecast;
  private readonly heldSeatReleases: SeatReleaseForecast;
  private readonly curvesByPriority: PriorityCurves[] = [];
  private readonly meanAheadCounts = new Map<string, number>();

  constructor(
    private readonly model: FleetModel,
    private readonly snapshot: FleetSnapshot,
  ) {
    const { nowMs, seats, freeSeats, activeSessions } = snapshot;
    this.secondsToClaim = this.toEtaSeconds(0);
    // Unless the fleet holds seats back, those that were free are taken if a ticket now waits.
    const holdsSeatsBack =
      getAdmissionsPerMs(snapshot) < Infinity || getOpeningDelayMs(snapshot) > 0;
    this.releases = new SeatReleaseForecast(model.seatCycle, {
      ...snapshot,
      freeSeats: holdsSeatsBack ? freeSeats : 0,
    });
    this.heldSeatReleases = new SeatReleaseForecast(model.seatCycle, {
      nowMs,
      seats: Math.max(1, seats - freeSeats, activeSessions.count),
      freeSeats: 0,
      activeSessions,
    });
  }

  /** The number of per-workspace curves that have been computed. */
  get workspaceCurveCount(): number {
    return sum(this.curvesByPriority, (curves?: PriorityCurves) => curves?.workspaceCurves.size);
  }

  /** The wait in integer seconds, at least 1. Requires that `workspace.maxSeats` is not 0. */
  getWaitSeconds(ticket: WaitingTicket): number {
    const { priority, workspace } = ticket;
    const curves = (this.curvesByPriority[priority] ??= this.createPriorityCurves(priority));
    const isBeforeOpening = getOpeningDelayMs(this.snapshot) > 0;
    const aheadCount = isBeforeOpening ? this.getMeanAheadCount(ticket, curves) : ticket.aheadCount;
    if (this.hasWholeFleet(workspace, curves)) {
      curves.fleetCurve ??= new PositionCurve(
        new FleetSeatSupply(this.model, this.snapshot, this.releases, priority),
        this.model.abandonment,
        this.getQueue(this.snapshot.waitingTickets),
      );
      return this.toEtaSeconds(curves.fleetCurve.getWaitMs(aheadCount));
    }
    const { supply, curve } = this.getWorkspaceCurve(workspace, curves);
    const correctionMs = isBeforeOpening
      ? 0
      : supply.getTurnCorrectionMs(workspace, ticket.workspaceRank);
    return this.toEtaSeconds(curve.getWaitMs(aheadCount) + correctionMs);
  }

  private toEtaSeconds(waitMs: number): number {
    return Math.max(1, Math.round((waitMs + this.model.seatCycle.claimedHoldMs) / 1000));
  }

  private createPriorityCurves(priority: number): PriorityCurves {
    const { model, snapshot, heldSeatReleases } = this;
    const demands = estimateDemands(model, snapshot, priority);
    return {
      model,
      snapshot,
      heldSeatReleases,
      demands,
      demandsById: new Map(demands.map((demand) => [demand.workspace.id, demand])),
      contenderIds: demands
        .filter(({ waitingCounts, joinsPerMs }) => sum(waitingCounts) + sum(joinsPerMs) > 0)
        .map(({ workspace }) => workspace.id),
      workspaceCurves: new Map(),
    };
  }

  private hasWholeFleet({ id, maxSeats }: WorkspaceState, curves: PriorityCurves): boolean {
    const heldElsewhereCount = curves.demandsById.get(id)?.workspace.heldElsewhereCount ?? 0;
    return (
      (maxSeats ?? Infinity) - heldElsewhereCount >= this.snapshot.seats &&
      curves.contenderIds.every((contenderId) => contenderId === id) &&
      this.model.getWorkspaceCycle(id) === this.model.seatCycle
    );
  }

  /** Workspaces outside the snapshot's sample share a curve if their states are equal. */
  private getWorkspaceCurve(
    state: WorkspaceState,
    curves: PriorityCurves,
  ): { supply: WorkspaceSeatSupply; curve: PositionCurve } {
    const { id, maxSeats, guaranteedSeats, weight, heldCount } = state;
    const candidate = curves.demandsById.get(id);
    const sampled = candidate?.workspace.representedCount === 1 ? candidate : undefined;
    const identity = sampled ? id : `${heldCount} ${this.model.getWorkspaceCycle(id).meanMs}`;
    const key = `${identity} ${maxSeats} ${guaranteedSeats} ${weight}`;
    return curves.workspaceCurves.getOrInsertComputed(key, () => {
      const demand: WorkspaceDemand = sampled
        ? { ...sampled, workspace: { ...sampled.workspace, maxSeats, guaranteedSeats, weight } }
        : {
            workspace: createWorkspaceSample(state),
            waitingCounts: [0, 0, 0],
            joinsPerMs: [0, 0, 0],
            meanWaitedMs: 0,
          };
      const otherDemands = curves.demands.filter((other) => other !== sampled);
      const supply = new WorkspaceSeatSupply(curves, demand, otherDemands);
      const queue = this.getQueue(demand.workspace.waitingTickets);
      return { supply, curve: new PositionCurve(supply, this.model.abandonment, queue) };
    });
  }

  /** Before the opening the queue order is the draw, so the join times are sorted to hide it. */
  private getQueue(
    tickets: PopulationSample,
  ): Pick<FleetSnapshot, 'waitingTickets' | 'competingFraction' | 'nowMs'> {
    const { nowMs, competingFraction } = this.snapshot;
    const sinceMs =
      getOpeningDelayMs(this.snapshot) > 0
        ? tickets.sinceMs.toSorted((left, right) => left - right)
        : tickets.sinceMs;
    return { nowMs, competingFraction, waitingTickets: { ...tickets, sinceMs } };
  }

  /** The expected `aheadCount` over all draws, including the joins expected until the opening. */
  private getMeanAheadCount(
    { workspace, priority }: WaitingTicket,
    curves: PriorityCurves,
  ): number {
    const tickets = curves.demandsById.get(workspace.id)?.workspace.waitingTickets;
    if (!tickets) return 0;
    return this.meanAheadCounts.getOrInsertComputed(`${workspace.id} ${priority}`, () => {
      const delayMs = getOpeningDelayMs(this.snapshot);
      const window = {
        nowMs: this.snapshot.nowMs,
        lengthMs: Math.max(MIN_PRE_QUEUE_WINDOW_MS, delayMs * PRE_QUEUE_WINDOW_FRACTION),
        maxLength: HISTORY_LIMITS.joins,
      };
      const [higherJoinCount = 0, equalJoinCount = 0] = [1, 0].map(
        (sign) =>
          delayMs *
          estimateRatePerMs(
            this.model.joins,
            window,
            (join) =>
              join.workspaceId === workspace.id && Math.sign(join.priority - priority) === sign,
          ),
      );
      const [higherCount, equalCount] = countByRelativePriority(tickets, priority);
      return higherCount + higherJoinCount + (Math.max(0, equalCount - 1) + equalJoinCount) / 2;
    });
  }
}
