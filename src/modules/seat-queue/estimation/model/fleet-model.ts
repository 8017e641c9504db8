import { sum } from 'd3-array';
import { getBinIndex, getBinStartMs } from './age-bins.js';
import type { DurationSample, FleetHistory, Join, PriorityJoin } from './fleet-snapshot.js';
import { buildLifeTable } from './life-table.js';
import { type Prior, fitHazards } from './hazard-fit.js';
import { Survival } from './survival.js';
import { SeatCycle } from './seat-cycle.js';
import { fitSessionLengthRatios } from './session-length-ratios.js';

/** A fitted model of a fleet's clients. Fitting is the expensive step, so the result is cached. */
export interface FleetModel {
  seatCycle: SeatCycle;
  /** The distribution of the time until a waiting client abandons the queue. */
  abandonment: Survival;
  priorityJoins: PriorityJoin[];
  joins: Join[];
  /** The ended sessions, newest first. */
  sessionEnds: { atMs: number; weight: number; workspaceId?: string }[];
  /** `seatCycle` adjusted to the workspace's session lengths; that object itself if they match. */
  getWorkspaceCycle(workspaceId: string): SeatCycle;
}

const SESSION_SHAPE = 3;
const SESSION_MEAN_OVER_MEDIAN = Math.PI / SESSION_SHAPE / Math.sin(Math.PI / SESSION_SHAPE);
/** After n ended sessions, none counts as shorter than exp(−n² / this) of `typicalSessionS`. */
const MIN_LENGTH_DECAY = 12;
/** Only a session shorter than this fraction of `typicalSessionS` is a possible outlier. */
const OUTLIER_LENGTH_FRACTION = 0.1;
/** Session length ratios are rounded to this step, so that similar workspaces share a curve. */
const LOG_RATIO_STEP = 0.08;
const ABANDONMENT_PRIOR: Prior = {
  logMedianMs: Math.log(90 * 60_000),
  logShape: Math.log(2),
  logMedianSpread: 3,
};
/** The prior's hazards end here, so without samples about a third of tickets always count. */
const ABANDONMENT_PRIOR_HORIZON_MS = 135 * 60_000;
const ABANDONMENT_PRIOR_HAZARDS = fitHazards([], ABANDONMENT_PRIOR).fill(
  0,
  Math.floor(getBinIndex(ABANDONMENT_PRIOR_HORIZON_MS)),
);
/** Abandonment is extrapolated to (1 + exit count / this) times the longest observed wait. */
const EXITS_PER_HORIZON_MULTIPLE = 2;

export function fitFleetModel(history: FleetHistory): FleetModel {
  const seatCycle = new SeatCycle(
    fitSessionSurvival(history),
    history.maxSessionS * 1000,
    history.reservations,
  );
  const lengthRatios = fitSessionLengthRatios(history.sessions);
  const cyclesByRatioStep = new Map([[0, seatCycle]]);
  return {
    seatCycle,
    getWorkspaceCycle: (workspaceId) =>
      cyclesByRatioStep.getOrInsertComputed(
        Math.round(Math.log(lengthRatios.get(workspaceId) ?? 1) / LOG_RATIO_STEP),
        (step) => seatCycle.withLengthRatio(Math.exp(step * LOG_RATIO_STEP)),
      ),
    joins: history.joins,
    sessionEnds: history.sessions.map(({ endedAtMs, weight, workspaceId }) => ({
      atMs: endedAtMs,
      weight,
      workspaceId,
    })),
    abandonment: fitAbandonmentSurvival(history),
    priorityJoins: history.priorityJoins,
  };
}

function fitSessionSurvival({
  sessions,
  activeSessions,
  typicalSessionS,
  nowMs,
}: FleetHistory): Survival {
  const rows = buildLifeTable(
    clampOutliers(sessions, typicalSessionS * 1000),
    activeSessions,
    nowMs,
  );
  const prior = {
    logMedianMs: Math.log((typicalSessionS * 1000) / SESSION_MEAN_OVER_MEDIAN),
    logShape: Math.log(SESSION_SHAPE),
    logMedianSpread: 1,
  };
  return new Survival(rows, fitHazards(rows, prior));
}

/**
 * Lengthens the very short sessions of a new fleet, such as a connection test. The likelihood of
 * one such sample would otherwise outweigh the prior. The effect vanishes by about ten samples.
 */
function clampOutliers(sessions: DurationSample[], typicalMs: number): DurationSample[] {
  const endedCount = sum(sessions, (session) => Number(!session.isCensored));
  const minLengthMs = typicalMs * Math.exp(-(endedCount ** 2) / MIN_LENGTH_DECAY);
  const outlierLimitMs = Math.min(minLengthMs, typicalMs * OUTLIER_LENGTH_FRACTION);
  return sessions.map((session) =>
    !session.isCensored && session.lengthMs < outlierLimitMs
      ? { ...session, lengthMs: minLengthMs }
      : session,
  );
}

function fitAbandonmentSurvival({ waits, waitingTickets, nowMs }: FleetHistory): Survival {
  const rows = buildLifeTable(waits, waitingTickets, nowMs);
  // A few immediate cancellations carry no information about long waits, so beyond
  // `horizonBinIndex` the samples can only lower the prior's hazards.
  const exitCount = sum(rows, (row) => row.exitCount);
  const horizonBinIndex =
    exitCount &&
    getBinIndex(getBinStartMs(rows.length) * (1 + exitCount / EXITS_PER_HORIZON_MULTIPLE));
  const hazards = fitHazards(rows, ABANDONMENT_PRIOR).map((hazard, bin) =>
    bin < Math.floor(horizonBinIndex)
      ? hazard
      : Math.min(hazard, ABANDONMENT_PRIOR_HAZARDS[bin] ?? 0),
  );
  return new Survival(rows, hazards);
}
