import { mean, sum } from 'd3-array';
import { estimateRatePerMs } from './event-rate.js';
import type { FleetModel } from './fleet-model.js';
import {
  countByRelativePriority,
  createCompetitionTest,
  createWorkspaceSample,
  type FleetSnapshot,
  HISTORY_LIMITS,
  type Join,
  type WorkspaceSample,
} from './fleet-snapshot.js';
import type { ByRelativePriority } from './seat-allocation.js';

/** The length of a window in which joins are counted, in mean seat cycles. */
const RATE_WINDOW_CYCLES = 2;

/** The present and expected tickets of one workspace, relative to one priority. */
export interface WorkspaceDemand {
  workspace: WorkspaceSample;
  waitingCounts: ByRelativePriority;
  joinsPerMs: ByRelativePriority;
  meanWaitedMs: number;
}

/** The demand of each workspace in `snapshot`, and last that of all other workspaces together. */
export function estimateDemands(
  model: FleetModel,
  snapshot: FleetSnapshot,
  priority: number,
): WorkspaceDemand[] {
  const { nowMs, workspaces, competingFraction } = snapshot;
  const window = { nowMs, lengthMs: RATE_WINDOW_CYCLES * model.seatCycle.meanMs };
  const isCompeting = createCompetitionTest(snapshot);
  const estimateJoinRates = (isCounted: (join: Join) => boolean): ByRelativePriority =>
    [1, 0, -1].map(
      (sign) =>
        competingFraction *
        estimateRatePerMs(
          model.joins,
          { ...window, maxLength: HISTORY_LIMITS.joins },
          (join) =>
            Math.sign(join.priority - priority) === sign && isCounted(join) && isCompeting(join),
        ),
    ) as ByRelativePriority;

  const demands = workspaces.map((workspace) => ({
    workspace,
    waitingCounts: countByRelativePriority(workspace.waitingTickets, priority).map(
      (count) => count * competingFraction,
    ) as ByRelativePriority,
    joinsPerMs: estimateJoinRates((join) => join.workspaceId === workspace.id),
    meanWaitedMs: nowMs - (mean(workspace.waitingTickets.sinceMs) ?? nowMs),
  }));

  // The limits of the other workspaces are unknown, so they take no more seats than they did.
  const sampledIds = new Set(workspaces.map(({ id }) => id));
  const isUnsampled = ({ workspaceId }: { workspaceId?: string }): boolean =>
    workspaceId !== undefined && !sampledIds.has(workspaceId);
  const joinRates = estimateJoinRates(isUnsampled);
  const representedRate = sum(
    demands,
    ({ workspace, joinsPerMs }) => (workspace.representedCount - 1) * sum(joinsPerMs),
  );
  const remainingRate = Math.min(
    Math.max(0, sum(joinRates) - representedRate),
    estimateRatePerMs(
      model.sessionEnds,
      { ...window, maxLength: HISTORY_LIMITS.durations },
      isUnsampled,
    ),
  );
  const count = Math.max(
    1,
    new Set(model.joins.filter(isUnsampled).map((join) => join.workspaceId)).size,
  );
  const heldCount =
    snapshot.seats -
    snapshot.freeSeats -
    sum(workspaces, (each) => each.representedCount * (each.heldCount - each.heldElsewhereCount));
  const others: WorkspaceDemand = {
    workspace: {
      ...createWorkspaceSample({
        id: '',
        maxSeats: null,
        guaranteedSeats: 0,
        weight: 1,
        heldCount: Math.max(0, heldCount) / count,
        turn: Infinity,
      }),
      representedCount: count,
    },
    waitingCounts: [0, 0, 0],
    joinsPerMs: joinRates.map(
      (rate) => rate && (rate * remainingRate) / sum(joinRates) / count,
    ) as ByRelativePriority,
    meanWaitedMs: 0,
  };
  return [...demands, others];
}
