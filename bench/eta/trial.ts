import { sum } from 'd3-array';
import { randomLcg } from 'd3-random';
import { fitFleetModel } from '../../src/modules/seat-queue/estimation/model/fleet-model.js';
import { WaitCurve } from '../../src/modules/seat-queue/estimation/model/wait-curve.js';
import type { Random } from './distributions.js';
import { estimateOracleWaitS } from './oracle.js';
import { BaselineEstimator } from './baselines.js';
import { HistoryRecorder } from './history-recorder.js';
import { getWorkspaceRank, getWorkspaceState, takeSnapshot } from './snapshot.js';
import type { Scenario } from './scenarios.js';
import type { Outcome } from './scores.js';
import { type FleetObserver, SimulatedFleet, type SimulatedClient } from './simulated-fleet.js';

/** The window over which Cloudflare's formula counts admissions. */
const ADMISSION_WINDOW_S = 300;

/** Runs a scenario on a fleet with no history, and records every estimate for a sample of joins. */
class Trial implements FleetObserver {
  readonly outcomes: Outcome[] = [];
  readonly fleet: SimulatedFleet;
  admittedFromQueueCount = 0;
  private readonly recorder: HistoryRecorder;
  private readonly baselines: BaselineEstimator;
  private readonly estimates = new Map<SimulatedClient, Outcome['estimatedS']>();
  /** Separate from the fleet's generator, so that sampling does not affect the simulation. */
  private readonly random = randomLcg(0.5);

  constructor(
    scenario: Scenario,
    random: Random,
    private readonly sampleRate: number,
  ) {
    this.fleet = new SimulatedFleet(scenario, random, this);
    this.recorder = new HistoryRecorder(this.fleet);
    const { maxSessionS, typicalSessionS } = scenario;
    this.baselines = new BaselineEstimator({
      maxSessionS,
      typicalSessionS,
      admissionWindowS: ADMISSION_WINDOW_S,
    });
  }

  onJoin(client: SimulatedClient, aheadCount: number | undefined): void {
    this.recorder.recordJoin(client);
    if (
      aheadCount === undefined ||
      !client.workspace.profile.isScored ||
      this.random() >= this.sampleRate
    )
      return;
    const { nowS, seats, reserved, activeSessions } = this.fleet;
    const position = reserved.size + aheadCount + 1;
    const [oldestSession] = activeSessions;
    const snapshot = takeSnapshot(this.fleet);
    const model = fitFleetModel(this.recorder.getHistory(snapshot));
    this.estimates.set(client, {
      Anteroom: new WaitCurve(model, snapshot).getWaitSeconds({
        aheadCount,
        priority: client.priority,
        workspace: getWorkspaceState(client.workspace),
        workspaceRank: getWorkspaceRank(this.fleet, client.workspace),
      }),
      ...this.baselines.estimateWaitsS({
        nowS,
        position,
        seats,
        oldestSessionStartS: oldestSession?.admittedS ?? nowS,
      }),
      oracle: estimateOracleWaitS(this.fleet, client, this.random),
    });
  }

  onWaitEnd(client: SimulatedClient, isCensored: boolean): void {
    this.recorder.recordDuration('waits', client, this.fleet.nowS - client.joinedS, isCensored);
  }

  onReservationEnd: FleetObserver['onReservationEnd'] = (heldS, outcome) =>
    this.recorder.recordReservation(heldS, outcome);

  onAdmission(client: SimulatedClient): void {
    const { nowS } = this.fleet;
    this.baselines.recordAdmission(nowS);
    if (client.reservedS !== undefined && client.workspace.profile.isScored)
      this.admittedFromQueueCount++;
    const estimatedS = this.estimates.get(client);
    if (estimatedS) this.outcomes.push({ waitedS: nowS - client.joinedS, estimatedS });
  }

  onSessionEnd(client: SimulatedClient, durationS: number, isCensored: boolean): void {
    this.recorder.recordDuration('sessions', client, durationS, isCensored);
    this.baselines.recordSessionEnd(durationS);
  }
}

/** Returns the estimates and actual waits of about `sampleSize` queued and admitted clients. */
export function runTrial(scenario: Scenario, seed: number, sampleSize: number): Outcome[] {
  const runTrials = (sampleRate: number): Trial[] => {
    const random = randomLcg(seed);
    const trials = Array.from(
      { length: scenario.runCount },
      () => new Trial(scenario, random, sampleRate),
    );
    for (const trial of trials) trial.fleet.run();
    return trials;
  };
  const admittedFromQueueCount = sum(runTrials(0), (dryRun) => dryRun.admittedFromQueueCount);
  return runTrials(sampleSize / admittedFromQueueCount).flatMap((trial) => trial.outcomes);
}
