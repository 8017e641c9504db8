import type { Reservation } from './fleet-snapshot.js';
import type { Survival } from './survival.js';

const STEPS_PER_CYCLE = 24;
/** `withLengthRatio` searches for a time scale between exp(−this) and exp(this). */
const MAX_LOG_SCALE = 8;
const SCALE_BISECTION_COUNT = 12;

/** One ticket's occupancy of a seat: the reservation and, if it is claimed, the session. */
export class SeatCycle {
  readonly meanMs: number;
  /** The time resolution of `SeatReleaseForecast`. */
  readonly stepMs: number;
  /** The mean reservation time of a ticket that eventually claims its seat. */
  readonly claimedHoldMs: number;
  private readonly unclaimedHoldMs: number;
  private readonly claimedFraction: number;
  private readonly survivalByStep: number[] = [];

  constructor(
    private readonly sessions: Pick<Survival, 'getProbability' | 'getTruncatedMeanMs'>,
    readonly maxSessionMs: number,
    private readonly reservations: Reservation[],
  ) {
    const counts = { claimed: 0, lapsed: 0, abandoned: 0 };
    const heldMs = { claimed: 0, lapsed: 0, abandoned: 0 };
    for (const reservation of reservations) {
      counts[reservation.outcome]++;
      heldMs[reservation.outcome] += reservation.heldMs;
    }
    // A pseudo-count of one claim keeps a single abandoned reservation from dominating the
    // estimate.
    const ticketCount = counts.claimed + counts.abandoned + 1;
    const lapsedPerTicketMs = heldMs.lapsed / ticketCount;
    this.claimedFraction = (counts.claimed + 1) / ticketCount;
    this.claimedHoldMs = heldMs.claimed / (counts.claimed || 1) + lapsedPerTicketMs;
    this.unclaimedHoldMs = heldMs.abandoned / (counts.abandoned || 1) + lapsedPerTicketMs;
    this.meanMs = this.getTruncatedMeanMs(Infinity);
    this.stepMs = this.meanMs / STEPS_PER_CYCLE;
  }

  /** The cycle whose sessions are stretched so that their capped mean is `ratio` times as long. */
  withLengthRatio(ratio: number): SeatCycle {
    const { sessions, maxSessionMs } = this;
    const targetMs = ratio * sessions.getTruncatedMeanMs(maxSessionMs);
    let scale = 1;
    for (let index = 1; index <= SCALE_BISECTION_COUNT; index++) {
      const isTooShort = scale * sessions.getTruncatedMeanMs(maxSessionMs / scale) < targetMs;
      scale *= Math.exp(((isTooShort ? 1 : -1) * MAX_LOG_SCALE) / 2 ** index);
    }
    const scaledSessions = {
      getProbability: (ageMs: number): number => sessions.getProbability(ageMs / scale),
      getTruncatedMeanMs: (capMs: number): number =>
        scale * sessions.getTruncatedMeanMs(capMs / scale),
    };
    return new SeatCycle(scaledSessions, maxSessionMs, this.reservations);
  }

  /** The fraction of sessions that last longer than `ageMs`. */
  getSessionSurvival(ageMs: number): number {
    return ageMs < this.maxSessionMs ? this.sessions.getProbability(ageMs) : 0;
  }

  /** The fraction of cycles that last longer than `ms`. */
  getCycleSurvival(ms: number): number {
    const unclaimed = ms < this.unclaimedHoldMs ? 1 - this.claimedFraction : 0;
    return this.claimedFraction * this.getSessionSurvival(ms - this.claimedHoldMs) + unclaimed;
  }

  /**
   * Of the cycles started during one step, the fraction still running at the end of `steps` more.
   */
  getCycleSurvivalAfterSteps(steps: number): number {
    const { stepMs } = this;
    return (this.survivalByStep[steps] ??=
      (this.getTruncatedMeanMs((steps + 1) * stepMs) - this.getTruncatedMeanMs(steps * stepMs)) /
      stepMs);
  }

  /** The mean cycle duration, with each cycle truncated to `limitMs`. */
  private getTruncatedMeanMs(limitMs: number): number {
    const { claimedFraction, claimedHoldMs, unclaimedHoldMs } = this;
    const sessionLimitMs = Math.min(this.maxSessionMs, Math.max(0, limitMs - claimedHoldMs));
    return (
      claimedFraction *
        (Math.min(limitMs, claimedHoldMs) + this.sessions.getTruncatedMeanMs(sessionLimitMs)) +
      (1 - claimedFraction) * Math.min(limitMs, unclaimedHoldMs)
    );
  }
}
