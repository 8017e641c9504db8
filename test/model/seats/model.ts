// A reference model of the seat queue, built on arrays. It computes the expected queue. Where the
// rules allow a choice (which pod, which reservation moves, the draw), it validates and adopts the server's.
import assert from 'node:assert/strict';
import { ScheduleModel } from './schedule-model.js';

export const FLEET_SETTINGS = {
  idle_s: 12,
  notify_idle_s: 20,
  claim_window_s: 4,
  max_lapses: 3,
  max_session_s: 15,
  max_waiting: 12,
};

export interface Pod {
  seats: number;
  personas: string[] | null;
  draining: boolean;
}

export interface Limits {
  max_seats: number | null;
  guaranteed_seats: number;
  weight: number;
  max_waiting: number | null;
}

export interface Workspace extends Limits {
  id: string;
  /** Orders the moments at which workspaces were last given a seat or began to wait. */
  turn: number;
}

export interface JoinOptions {
  workspace: Workspace;
  persona?: string;
  subject?: string;
  priority: number;
  hasNotifyTarget: boolean;
}

export interface Ticket extends JoinOptions {
  id: string;
  sortKey: number;
  joinedMs: number;
  touchedMs: number;
  lapses: number;
  host?: string;
  deadlineS?: number;
}

export interface Session extends Pick<JoinOptions, 'workspace' | 'subject'> {
  id: string;
  host: string;
  endsMs: number;
}

export interface ObservedState {
  tickets: Record<
    string,
    { position: number; host?: string; deadlineS?: number; drawnKey: number }
  >;
  turns: Record<string, number>;
}

const getCapacity = (pod?: Pod) => (!pod || pod.draining ? 0 : pod.seats);
const canServe = (pod: Pod | undefined, { persona }: JoinOptions) =>
  getCapacity(pod) > 0 && (!pod!.personas || pod!.personas.includes(persona!));
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export class SeatQueueModel {
  /** In order of priority, then the draw, then arrival. */
  queue: Ticket[] = [];
  private arrivalCount = 0;
  sessions: Session[] = [];
  pods = new Map<string, Pod>();
  paused = false;
  readonly schedule = new ScheduleModel();
  /**
   * Set if the last step was several transitions, such as two deadlines at one time. The server may
   * apply those in any order, so the choice between workspaces is adopted instead of checked.
   */
  isOrderAmbiguous = false;
  /** Tickets that lapsed in the last `advanceTo`, which seat assignment skips at first. */
  private lapsedTickets: Ticket[] = [];
  /** Tickets whose draw the next `checkState` adopts. */
  private newlyDrawn = new Set<Ticket>();

  constructor(
    public nowMs: number,
    readonly workspaces: Workspace[],
  ) {}

  get isBeforeOpening() {
    return this.nowMs < this.schedule.opensAtMs;
  }

  /** `opensAtMs` is 0 for no opening. */
  setOpeningTime(opensAtMs: number) {
    if (!this.isBeforeOpening && this.nowMs < opensAtMs) {
      for (const ticket of this.queue) this.newlyDrawn.add(ticket);
    }
    this.schedule.opensAtMs = opensAtMs;
  }

  /** Returns the outcome that a request with no ticket must get. */
  predictJoin(joinOptions: JoinOptions) {
    if (this.canBeSeated(joinOptions)) return 'ready';
    const { workspace } = joinOptions;
    const [ownCount, totalCount] = [this.listWaiting(workspace).length, this.listWaiting().length];
    const sharers = new Set([workspace, ...this.listWaiting().map((ticket) => ticket.workspace)]);
    const limit = FLEET_SETTINGS.max_waiting;
    const isRefused =
      ownCount >= (workspace.max_waiting ?? Infinity) ||
      (totalCount >= limit && ownCount >= limit / sharers.size) ||
      totalCount >= 2 * limit;
    return isRefused ? 'queue_full' : 'queued';
  }

  enqueueTicket(id: string, joinOptions: JoinOptions) {
    const { workspace, priority } = joinOptions;
    if (this.listWaiting(workspace).length === 0) this.advanceTurn(workspace);
    const times = { sortKey: this.arrivalCount++, joinedMs: this.nowMs, touchedMs: this.nowMs };
    const ticket = { ...joinOptions, ...times, id, lapses: 0 };
    if (this.isBeforeOpening) this.newlyDrawn.add(ticket);
    this.queue.push(ticket);
    this.setPriority(ticket, priority);
  }

  setPriority(ticket: Ticket, priority: number) {
    ticket.priority = priority;
    this.sortQueue();
  }

  seatNewRequest(id: string, host: string, joinOptions: JoinOptions) {
    assert(canServe(this.pods.get(host), joinOptions), 'seats: seated on the wrong pod');
    assert(this.getFreeSeatCount(host) > 0, 'seats: a seat was assigned twice');
    this.advanceTurn(joinOptions.workspace);
    this.schedule.takeToken(this.nowMs);
    this.startSession(id, host, joinOptions);
  }

  claimSeat(ticket: Ticket, id: string, host: string) {
    assert.equal(host, ticket.host, 'seats: a claim took a seat that was not its own');
    this.removeTicket(ticket);
    this.startSession(id, host, ticket);
  }

  removeTicket(ticket: Ticket) {
    this.queue = this.queue.filter((other) => other !== ticket);
  }

  getNextDeadlineMs() {
    return Math.min(
      ...this.queue.flatMap((ticket) => (ticket.host ? ticket.deadlineS! * 1000 : [])),
      ...this.queue.map((ticket) => this.getIdleDeadlineMs(ticket)),
      ...this.sessions.map(({ endsMs }) => endsMs),
      this.schedule.getNextAdmissionMs(this.nowMs),
    );
  }

  /** Advances the clock to `nowMs`, which must not exceed `getNextDeadlineMs()`. */
  advanceTo(nowMs: number) {
    const isAdmissionDue = nowMs === this.schedule.getNextAdmissionMs(this.nowMs);
    this.nowMs = nowMs;
    const previousCount = this.queue.length + this.sessions.length;
    this.sessions = this.sessions.filter(({ endsMs }) => endsMs > nowMs);
    const overdue = this.queue.filter((ticket) => ticket.host && ticket.deadlineS! * 1000 <= nowMs);
    for (const ticket of overdue)
      Object.assign(ticket, { host: undefined, lapses: ticket.lapses + 1 });
    this.queue = this.queue.filter(
      (ticket) =>
        ticket.lapses < FLEET_SETTINGS.max_lapses && this.getIdleDeadlineMs(ticket) > nowMs,
    );
    this.lapsedTickets = overdue.filter((ticket) => this.queue.includes(ticket));
    const endedCount = previousCount - this.queue.length - this.sessions.length;
    // A ticket whose claim deadline is also its idle deadline lapses, and is then dropped.
    this.isOrderAmbiguous = endedCount + overdue.length + Number(isAdmissionDue) > 1;
  }

  /** Checks the rules against the observed queue, and adopts the pods of its new reservations. */
  checkState({ tickets, turns }: ObservedState) {
    assert.deepEqual(
      Object.keys(tickets).sort(),
      this.queue.map(({ id }) => id).sort(),
      'queued ticket ids',
    );
    this.adoptDraw(tickets);
    this.releaseMovedReservations(tickets);
    if (this.isOrderAmbiguous) {
      this.adoptReservations(tickets);
      for (const workspace of this.workspaces) workspace.turn = turns[workspace.id] ?? 0;
    } else {
      this.assignSeats(tickets);
      for (const { workspace } of this.lapsedTickets) {
        if (this.listWaiting(workspace).length === 0) this.advanceTurn(workspace);
      }
      this.lapsedTickets = [];
      this.assignSeats(tickets);
    }
    this.lapsedTickets = [];
    this.isOrderAmbiguous = false;

    this.queue.forEach((ticket, index) => {
      const { host, position } = tickets[ticket.id];
      assert.equal(host, ticket.host, 'seats: reserved past a cap, a pause or the free seats');
      assert(host || !this.canBeSeated(ticket), 'seats: a seat is free while a ticket waits');
      const mayBeAhead = (other: Ticket) =>
        other !== ticket && other.priority >= ticket.priority && (!host || other.host);
      const candidates = this.isBeforeOpening
        ? this.queue.filter(mayBeAhead)
        : this.queue.slice(0, index);
      const ahead = candidates.filter((other) => this.areCompeting(ticket, other));
      assert.equal(position, ahead.length + 1, 'position: incorrect');
    });
  }

  /** The counts of the fleet, or of one workspace. */
  getStats(workspace?: Workspace) {
    const isIncluded = (holder: Ticket | Session) => !workspace || holder.workspace === workspace;
    const waiting = this.listWaiting(workspace);
    return {
      seated: this.sessions.filter(isIncluded).length,
      reserved: this.queue.filter((ticket) => ticket.host && isIncluded(ticket)).length,
      waiting: waiting.length,
      oldest_wait_s: Math.floor(
        Math.max(0, ...waiting.map(({ joinedMs }) => this.nowMs - joinedMs)) / 1000,
      ),
    };
  }

  getFleetStats() {
    const freeCounts = [...this.pods.keys()].map((host) =>
      Math.max(0, this.getFreeSeatCount(host)),
    );
    const demands = this.workspaces.map(
      (workspace) =>
        this.countHeldSeats(workspace) +
        Math.min(this.listWaiting(workspace).length, this.countAllowedSeats(workspace)),
    );
    const free = Math.min(sum(freeCounts), this.schedule.countAllowedSeats(this.nowMs));
    return { ...this.getStats(), free: this.paused ? 0 : free, demand: sum(demands) };
  }

  private adoptDraw(observed: ObservedState['tickets']) {
    for (const ticket of this.newlyDrawn) {
      // Below every arrival number, so that a ticket that joins after the opening goes behind.
      if (observed[ticket.id]) ticket.sortKey = observed[ticket.id].drawnKey - 2 ** 40;
    }
    this.newlyDrawn.clear();
    this.sortQueue();
  }

  private sortQueue() {
    this.queue.sort(
      (left, right) => right.priority - left.priority || left.sortKey - right.sortKey,
    );
  }

  private releaseMovedReservations(observed: ObservedState['tickets']) {
    const overCapacityHosts = [...this.pods.keys()].filter(
      (host) => this.getFreeSeatCount(host) < 0,
    );
    for (const ticket of this.queue.filter(({ host }) => host)) {
      const { host, deadlineS } = observed[ticket.id];
      const mayMove =
        overCapacityHosts.includes(ticket.host!) || !canServe(this.pods.get(ticket.host!), ticket);
      this.isOrderAmbiguous ||= mayMove;
      if (host === ticket.host && deadlineS === ticket.deadlineS) continue;
      assert(mayMove, 'order: a reservation was lost');
      delete ticket.host;
    }
    for (const ticket of this.queue.filter(({ host }) => host)) this.checkReservation(ticket);
  }

  /** Gives seats by the selection rule, and requires the server to have chosen the same tickets. */
  private assignSeats(observed: ObservedState['tickets']) {
    for (;;) {
      const [ticket] = this.workspaces
        .flatMap(
          (workspace) => this.listWaiting(workspace).find((first) => this.canBeSeated(first)) ?? [],
        )
        .sort((left, right) => this.compareCandidates(left, right));
      if (!ticket) return;
      const wasOtherChosen = this.queue.some(({ id, host }) => !host && observed[id].host);
      assert(
        observed[ticket.id].host,
        wasOtherChosen
          ? 'order: a seat went to another ticket'
          : 'seats: a seat is free while a ticket waits',
      );
      this.reserveSeat(ticket, observed[ticket.id]);
      this.advanceTurn(ticket.workspace);
    }
  }

  private compareCandidates(left: Ticket, right: Ticket) {
    const [leftHeld, rightHeld] = [left, right].map(({ workspace }) =>
      this.countHeldSeats(workspace),
    );
    return (
      Number(rightHeld < right.workspace.guaranteed_seats) -
        Number(leftHeld < left.workspace.guaranteed_seats) ||
      right.priority - left.priority ||
      leftHeld * right.workspace.weight - rightHeld * left.workspace.weight ||
      left.workspace.turn - right.workspace.turn
    );
  }

  /** Checks what holds in any order of transitions: capacity, caps, and the order in a workspace. */
  private adoptReservations(observed: ObservedState['tickets']) {
    const newlyReserved = this.queue.filter(({ id, host }) => !host && observed[id].host);
    for (const ticket of newlyReserved) {
      assert(
        !this.paused && this.countAllowedSeats(ticket.workspace) > 0,
        'seats: reserved past a cap or a pause',
      );
      this.reserveSeat(ticket, observed[ticket.id]);
    }
    for (const ticket of newlyReserved) {
      const isOvertaken = (other: Ticket) =>
        canServe(this.pods.get(ticket.host!), other) &&
        this.queue.indexOf(other) < this.queue.indexOf(ticket);
      assert(
        !this.listWaiting(ticket.workspace).some(isOvertaken),
        'order: a ticket was overtaken',
      );
    }
  }

  private reserveSeat(ticket: Ticket, { host, deadlineS }: ObservedState['tickets'][string]) {
    assert.equal(
      deadlineS,
      Math.ceil(this.nowMs / 1000) + FLEET_SETTINGS.claim_window_s,
      'claim_deadline',
    );
    this.schedule.takeToken(this.nowMs);
    this.checkReservation(Object.assign(ticket, { host, deadlineS }));
  }

  private checkReservation(ticket: Ticket) {
    assert(this.getFreeSeatCount(ticket.host!) >= 0, 'seats: a seat was assigned twice');
    assert(canServe(this.pods.get(ticket.host!), ticket), 'seats: reserved on the wrong pod');
  }

  private areCompeting(ticket: Ticket, other: Ticket) {
    const servesBoth = (pod: Pod) => canServe(pod, ticket) && canServe(pod, other);
    const sharesPod = ticket.persona === other.persona || [...this.pods.values()].some(servesBoth);
    return ticket.workspace === other.workspace && sharesPod;
  }

  private startSession(id: string, host: string, { workspace, subject }: JoinOptions) {
    const endsMs = (Math.ceil(this.nowMs / 1000) + FLEET_SETTINGS.max_session_s) * 1000;
    this.sessions.push({ id, host, endsMs, workspace, subject });
  }

  private advanceTurn(workspace: Workspace) {
    workspace.turn = 1 + Math.max(...this.workspaces.map(({ turn }) => turn));
  }

  private listWaiting(workspace?: Workspace) {
    return this.queue.filter(
      (ticket) =>
        !ticket.host &&
        !this.lapsedTickets.includes(ticket) &&
        (!workspace || ticket.workspace === workspace),
    );
  }

  private listSeatHolders() {
    return [...this.sessions, ...this.queue.filter(({ host }) => host)];
  }

  private countHeldSeats(workspace: Workspace) {
    return this.listSeatHolders().filter((holder) => holder.workspace === workspace).length;
  }

  private countAllowedSeats(workspace: Workspace) {
    return Math.max(0, (workspace.max_seats ?? Infinity) - this.countHeldSeats(workspace));
  }

  private getFreeSeatCount(host: string) {
    return (
      getCapacity(this.pods.get(host)) -
      this.listSeatHolders().filter((holder) => holder.host === host).length
    );
  }

  private canBeSeated(joinOptions: JoinOptions) {
    if (this.paused || this.countAllowedSeats(joinOptions.workspace) === 0) return false;
    if (this.schedule.countAllowedSeats(this.nowMs) === 0) return false;
    return [...this.pods].some(
      ([host, pod]) => canServe(pod, joinOptions) && this.getFreeSeatCount(host) > 0,
    );
  }

  private getIdleDeadlineMs({ hasNotifyTarget, touchedMs, deadlineS = 0 }: Ticket) {
    if (!hasNotifyTarget) return touchedMs + FLEET_SETTINGS.idle_s * 1000;
    return Math.max(touchedMs + FLEET_SETTINGS.notify_idle_s * 1000, deadlineS * 1000);
  }
}
