import { sum } from 'd3-array';
import type { FleetSnapshot } from './fleet-snapshot.js';

/** The state of a cached wait curve at the time of a poll. */
export interface CurveState {
  ageMs: number;
  /** The queue or the seats have changed since the snapshot. */
  hasChanged: boolean;
  /** Active sessions plus waiting tickets in the snapshot. */
  populationSize: number;
  /** The wait that the cached curve estimates for this poll. */
  waitMs: number;
}

/**
 * `full` refits the model; `quick` reuses it if it is still valid; undefined keeps the cached
 * curve.
 */
export type RefreshKind = 'full' | 'quick' | undefined;

const CURVE_TTL_MS = 1000;
/**
 * Up to this population, one ticket visibly affects the estimate, so a change refreshes it at once.
 */
const SMALL_FLEET_MAX_POPULATION = 64;

/**
 * Full refreshes draw on a token bucket of time: its refill rate per elapsed ms, and its capacity.
 */
const BUDGET_REFILL_RATE = 0.02;
const MAX_BUDGET_MS = 500;
/**
 * The nominal Redis plus Node cost of a refresh. Measuring it would make responses
 * nondeterministic.
 */
const BASE_COST_MS = 0.5;
const COST_PER_RECORD_MS = 0.001;
const COST_PER_SAMPLE_MS = 0.01;
const COST_PER_WORKSPACE_CURVE_MS = 0.5;

/**
 * With the budget exhausted, a curve's TTL is this fraction of the estimated wait, up to a maximum.
 */
const THROTTLED_TTL_FRACTION = 1 / 16;
const MAX_THROTTLED_TTL_MS = 15_000;

/**
 * Decides when a wait curve is recomputed: every `CURVE_TTL_MS`, unless the node serves so many
 * fleets that this would reduce poll throughput.
 */
export class RefreshPolicy {
  private budgetMs = MAX_BUDGET_MS;
  private refilledAtMs: number;

  constructor(private readonly getUptimeMs = () => performance.now()) {
    this.refilledAtMs = getUptimeMs();
  }

  chooseRefresh({ ageMs, hasChanged, populationSize, waitMs }: CurveState): RefreshKind {
    if (ageMs < CURVE_TTL_MS) {
      // Half of the budget is reserved, so that one rapidly changing fleet cannot starve the
      // others.
      const needsRefresh = hasChanged && populationSize <= SMALL_FLEET_MAX_POPULATION;
      return needsRefresh && this.tryConsumeBudget(MAX_BUDGET_MS / 2) ? 'full' : undefined;
    }
    if (this.tryConsumeBudget(0)) return 'full';
    const ttlMs = Math.min(MAX_THROTTLED_TTL_MS, waitMs * THROTTLED_TTL_FRACTION);
    return ageMs >= ttlMs ? 'quick' : undefined;
  }

  /** Deducts the cost of the history records that a refresh read. */
  chargeRecords(recordCount: number): void {
    this.chargeCost(recordCount * COST_PER_RECORD_MS);
  }

  /** Deducts the cost of the sessions and tickets that a refresh sampled. */
  chargeSnapshot({ activeSessions, workspaces }: FleetSnapshot): void {
    const ticketCount = sum(workspaces, ({ waitingTickets }) => waitingTickets.sinceMs.length);
    this.chargeCost((activeSessions.sinceMs.length + ticketCount) * COST_PER_SAMPLE_MS);
  }

  /** Deducts the cost of the per-workspace curves that a refresh discards. */
  chargeWorkspaceCurves(curveCount: number): void {
    this.chargeCost(curveCount * COST_PER_WORKSPACE_CURVE_MS);
  }

  private chargeCost(costMs: number): void {
    this.budgetMs = Math.max(-MAX_BUDGET_MS, this.budgetMs - costMs);
  }

  private tryConsumeBudget(reserveMs: number): boolean {
    const nowMs = this.getUptimeMs();
    this.budgetMs = Math.min(
      MAX_BUDGET_MS,
      this.budgetMs + (nowMs - this.refilledAtMs) * BUDGET_REFILL_RATE,
    );
    this.refilledAtMs = nowMs;
    if (this.budgetMs <= reserveMs) return false;
    this.budgetMs -= BASE_COST_MS;
    return true;
  }
}
