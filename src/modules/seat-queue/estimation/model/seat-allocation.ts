/** A value for the priorities above, equal to and below that of the ticket being estimated. */
export type ByRelativePriority = [higher: number, equal: number, lower: number];

export const HIGHER = 0;
export const EQUAL = 1;
const RELATIVE_PRIORITIES = [HIGHER, EQUAL, 2] as const;

/** `count` identical workspaces. The other values are those of one, and may be fractional. */
export interface WorkspaceGroup {
  count: number;
  weight: number;
  maxSeats: number;
  guaranteedSeats: number;
  /** Seats on pods that cannot serve the ticket. They count towards the limits and the share. */
  heldElsewhereCount: number;
  heldCount: number;
  /** The least that it holds while workspaces with no seat take turns. */
  minTurnShare: number;
  meanCycleMs: number;
  waitingCounts: ByRelativePriority;
  /** The expected number of cycles that end on one seat during the current step. */
  cyclesPerSeat: number;
  /** The cumulative number of seats granted. */
  grantCount: number;
}

/** Seats that are unassigned, and grants that `admissions_per_minute` allows, in one step. */
interface Capacity {
  seats: number;
  grants: number;
}

const MAX_WEIGHT = 1000;
/** The search interval of `createIncreaseRule`'s `level`. */
const LEVEL_RANGE = [-16, 24] as const;
const BISECTION_COUNT = 16;

/**
 * Advances `groups` by one time step: releases seats, then grants them by the selection rule,
 * treating seats as divisible. Returns the number of grants at the `EQUAL` priority beyond
 * guarantees.
 */
export function reallocateSeats(groups: WorkspaceGroup[], limits: Capacity): number {
  const capacity = { ...limits };
  for (const group of groups) {
    group.heldCount /= 1 + group.cyclesPerSeat;
    capacity.seats -= group.count * group.heldCount;
  }
  for (const priority of RELATIVE_PRIORITIES) {
    grantByShare(groups, capacity, priority, (group) => group.guaranteedSeats);
  }
  const [, equalGrantCount = 0] = RELATIVE_PRIORITIES.map((priority) =>
    grantByShare(groups, capacity, priority, (group) => group.maxSeats),
  );
  return equalGrantCount;
}

/**
 * Grants seats to the tickets of one priority, up to `getLimit` per workspace, by raising a common
 * level until `capacity` is used up. Returns the number of grants.
 */
function grantByShare(
  groups: WorkspaceGroup[],
  capacity: Capacity,
  priority: (typeof RELATIVE_PRIORITIES)[number],
  getLimit: (group: WorkspaceGroup) => number,
): number {
  const candidates = [];
  for (const group of groups) {
    const maxIncrease = Math.min(
      getLimit(group) - group.heldElsewhereCount - group.heldCount,
      group.waitingCounts[priority] / (1 + group.cyclesPerSeat),
      capacity.seats / group.count,
    );
    if (maxIncrease > 0) candidates.push({ group, maxIncrease });
  }
  if (candidates.length === 0 || capacity.grants <= 0) return 0;

  // The fraction of `capacity` that each end of the search interval uses.
  let low = { level: -Infinity, usage: 0 };
  let high = { level: Infinity, usage: 0 };
  for (let index = 0; index <= BISECTION_COUNT; index++) {
    const level =
      index === 0
        ? Infinity
        : (Math.max(low.level, LEVEL_RANGE[0]) + Math.min(high.level, LEVEL_RANGE[1])) / 2;
    const getIncrease = createIncreaseRule(level);
    let [seats, grants] = [0, 0];
    for (const { group, maxIncrease } of candidates) {
      const increase = group.count * getIncrease(group, maxIncrease);
      seats += increase;
      grants += increase * (1 + group.cyclesPerSeat);
    }
    const usage = Math.max(seats / capacity.seats, grants / capacity.grants);
    if (usage > 1) high = { level, usage };
    else low = { level, usage };
    if (low.level === Infinity) break;
  }

  // Workspaces that tie at the final level split the remainder.
  const fraction = high.usage > 1 ? (1 - low.usage) / (high.usage - low.usage) : 0;
  const [getLowIncrease, getHighIncrease] = [
    createIncreaseRule(low.level),
    createIncreaseRule(high.level),
  ];
  let totalGrantCount = 0;
  for (const { group, maxIncrease } of candidates) {
    const increase =
      (1 - fraction) * getLowIncrease(group, maxIncrease) +
      fraction * getHighIncrease(group, maxIncrease);
    const grantCount = increase * (1 + group.cyclesPerSeat);
    group.heldCount += increase;
    group.grantCount += grantCount;
    group.waitingCounts[priority] -= grantCount;
    capacity.seats -= group.count * increase;
    totalGrantCount += group.count * grantCount;
  }
  capacity.grants -= totalGrantCount;
  return totalGrantCount;
}

/**
 * Returns a function that gives the seats that a workspace with waiting tickets gains at `level`. A positive `level` is a
 * logarithmic scale of seats held ÷ `weight`. A negative one means that there are more such
 * workspaces than seats, so that they take turns, and is a logarithmic scale of a round's duration.
 */
function createIncreaseRule(level: number): (group: WorkspaceGroup, maxIncrease: number) => number {
  if (level === -Infinity) return () => 0;
  const seatsPerWeight = Math.expm1(level) / MAX_WEIGHT;
  const roundMs = 1000 * Math.expm1(-2 * level);
  return (group, maxIncrease) => {
    const targetSeats =
      level > 0
        ? Math.ceil(group.weight * seatsPerWeight)
        : Math.max(group.minTurnShare, getTurnShare(group.meanCycleMs, roundMs));
    const shortfall = targetSeats - group.heldElsewhereCount - group.heldCount;
    return Math.min(maxIncrease, Math.max(0, shortfall));
  };
}

/** A workspace is served again after the longer of its session and a round; this is smoothed. */
function getTurnShare(meanCycleMs: number, roundMs: number): number {
  return 1 / Math.sqrt(1 + (roundMs / meanCycleMs) ** 2);
}
