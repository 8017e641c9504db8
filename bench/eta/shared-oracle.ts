import { bisectRight, cumsum, shuffler, sum } from 'd3-array';
import TinyQueue from 'tinyqueue';
import type { Random } from './distributions.js';
import { type RankedWorkspace, selectWorkspace } from './selection-rule.js';
import type { SimulatedClient, SimulatedFleet } from './simulated-fleet.js';

interface Ticket {
  priority: number;
  joinedS: number;
  /** Drawn when the ticket is first examined. */
  abandonAtS?: number;
}

interface Workspace extends RankedWorkspace {
  queue: Ticket[];
}

/**
 * One possible future of a fleet that has several workspaces, an admission rate or an opening. It
 * redraws everything that is hidden, and assumes that clients claim at once.
 */
export class SimulatedFuture {
  private nowS: number;
  private turnCount: number;
  private nextGrantS: number;
  private readonly arrivalsPerS: number;
  private readonly ownTicket: Ticket;
  private readonly workspaces: Workspace[];
  private readonly cumulativeLoadShares: Float64Array;
  private readonly releases = new TinyQueue<{ atS: number; workspace: Workspace }>(
    [],
    (left, right) => left.atS - right.atS,
  );

  constructor(
    private readonly fleet: SimulatedFleet,
    client: SimulatedClient,
    private readonly random: Random,
  ) {
    ({ nowS: this.nowS, turnCount: this.turnCount, nextGrantS: this.nextGrantS } = fleet);
    this.ownTicket = { priority: client.priority, joinedS: client.joinedS, abandonAtS: Infinity };
    this.workspaces = fleet.workspaces.map(({ profile, turn, queue }) => ({
      profile,
      turn,
      heldCount: 0,
      queue: queue.map((other) =>
        other === client ? this.ownTicket : { priority: other.priority, joinedS: other.joinedS },
      ),
    }));
    // Later joins of the client's workspace matter only if they can overtake it.
    const canOvertake =
      client.workspace.profile.priorityShare > 0 || fleet.nowS < fleet.scenario.opensAtS;
    const getLoadShare = ({ profile }: RankedWorkspace): number => profile.getLoadShare(fleet.nowS);
    this.cumulativeLoadShares = cumsum(fleet.workspaces, (workspace) =>
      workspace === client.workspace && !canOvertake ? 0 : getLoadShare(workspace),
    );
    this.arrivalsPerS =
      (fleet.getArrivalsPerS(fleet.nowS) * (this.cumulativeLoadShares.at(-1) ?? 0)) /
      sum(fleet.workspaces, getLoadShare);
    for (const { workspace, admittedS } of [...fleet.activeSessions, ...fleet.reserved]) {
      this.startSession(this.workspaces[workspace.index] as Workspace, admittedS ?? this.nowS);
    }
  }

  /** Runs until the client is given a seat, and returns its wait. */
  simulateWaitS(): number {
    const { fleet, releases, arrivalsPerS } = this;
    const drawArrivalS = (): number => this.nowS - Math.log1p(-this.random()) / arrivalsPerS;
    let nextArrivalS = drawArrivalS();
    let isDrawPending = this.nowS < fleet.scenario.opensAtS;
    for (;;) {
      const releaseS = releases.peek()?.atS ?? Infinity;
      const grantS = this.nextGrantS > this.nowS ? this.nextGrantS : Infinity;
      this.nowS = Math.min(releaseS, grantS, nextArrivalS);
      if (this.nowS === releaseS) {
        const release = releases.pop();
        if (release) release.workspace.heldCount--;
      } else if (this.nowS === nextArrivalS) {
        this.addArrival();
        nextArrivalS = drawArrivalS();
      }
      if (isDrawPending && this.nowS >= fleet.scenario.opensAtS) {
        isDrawPending = false;
        for (const { queue } of this.workspaces)
          shuffler(this.random)(queue).sort((left, right) => right.priority - left.priority);
      }
      if (this.grantSeats()) return this.nowS - this.ownTicket.joinedS;
    }
  }

  /** Returns whether the client was given a seat. */
  private grantSeats(): boolean {
    while (this.releases.length < this.fleet.seats && this.nowS >= this.nextGrantS) {
      const workspace = selectWorkspace(this.workspaces);
      if (!workspace) return false;
      const ticket = workspace.queue.shift() as Ticket;
      if (ticket === this.ownTicket) return true;
      if (this.hasAbandoned(ticket)) continue;
      workspace.turn = ++this.turnCount;
      this.nextGrantS = this.nowS + 60 / (this.fleet.scenario.admissionsPerMinute ?? Infinity);
      this.startSession(workspace, this.nowS);
    }
    return false;
  }

  private addArrival(): void {
    const { cumulativeLoadShares: shares, random } = this;
    const workspace = this.workspaces[
      bisectRight(shares, random() * (shares.at(-1) ?? 0))
    ] as Workspace;
    const { queue, profile } = workspace;
    while (queue[0] && this.hasAbandoned(queue[0])) queue.shift();
    if (queue.length === 0) workspace.turn = ++this.turnCount;
    const priority = random() < profile.priorityShare ? 1 : 0;
    const index = queue.findLastIndex((ticket) => ticket.priority >= priority) + 1;
    queue.splice(index, 0, { priority, joinedS: this.nowS });
  }

  private hasAbandoned(ticket: Ticket): boolean {
    const { scenario, nowS: startS } = this.fleet;
    ticket.abandonAtS ??=
      ticket.joinedS + scenario.abandonTimeouts.drawS(this.random, startS - ticket.joinedS);
    return ticket.abandonAtS < this.nowS;
  }

  private startSession(workspace: Workspace, admittedS: number): void {
    const { sessionDurations, maxSessionS } = this.fleet.scenario;
    const { durationScale } = workspace.profile;
    const ageS = (this.nowS - admittedS) / durationScale;
    const durationS = durationScale * sessionDurations.drawS(this.random, ageS || -1);
    workspace.heldCount++;
    this.releases.push({ atS: admittedS + Math.min(maxSessionS, durationS), workspace });
  }
}
