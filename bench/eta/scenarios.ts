import {
  createConstantDistribution,
  type DurationDistribution,
  createExponentialDistribution,
  createLogNormalDistribution,
  sampleDistribution,
} from './distributions.js';

/** A workspace's limits and traffic. */
export interface WorkspaceProfile {
  maxSeats: number | null;
  guaranteedSeats: number;
  weight: number;
  /** The fraction of its joins that have priority 1. */
  priorityShare: number;
  /** The factor applied to the duration of its sessions. */
  durationScale: number;
  /** Whether its clients count towards the error. */
  isScored: boolean;
  /** Its arrival rate, relative to those of the other workspaces. */
  getLoadShare(timeS: number): number;
}

export interface Scenario {
  name: string;
  durationS: number;
  /** The number of runs, each starting from a fleet with no history. */
  runCount: number;
  maxSessionS: number;
  /** The fleet's `typical_session_s`. No scenario sets it to the true mean. */
  typicalSessionS: number;
  /** Session durations before `maxSessionS` is applied. */
  sessionDurations: DurationDistribution;
  /** How long a client waits before abandoning the queue. */
  abandonTimeouts: DurationDistribution;
  /** The delay from reservation to claim. Past the claim window, the reservation lapses. */
  claimDelay: DurationDistribution;
  /** How long an abandoned ticket stays queued: 0 if clients cancel. */
  idleTimeoutS: number;
  workspaces: WorkspaceProfile[];
  admissionsPerMinute: number | null;
  opensAtS: number;
  getSeatCount(timeS: number): number;
  /** Offered load as a multiple of the initial seat capacity. */
  getLoad(timeS: number): number;
  /** The factor applied to the duration of sessions that start at `timeS`. */
  getDurationScale(timeS: number): number;
}

const HOUR_S = 3600;
const isOddPeriod = (periodS: number, timeS: number): boolean => timeS % (2 * periodS) >= periodS;

export function createWorkspaceProfile(
  overrides: Partial<WorkspaceProfile> = {},
): WorkspaceProfile {
  return {
    maxSeats: null,
    guaranteedSeats: 0,
    weight: 1,
    priorityShare: 0,
    durationScale: 1,
    isScored: true,
    getLoadShare: () => 1,
    ...overrides,
  };
}

/** The headline ratio covers `core`; each of `variants` adds one complicating factor. */
export function createScenarios(sessionDurations: DurationDistribution): {
  steady: Scenario;
  core: Scenario[];
  variants: Scenario[];
} {
  const steady: Scenario = {
    name: 'steady',
    durationS: 48 * HOUR_S,
    runCount: 1,
    maxSessionS: 1800,
    typicalSessionS: 180,
    sessionDurations,
    abandonTimeouts: createExponentialDistribution(900),
    claimDelay: createConstantDistribution(0),
    idleTimeoutS: 0,
    workspaces: [createWorkspaceProfile()],
    admissionsPerMinute: null,
    opensAtS: 0,
    getSeatCount: () => 50,
    getLoad: () => 1.4,
    getDurationScale: () => 1,
  };
  const createVariant = (name: string, overrides: Partial<Scenario>): Scenario => ({
    ...steady,
    name,
    ...overrides,
  });
  return {
    steady,
    core: [
      steady,
      createVariant('high abandonment', {
        durationS: 24 * HOUR_S,
        abandonTimeouts: createLogNormalDistribution(600, 1),
        getLoad: () => 3,
      }),
      createVariant('capped', {
        maxSessionS: 300,
        sessionDurations: sampleDistribution(
          (random) => () => (random() < 0.7 ? Infinity : 300 * random()),
        ),
        abandonTimeouts: createLogNormalDistribution(600, 0.8),
        getSeatCount: () => 8,
        getLoad: () => 1.3,
      }),
      createVariant('launch', {
        maxSessionS: 600,
        sessionDurations: createLogNormalDistribution(420, 0.5),
        abandonTimeouts: createLogNormalDistribution(900, 1),
        getSeatCount: () => 100,
        getLoad: (timeS) => (timeS % (2 * HOUR_S) >= 2 * HOUR_S - 300 ? 10 : 0.4),
      }),
      createVariant('no abandonment', {
        durationS: 240 * HOUR_S,
        abandonTimeouts: createConstantDistribution(Infinity),
        getSeatCount: () => 20,
        getLoad: () => 0.97,
      }),
    ],
    variants: [
      createVariant('20% priority', {
        workspaces: [createWorkspaceProfile({ priorityShare: 0.2 })],
      }),
      createVariant('seats double, halve', {
        getSeatCount: (timeS) => (isOddPeriod(2 * HOUR_S, timeS) ? 50 : 25),
        getLoad: () => 2.6,
      }),
      createVariant('slow claimers', {
        sessionDurations: sessionDurations.map((seconds) => seconds / 6),
        maxSessionS: 300,
        durationS: 12 * HOUR_S,
        abandonTimeouts: createExponentialDistribution(400),
        claimDelay: createLogNormalDistribution(20, 0.8),
        idleTimeoutS: 12,
      }),
      createVariant('lengths triple, return', {
        sessionDurations: createLogNormalDistribution(120, 0.6),
        getSeatCount: () => 20,
        getDurationScale: (timeS) => (isOddPeriod(4 * HOUR_S, timeS) ? 3 : 1),
      }),
      createVariant('equal lengths', {
        sessionDurations: createConstantDistribution(100),
        durationS: 12 * HOUR_S,
        getSeatCount: () => 10,
        getLoad: () => 1.2,
      }),
      createVariant('two seats', {
        durationS: 480 * HOUR_S,
        getSeatCount: () => 2,
        getLoad: () => 2,
      }),
      createVariant('first hour', {
        durationS: HOUR_S,
        runCount: 40,
        getSeatCount: () => 20,
        getLoad: () => 2,
      }),
      createVariant('first minute', {
        durationS: 60,
        typicalSessionS: 15,
        runCount: 40,
        sessionDurations: createLogNormalDistribution(4, 0.5),
        abandonTimeouts: createLogNormalDistribution(10, 1),
        getSeatCount: () => 8,
        getLoad: () => 2,
      }),
    ],
  };
}

export function createArrivalRate(scenario: Scenario): (timeS: number) => number {
  const { meanS } = scenario.sessionDurations.map((seconds) =>
    Math.min(seconds, scenario.maxSessionS),
  );
  return (timeS) => (scenario.getLoad(timeS) * scenario.getSeatCount(0)) / meanS;
}
