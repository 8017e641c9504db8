import { createLogNormalDistribution } from './distributions.js';
import { createWorkspaceProfile as createProfile, type Scenario } from './scenarios.js';

const HOUR_S = 3600;
const FLOOD_PERIOD_S = 6 * HOUR_S;
const FLOOD_DURATION_S = 120;
const FLOOD_LOAD = 80;
const NEIGHBOUR_COUNT = 8;
const NEIGHBOUR_LOAD = 0.5;

const getFloodLoad = (timeS: number): number =>
  timeS % FLOOD_PERIOD_S >= FLOOD_PERIOD_S / 2 &&
  timeS % FLOOD_PERIOD_S < FLOOD_PERIOD_S / 2 + FLOOD_DURATION_S
    ? FLOOD_LOAD
    : 0.1;

/** Variants of `steady` with several workspaces, or with an admission rate and an opening. */
export function createSharedScenarios(steady: Scenario): Scenario[] {
  const createFlood = (name: string, isFloodScored: boolean): Scenario => ({
    ...steady,
    name,
    durationS: 20 * FLOOD_PERIOD_S,
    abandonTimeouts: createLogNormalDistribution(3600, 1),
    getLoad: (timeS) => getFloodLoad(timeS) + NEIGHBOUR_LOAD,
    workspaces: [
      createProfile({ getLoadShare: getFloodLoad, isScored: isFloodScored }),
      ...Array.from({ length: NEIGHBOUR_COUNT }, () =>
        createProfile({
          getLoadShare: () => NEIGHBOUR_LOAD / NEIGHBOUR_COUNT,
          isScored: !isFloodScored,
        }),
      ),
    ],
  });
  return [
    {
      ...steady,
      name: 'capped workspace',
      durationS: 96 * HOUR_S,
      getLoad: () => 0.9,
      workspaces: [
        createProfile({ maxSeats: 10, getLoadShare: () => 0.4 }),
        createProfile({ getLoadShare: () => 0.5, isScored: false }),
      ],
    },
    {
      ...steady,
      name: 'unequal weights',
      getLoad: () => 2.4,
      workspaces: [
        createProfile({ weight: 1, durationScale: 0.2 }),
        createProfile({ weight: 2 }),
        createProfile({ weight: 5 }),
      ],
    },
    createFlood('flood', true),
    createFlood("flood's neighbours", false),
    {
      ...steady,
      name: '200 small workspaces',
      workspaces: Array.from({ length: 200 }, () => createProfile()),
    },
    {
      ...steady,
      name: 'guarantee and priority',
      getLoad: () => 1.6,
      workspaces: [
        createProfile({ guaranteedSeats: 20 }),
        createProfile({ weight: 3, priorityShare: 0.3 }),
        createProfile({ maxSeats: 15 }),
      ],
    },
    {
      ...steady,
      name: 'rate-limited launch',
      durationS: 900,
      runCount: 8,
      opensAtS: 300,
      admissionsPerMinute: 30,
      maxSessionS: 600,
      sessionDurations: createLogNormalDistribution(240, 0.5),
      abandonTimeouts: createLogNormalDistribution(3600, 1),
      getSeatCount: () => 200,
      getLoad: (timeS) => (timeS < 300 ? 2 : 1),
    },
  ];
}
