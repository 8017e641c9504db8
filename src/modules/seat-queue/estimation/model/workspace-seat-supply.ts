import { sum } from 'd3-array';
import { CumulativeCurve } from './cumulative-curve.js';
import type { FleetModel } from './fleet-model.js';
import {
  type FleetSnapshot,
  getAdmissionsPerMs,
  getOpeningDelayMs,
  type WorkspaceState,
} from './fleet-snapshot.js';
import { MEDIAN_RELEASE_OFFSET, MIN_SEAT_FRACTION, type SeatSupply } from './position-curve.js';
import { EQUAL, HIGHER, reallocateSeats, type WorkspaceGroup } from './seat-allocation.js';
import type { SeatCycle } from './seat-cycle.js';
import { SeatReleaseForecast } from './seat-release-forecast.js';
import type { WorkspaceDemand } from './workspace-demand.js';

/** The time step grows by this fraction of the current time. */
const TIME_GROWTH = 1 / 8;
/** The forecast ends here, at about 30 years. */
const HORIZON_MS = 1e12;
/**
 * The estimate is conditional on admission: after this many seat cycles, joins that leave the
 * workspace no seat are assumed to stop.
 */
const MAX_STARVED_CYCLES = 8;
const TURN_ITERATION_COUNT = 4;

/** The inputs that all workspaces of a fleet share, for one priority. */
export interface SharedInputs {
  model: FleetModel;
  snapshot: FleetSnapshot;
  /** The releases of all held seats, if each were reassigned immediately. */
  heldSeatReleases: SeatReleaseForecast;
}

interface DemandGroup extends WorkspaceGroup {
  demand: WorkspaceDemand;
}

/**
 * The seats that one workspace gets among others, if it always has a ticket waiting. Steps a fluid
 * model of the selection rule forward lazily, so its cost depends only on the sample's size.
 */
export class WorkspaceSeatSupply implements SeatSupply {
  private readonly own: DemandGroup;
  private readonly groups: DemandGroup[];
  private readonly ownCycle: SeatCycle;
  /** Undefined if the ages of the workspace's sessions are unknown. */
  private readonly ownReleases: SeatReleaseForecast | undefined;
  private readonly ownGrants = new CumulativeCurve();
  /** The grants to all workspaces at the ticket's priority, beyond guarantees. */
  private readonly equalPriorityGrants = new CumulativeCurve();
  /** The cycles that have ended on one of the workspace's seats. */
  private readonly ownCycles = new CumulativeCurve();
  /** No other workspace is ahead because of a guarantee or a priority. */
  private readonly hasOneTier: boolean;
  private timeMs = 0;
  private isStarved = false;

  constructor(
    private readonly inputs: SharedInputs,
    ownDemand: WorkspaceDemand,
    otherDemands: WorkspaceDemand[],
  ) {
    const { model, snapshot } = inputs;
    const { workspace } = ownDemand;
    const seatlessCount = sum([ownDemand, ...otherDemands], (demand) =>
      demand.workspace.heldCount === 0 && (demand === ownDemand || demand.waitingCounts[EQUAL] > 0)
        ? demand.workspace.representedCount
        : 0,
    );
    this.own = createGroup(model, ownDemand);
    this.own.waitingCounts[EQUAL] = Infinity;
    // A fluid model misses that small workspaces often have no ticket, and would lengthen a round
    // without bound. So a round is at most as long as it is in the snapshot.
    this.own.minTurnShare = snapshot.seats / (snapshot.seats + seatlessCount);
    // A seat that the workspace holds elsewhere is released at some time, even at `maxSeats`.
    this.own.maxSeats = Math.max(this.own.maxSeats, workspace.heldElsewhereCount + 1);
    this.groups = [this.own, ...otherDemands.map((demand) => createGroup(model, demand))];
    this.hasOneTier = otherDemands.every(
      ({ workspace: other, waitingCounts }) =>
        waitingCounts[HIGHER] === 0 && other.heldCount >= other.guaranteedSeats,
    );
    this.ownCycle = model.getWorkspaceCycle(workspace.id);
    this.ownReleases =
      workspace.activeSessions &&
      new SeatReleaseForecast(this.ownCycle, {
        nowMs: snapshot.nowMs,
        seats: Math.max(1, this.own.heldCount, workspace.activeSessions.count),
        freeSeats: 0,
        activeSessions: workspace.activeSessions,
      });
    this.removeSamplingExcess();
    this.advanceToOpening();
  }

  getTimeToSeatsMs(seatCount: number): number {
    return (
      getOpeningDelayMs(this.inputs.snapshot) + this.getTimeToCountMs(this.ownGrants, seatCount)
    );
  }

  /**
   * The correction to add to a wait because seats are indivisible. A workspace that holds no seat
   * is served exactly after those that hold none and have an earlier `turn`. `rank`
   * is their exact number, if known.
   */
  getTurnCorrectionMs({ id, turn }: WorkspaceState, rank: number | undefined): number {
    const { model, snapshot } = this.inputs;
    const { workspace, waitingCounts } = this.own.demand;
    const { heldCount, heldElsewhereCount, guaranteedSeats } = workspace;
    if (heldCount > 1 || heldElsewhereCount + guaranteedSeats + waitingCounts[HIGHER] > 0) return 0;

    let [seatlessCount, oneSeatCount, waitedSumMs] = [0, 0, 0];
    for (const { demand } of this.groups) {
      const other = demand.workspace;
      if (other.id === id || other.turn > turn) continue;
      if (demand.waitingCounts[EQUAL] === 0 || other.guaranteedSeats > 0 || other.maxSeats === 0)
        continue;
      if (other.heldCount === 1) oneSeatCount += other.representedCount;
      if (other.heldCount > 0) continue;
      seatlessCount += other.representedCount;
      waitedSumMs += other.representedCount * demand.meanWaitedMs;
    }
    // While the workspace waits, some of those ahead abandon, and some release their only seat.
    const waitedMs = waitedSumMs / Math.max(1, seatlessCount);
    if (rank !== undefined && this.hasOneTier) seatlessCount = rank * snapshot.competingFraction;
    let [aheadCount, turnMs] = [seatlessCount, 0];
    for (let index = 0; index < TURN_ITERATION_COUNT; index++) {
      const grantCount = MEDIAN_RELEASE_OFFSET + aheadCount;
      turnMs = this.getTimeToCountMs(this.equalPriorityGrants, grantCount);
      aheadCount =
        seatlessCount * model.abandonment.getRetention(waitedMs, turnMs / 2) +
        oneSeatCount * Math.min(1, grantCount / snapshot.seats);
    }
    const fluidMs = this.getTimeToCountMs(this.ownGrants, MEDIAN_RELEASE_OFFSET);
    if (heldCount === 0) return turnMs - fluidMs;
    const releaseMs = this.getTimeToCountMs(this.ownCycles, MEDIAN_RELEASE_OFFSET);
    return Math.min(0, Math.max(turnMs, releaseMs) - fluidMs);
  }

  private getTimeToCountMs(curve: CumulativeCurve, count: number): number {
    while (curve.lastCount < count && this.timeMs < HORIZON_MS) this.advanceStep();
    return curve.getTimeMs(count);
  }

  /** Scales down the groups that represent several workspaces, if they add up to too many seats. */
  private removeSamplingExcess(): void {
    const { seats, freeSeats, activeSessions } = this.inputs.snapshot;
    const countSeats = (groups: DemandGroup[]): number =>
      sum(groups, (group) => group.count * group.heldCount);
    const excess = countSeats(this.groups) - Math.max(seats - freeSeats, activeSessions.count);
    const sampledGroups = this.groups.filter((group) => group.count > 1 && group.heldCount > 0);
    const scale = Math.max(0, 1 - Math.max(0, excess) / countSeats(sampledGroups));
    for (const group of sampledGroups) group.heldCount *= scale;
  }

  /** Until the opening, sessions end but no seat is granted. */
  private advanceToOpening(): void {
    const delayMs = getOpeningDelayMs(this.inputs.snapshot);
    for (const group of this.groups) group.heldCount *= Math.exp(-delayMs / group.meanCycleMs);
  }

  private advanceStep(): void {
    const { model, snapshot, heldSeatReleases } = this.inputs;
    const { own, timeMs: fromMs } = this;
    const fleetCycle = model.seatCycle;
    const stepMs = Math.max(
      Math.min(fleetCycle.stepMs, this.ownCycle.stepMs),
      fromMs * TIME_GROWTH,
    );
    const toMs = (this.timeMs += stepMs);
    const fleetCyclesPerSeat = heldSeatReleases.getCyclesPerSeat(fromMs, toMs);
    const joinWindowMs =
      this.isStarved && fromMs > MAX_STARVED_CYCLES * fleetCycle.meanMs ? 0 : stepMs;
    for (const group of this.groups) {
      const { waitingCounts, demand } = group;
      group.cyclesPerSeat = (fleetCyclesPerSeat * fleetCycle.meanMs) / group.meanCycleMs;
      const retention = model.abandonment.getRetention(demand.meanWaitedMs + fromMs, stepMs);
      demand.joinsPerMs.forEach((rate, priority) => {
        const count = waitingCounts[priority] ?? 0;
        if (count < Infinity) waitingCounts[priority] = count * retention + rate * joinWindowMs;
      });
    }
    if (this.ownReleases) own.cyclesPerSeat = this.ownReleases.getCyclesPerSeat(fromMs, toMs);

    const previousGrantCount = own.grantCount;
    const equalGrantCount = reallocateSeats(this.groups, {
      seats: snapshot.seats,
      grants: getAdmissionsPerMs(snapshot) * stepMs,
    });
    this.isStarved = own.grantCount - previousGrantCount < 1e-6;
    const overtakingCount = own.demand.joinsPerMs[HIGHER] * toMs;
    this.ownGrants.addPoint(
      toMs,
      Math.max(own.grantCount - overtakingCount, own.grantCount * MIN_SEAT_FRACTION),
    );
    this.equalPriorityGrants.addPoint(toMs, this.equalPriorityGrants.lastCount + equalGrantCount);
    this.ownCycles.addPoint(toMs, this.ownCycles.lastCount + own.cyclesPerSeat);
  }
}

function createGroup(model: FleetModel, demand: WorkspaceDemand): DemandGroup {
  const { workspace } = demand;
  return {
    demand,
    count: workspace.representedCount,
    weight: workspace.weight,
    maxSeats: workspace.maxSeats ?? Infinity,
    guaranteedSeats: workspace.guaranteedSeats,
    heldElsewhereCount: workspace.heldElsewhereCount,
    heldCount: workspace.heldCount - workspace.heldElsewhereCount,
    minTurnShare: 0,
    meanCycleMs: model.getWorkspaceCycle(workspace.id).meanMs,
    waitingCounts: [...demand.waitingCounts],
    cyclesPerSeat: 0,
    grantCount: 0,
  };
}
