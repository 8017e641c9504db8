import { median } from 'd3-array';
import TinyQueue from 'tinyqueue';
import type { Random } from './distributions.js';
import { SimulatedFuture } from './shared-oracle.js';
import {
  CLAIM_WINDOW_S,
  MAX_LAPSES,
  type SimulatedClient,
  type SimulatedFleet,
} from './simulated-fleet.js';

const SIMULATION_COUNT = 31;

/**
 * The median wait over `SIMULATION_COUNT` simulations. The oracle knows the true distributions and
 * every client's age, but neither individual draws nor future changes in seat count or load.
 */
export function estimateOracleWaitS(
  fleet: SimulatedFleet,
  client: SimulatedClient,
  random: Random,
): number {
  const { workspaces, admissionsPerMinute, opensAtS } = fleet.scenario;
  const isSingleQueue = workspaces.length === 1 && !admissionsPerMinute && !opensAtS;
  const waitsS = Array.from({ length: SIMULATION_COUNT }, () =>
    isSingleQueue
      ? simulateSingleQueueWaitS(fleet, client, random)
      : new SimulatedFuture(fleet, client, random).simulateWaitS(),
  );
  return median(waitsS) ?? 0;
}

function simulateSingleQueueWaitS(
  fleet: SimulatedFleet,
  client: SimulatedClient,
  random: Random,
): number {
  const { nowS, scenario } = fleet;
  const { queue, profile } = client.workspace;
  const aheadCount = queue.indexOf(client);
  const {
    sessionDurations,
    abandonTimeouts,
    claimDelay,
    maxSessionS: capS,
    idleTimeoutS,
  } = scenario;

  const drawRemainingSessionS = (ageS = 0): number => {
    const durationScale = scenario.getDurationScale(nowS - ageS);
    return (
      Math.min(capS, durationScale * sessionDurations.drawS(random, ageS / durationScale || -1)) -
      ageS
    );
  };
  /** The seat cycle duration for a client who abandons `abandonsInS` after the reservation. */
  const drawSeatCycleS = (abandonsInS: number): number => {
    let heldS = 0;
    for (let lapses = 0; lapses < MAX_LAPSES; lapses++, heldS += CLAIM_WINDOW_S) {
      const delayS = claimDelay.drawS(random);
      if (delayS < Math.min(CLAIM_WINDOW_S, abandonsInS - heldS))
        return heldS + delayS + drawRemainingSessionS();
    }
    return Math.max(0, Math.min(heldS, abandonsInS + idleTimeoutS));
  };

  const releaseTimesS = new TinyQueue([
    ...Array.from(fleet.activeSessions, ({ admittedS }) =>
      drawRemainingSessionS(nowS - (admittedS ?? 0)),
    ),
    ...Array.from(fleet.reserved, () => drawSeatCycleS(Infinity)),
  ]);
  while (releaseTimesS.length > fleet.seats) releaseTimesS.pop();
  const assignSeat = (abandonAtS: number): void => {
    const atS = releaseTimesS.pop() ?? 0;
    releaseTimesS.push(atS + drawSeatCycleS(abandonAtS - atS));
  };

  const priorityArrivalsPerS = client.priority
    ? 0
    : profile.priorityShare * fleet.getArrivalsPerS(nowS);
  const drawPriorityIntervalS = (): number => -Math.log(random()) / priorityArrivalsPerS;
  let nextPriorityArrivalS = drawPriorityIntervalS();
  for (let rank = 0; ; rank++) {
    for (
      ;
      nextPriorityArrivalS < (releaseTimesS.peek() ?? 0);
      nextPriorityArrivalS += drawPriorityIntervalS()
    ) {
      assignSeat(nextPriorityArrivalS + abandonTimeouts.drawS(random));
    }
    if (rank === aheadCount) return (releaseTimesS.peek() ?? 0) + claimDelay.drawS(random);
    const waitedS = nowS - (queue[rank]?.joinedS ?? 0);
    assignSeat(abandonTimeouts.drawS(random, waitedS - idleTimeoutS) - waitedS);
  }
}
