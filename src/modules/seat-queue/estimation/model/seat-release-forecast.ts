import {
  POPULATION_SAMPLE_SIZE,
  type FleetSnapshot,
  getAdmissionsPerMs,
  getOpeningDelayMs,
  sampleStartTimes,
  interpolateStartMs,
} from './fleet-snapshot.js';
import type { SeatCycle } from './seat-cycle.js';

/**
 * Beyond this step the current sessions have no effect, and seats are released at a constant rate.
 */
const HORIZON_STEPS = 120;

/**
 * The expected cumulative number of seat releases over time, if each seat is reassigned
 * as soon as `admissionsPerMinute` allows. Time starts at the opening, and free seats count as
 * released then. Solves the renewal equation for seat cycles lazily, one step at a time.
 */
export class SeatReleaseForecast {
  private readonly activeSessions: { ageMs: number; survival: number }[];
  /** The number of active sessions that each sampled session represents. */
  private readonly sessionWeight: number;
  private readonly maxStartsPerStep: number;
  private readonly reservedSeatCount: number;
  private readonly cycleStartsByStep: number[] = [];
  private readonly releasesByStep = [0];

  constructor(
    private readonly cycle: SeatCycle,
    private readonly snapshot: Pick<
      FleetSnapshot,
      'nowMs' | 'seats' | 'freeSeats' | 'activeSessions' | 'admissionsPerMinute' | 'opensAtMs'
    >,
  ) {
    const startsMs = sampleStartTimes(snapshot.activeSessions, POPULATION_SAMPLE_SIZE);
    this.activeSessions = startsMs.map((sinceMs) => {
      const ageMs = Math.min(snapshot.nowMs - sinceMs, cycle.maxSessionMs - 1);
      return { ageMs, survival: cycle.getSessionSurvival(ageMs) };
    });
    this.sessionWeight = snapshot.activeSessions.count / Math.max(1, startsMs.length);
    this.reservedSeatCount = Math.max(
      0,
      snapshot.seats - snapshot.freeSeats - snapshot.activeSessions.count,
    );
    this.maxStartsPerStep = getAdmissionsPerMs(snapshot) * cycle.stepMs;
  }

  /** The expected number of cycles that end on one seat between two times. */
  getCyclesPerSeat(fromMs: number, toMs: number): number {
    const getReleases = (ms: number): number => {
      const step = Math.floor(ms / this.cycle.stepMs);
      const fraction = ms / this.cycle.stepMs - step;
      return (
        (1 - fraction) * this.getExpectedReleases(step) +
        fraction * this.getExpectedReleases(step + 1)
      );
    };
    return Math.max(0, getReleases(toMs) - getReleases(fromMs)) / this.snapshot.seats;
  }

  getExpectedReleases(step: number): number {
    const solvedStep = Math.min(step, HORIZON_STEPS);
    while (this.releasesByStep.length <= solvedStep) this.solveNextStep();
    const steadyPerStep = Math.min(
      this.maxStartsPerStep,
      (this.snapshot.seats * this.cycle.stepMs) / this.cycle.meanMs,
    );
    return (this.releasesByStep[solvedStep] ?? 0) + (step - solvedStep) * steadyPerStep;
  }

  /**
   * The time by which `max_session_s` alone releases `count` seats. It is exact, not discretised.
   */
  getReleaseUpperBoundMs(count: number): number {
    const { seats, freeSeats, activeSessions, nowMs } = this.snapshot;
    const rank = Math.ceil(count) - 1 - freeSeats + Math.max(0, activeSessions.count - seats);
    if (rank >= activeSessions.count) return Infinity;
    const releaseAtMs =
      rank < 0 ? nowMs : interpolateStartMs(activeSessions, rank) + this.cycle.maxSessionMs;
    return Math.max(
      count / getAdmissionsPerMs(this.snapshot),
      releaseAtMs - nowMs - getOpeningDelayMs(this.snapshot),
    );
  }

  /** Solves one step: cycles start in it, up to the rate limit, until every seat is occupied. */
  private solveNextStep(): void {
    const { cycle, cycleStartsByStep } = this;
    const step = cycleStartsByStep.length;
    let occupiedSeatCount = this.getRemainingOccupancy(
      getOpeningDelayMs(this.snapshot) + (step + 1) * cycle.stepMs,
    );
    for (let earlierStep = 0; earlierStep < step; earlierStep++) {
      occupiedSeatCount +=
        (cycleStartsByStep[earlierStep] ?? 0) *
        cycle.getCycleSurvivalAfterSteps(step - earlierStep);
    }
    const startCount = Math.min(
      this.maxStartsPerStep,
      Math.max(0, this.snapshot.seats - occupiedSeatCount) / cycle.getCycleSurvivalAfterSteps(0),
    );
    cycleStartsByStep.push(startCount);
    this.releasesByStep.push((this.releasesByStep[step] ?? 0) + startCount);
  }

  private getRemainingOccupancy(ms: number): number {
    const { cycle, activeSessions, sessionWeight, reservedSeatCount } = this;
    let survivorCount = 0;
    for (const { ageMs, survival } of activeSessions)
      survivorCount += cycle.getSessionSurvival(ageMs + ms) / survival;
    return (
      survivorCount * sessionWeight +
      reservedSeatCount * cycle.getCycleSurvival(ms + cycle.claimedHoldMs / 2)
    );
  }
}
