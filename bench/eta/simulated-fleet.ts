import { bisector, bisectRight, cumsum } from 'd3-array';
import TinyQueue from 'tinyqueue';
import type { Reservation } from '../../src/modules/seat-queue/estimation/model/fleet-snapshot.js';
import type { Random } from './distributions.js';
import { createArrivalRate, type Scenario } from './scenarios.js';
import { type RankedWorkspace, selectWorkspace } from './selection-rule.js';

export const CLAIM_WINDOW_S = 45;
export const MAX_LAPSES = 2;

export interface SimulatedWorkspace extends RankedWorkspace {
  index: number;
  queue: SimulatedClient[];
}

export interface SimulatedClient {
  workspace: SimulatedWorkspace;
  priority: number;
  /** Its order within its priority: `joinedS`, or a negative random number before the opening. */
  order: number;
  joinedS: number;
  /** When the client abandons the queue, unless admitted first. Hidden from the estimators. */
  abandonAtS: number;
  lapseCount: number;
  reservedS?: number;
  admittedS?: number;
}

/** Receives the events of a simulated fleet. */
export interface FleetObserver {
  onJoin(client: SimulatedClient, aheadCount: number | undefined): void;
  onWaitEnd(client: SimulatedClient, isCensored: boolean): void;
  onReservationEnd(heldS: number, outcome: Reservation['outcome']): void;
  onAdmission(client: SimulatedClient): void;
  onSessionEnd(client: SimulatedClient, durationS: number, isCensored: boolean): void;
}

const queueOrder = bisector(
  (left: SimulatedClient, right: SimulatedClient) =>
    right.priority - left.priority || left.order - right.order,
);

/** A seat queue as a discrete-event simulation. */
export class SimulatedFleet {
  nowS = 0;
  turnCount = 0;
  /** The earliest time that the opening and the admission rate allow the next grant. */
  nextGrantS: number;
  waitingCount = 0;
  readonly workspaces: SimulatedWorkspace[];
  readonly reserved = new Set<SimulatedClient>();
  /** Admitted clients, in admission order. */
  readonly activeSessions = new Set<SimulatedClient>();
  readonly getArrivalsPerS: (timeS: number) => number;
  private readonly eventQueue = new TinyQueue<{ atS: number; action: () => void }>(
    [],
    (left, right) => left.atS - right.atS,
  );

  constructor(
    readonly scenario: Scenario,
    private readonly random: Random,
    private readonly observer: FleetObserver,
  ) {
    this.getArrivalsPerS = createArrivalRate(scenario);
    this.nextGrantS = scenario.opensAtS;
    this.workspaces = scenario.workspaces.map((profile, index) => ({
      profile,
      index,
      heldCount: 0,
      turn: 0,
      queue: [],
    }));
  }

  get seats(): number {
    return this.scenario.getSeatCount(this.nowS);
  }

  /** Runs the scenario until the last client has left. */
  run(): void {
    this.scheduleNextArrival();
    this.schedule(this.nextGrantS, () => undefined);
    for (let event; (event = this.eventQueue.pop());) {
      this.nowS = event.atS;
      event.action();
      while (this.reserveNextSeat());
    }
  }

  private hasFreeSeat(): boolean {
    return (
      this.activeSessions.size + this.reserved.size < this.seats && this.nowS >= this.nextGrantS
    );
  }

  /** Returns whether a ticket was given a seat. */
  private reserveNextSeat(): boolean {
    const client = this.hasFreeSeat() && selectWorkspace(this.workspaces)?.queue.shift();
    if (!client) return false;
    this.waitingCount--;
    this.reserveSeat(client);
    return true;
  }

  private recordGrant(workspace: SimulatedWorkspace): void {
    const { admissionsPerMinute } = this.scenario;
    workspace.turn = ++this.turnCount;
    if (!admissionsPerMinute) return;
    this.nextGrantS = this.nowS + 60 / admissionsPerMinute;
    this.schedule(this.nextGrantS, () => undefined);
  }

  private drawWorkspace(): SimulatedWorkspace {
    const { workspaces } = this;
    const shares = cumsum(workspaces, ({ profile }) => profile.getLoadShare(this.nowS));
    const index =
      workspaces.length > 1 ? bisectRight(shares, this.random() * (shares.at(-1) ?? 0)) : 0;
    return workspaces[index] as SimulatedWorkspace;
  }

  private schedule(atS: number, action: () => void): void {
    if (atS < Infinity) this.eventQueue.push({ atS, action });
  }

  private scheduleNextArrival(): void {
    const atS = this.nowS - Math.log1p(-this.random()) / this.getArrivalsPerS(this.nowS);
    if (atS < this.scenario.durationS) this.schedule(atS, () => this.handleArrival());
  }

  private handleArrival(): void {
    const { scenario, random, nowS } = this;
    const workspace = this.drawWorkspace();
    const { priorityShare, maxSeats } = workspace.profile;
    const priority = random() < priorityShare ? 1 : 0;
    const abandonAtS = nowS + scenario.abandonTimeouts.drawS(random);
    const order = nowS < scenario.opensAtS ? random() - 1 : nowS;
    const client = { workspace, priority, order, joinedS: nowS, abandonAtS, lapseCount: 0 };
    this.scheduleNextArrival();
    const isBelowCap = workspace.heldCount < (maxSeats ?? Infinity);
    if (this.hasFreeSeat() && isBelowCap && !selectWorkspace(this.workspaces)) {
      this.recordGrant(workspace);
      this.observer.onJoin(client, undefined);
      return this.startSession(client);
    }
    this.observer.onJoin(client, this.enqueueClient(client));
    this.schedule(abandonAtS + scenario.idleTimeoutS, () => this.abandonQueue(client));
  }

  private enqueueClient(client: SimulatedClient): number {
    const { workspace } = client;
    if (workspace.queue.length === 0) workspace.turn = ++this.turnCount;
    const aheadCount = queueOrder.left(workspace.queue, client);
    workspace.queue.splice(aheadCount, 0, client);
    this.waitingCount++;
    return aheadCount;
  }

  private abandonQueue(client: SimulatedClient): void {
    const { queue } = client.workspace;
    const index = queueOrder.left(queue, client);
    if (queue[index] === client) {
      queue.splice(index, 1);
      this.waitingCount--;
      this.observer.onWaitEnd(client, false);
    }
    if (this.reserved.has(client)) this.endReservation(client, 'abandoned');
  }

  private reserveSeat(client: SimulatedClient): void {
    if (client.lapseCount === 0) this.observer.onWaitEnd(client, true);
    client.reservedS = this.nowS;
    this.reserved.add(client);
    client.workspace.heldCount++;
    this.recordGrant(client.workspace);
    const claimS = this.nowS + this.scenario.claimDelay.drawS(this.random);
    const lapseS = this.nowS + CLAIM_WINDOW_S;
    const willClaim = claimS < Math.min(lapseS, client.abandonAtS);
    this.schedule(willClaim ? claimS : lapseS, () => {
      if (!this.reserved.has(client)) return;
      if (!willClaim) return this.lapseReservation(client);
      this.endReservation(client, 'claimed');
      this.startSession(client);
    });
  }

  private lapseReservation(client: SimulatedClient): void {
    if (++client.lapseCount === MAX_LAPSES) return this.endReservation(client, 'abandoned');
    this.endReservation(client, 'lapsed');
    this.reserveNextSeat();
    this.enqueueClient(client);
  }

  private endReservation(client: SimulatedClient, outcome: Reservation['outcome']): void {
    this.reserved.delete(client);
    client.workspace.heldCount--;
    this.observer.onReservationEnd(this.nowS - (client.reservedS ?? 0), outcome);
  }

  private startSession(client: SimulatedClient): void {
    const { scenario, nowS } = this;
    client.admittedS = nowS;
    this.activeSessions.add(client);
    client.workspace.heldCount++;
    this.observer.onAdmission(client);
    const uncappedS =
      scenario.sessionDurations.drawS(this.random) *
      scenario.getDurationScale(nowS) *
      client.workspace.profile.durationScale;
    const durationS = Math.min(uncappedS, scenario.maxSessionS);
    this.schedule(nowS + durationS, () => {
      this.activeSessions.delete(client);
      client.workspace.heldCount--;
      this.observer.onSessionEnd(client, durationS, uncappedS >= scenario.maxSessionS);
    });
  }
}
