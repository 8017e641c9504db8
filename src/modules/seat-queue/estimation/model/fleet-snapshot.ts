/** The maximum length of each list in a fleet's history. */
export const HISTORY_LIMITS = {
  durations: 2048,
  reservations: 256,
  priorityJoins: 512,
  joins: 512,
} as const;

/**
 * One duration in (1 + population size / this) is recorded, so that the history of a large fleet
 * spans several seat cycles.
 */
export const POPULATION_PER_WEIGHT = 256;

/** One join in (1 + its workspace's waiting count / this) is recorded, so a flood writes few. */
export const WAITING_PER_JOIN_WEIGHT = 32;

/** The maximum number of workspaces with waiting tickets that are sampled by rank. */
export const WORKSPACE_SAMPLE_SIZE = 24;

/** A workspace with this fraction of `POPULATION_SAMPLE_SIZE` sampled sessions is always in the workspace sample. */
export const LARGE_WORKSPACE_FRACTION = 1 / 16;

/** The maximum number of start times in a `PopulationSample`. */
export const POPULATION_SAMPLE_SIZE = 64;

/** A sample of the active sessions or of the waiting tickets. */
export interface PopulationSample {
  count: number;
  /** Session start or join times, evenly spaced by rank, including the first and the last. */
  sinceMs: number[];
}

export interface TicketSample extends PopulationSample {
  /** The priority of each ticket in `sinceMs`. */
  priorities: number[];
}

/** A completed session or wait. */
export interface DurationSample {
  endedAtMs: number;
  lengthMs: number;
  /**
   * The duration is only a lower bound: the session reached `max_session_s` or lost its pod, or the
   * wait ended in a reservation or a drain.
   */
  isCensored: boolean;
  /** The number of durations that this sample represents; see `POPULATION_PER_WEIGHT`. */
  weight: number;
  /** Sessions only. */
  workspaceId?: string;
}

export interface Reservation {
  heldMs: number;
  /**
   * A `lapsed` ticket keeps its position and is reserved again; an `abandoned` one left the queue.
   */
  outcome: 'claimed' | 'lapsed' | 'abandoned';
}

export interface PriorityJoin {
  atMs: number;
  priority: number;
  persona?: string;
}

export interface Join extends PriorityJoin {
  workspaceId: string;
  /** The number of joins that this one represents; see `WAITING_PER_JOIN_WEIGHT`. */
  weight: number;
}

/** What the selection rule knows of a workspace. */
export interface WorkspaceState {
  id: string;
  maxSeats: number | null;
  guaranteedSeats: number;
  weight: number;
  /** Sessions plus reservations. */
  heldCount: number;
  /** A counter's value when it was last given a seat or, if later, began to wait. */
  turn: number;
}

export interface WorkspaceSample extends WorkspaceState {
  /** The number of workspaces that this one represents, including itself. */
  representedCount: number;
  /** The part of `heldCount` on pods that cannot serve the snapshot's persona. */
  heldElsewhereCount: number;
  /** Undefined if too few of its sessions were sampled. */
  activeSessions?: PopulationSample;
  waitingTickets: TicketSample;
}

/** The input of `fitFleetModel`: the whole fleet's recent traffic. Lists are newest first. */
export interface FleetHistory {
  nowMs: number;
  typicalSessionS: number;
  maxSessionS: number;
  activeSessions: PopulationSample;
  waitingTickets: PopulationSample;
  sessions: DurationSample[];
  waits: DurationSample[];
  reservations: Reservation[];
  /** Joins with a priority above 0, whether queued or admitted immediately. */
  priorityJoins: PriorityJoin[];
  /** A sample of all joins. */
  joins: Join[];
}

/** The seats, sessions and tickets relevant to one persona at `nowMs`. */
export interface FleetSnapshot {
  nowMs: number;
  seats: number;
  /** Seats with no session or reservation, which a limit keeps from the waiting tickets. */
  freeSeats: number;
  /** Oldest first. The seats that are neither free nor here are reserved. */
  activeSessions: PopulationSample;
  /** Tickets with no reservation, in queue order if they are all of one workspace. */
  waitingTickets: PopulationSample;
  /**
   * The fraction of `waitingTickets` expected to take one of these seats rather than another pod's.
   */
  competingFraction: number;
  /** The personas that share a pod with the snapshot's. Undefined if all do. */
  competingPersonas?: string[];
  /** The large workspaces, and a sample of the others that have waiting tickets. */
  workspaces: WorkspaceSample[];
  /** The fleet's `admissions_per_minute`, if set. */
  admissionsPerMinute?: number | null;
  /** The fleet's `opens_at`, if set. */
  opensAtMs?: number | null;
}

export function createCompetitionTest({
  competingPersonas,
}: FleetSnapshot): (join: PriorityJoin) => boolean {
  const personas = competingPersonas && new Set(competingPersonas);
  return (join) => !personas || personas.has(join.persona ?? '');
}

export function getAdmissionsPerMs({
  admissionsPerMinute,
}: Pick<FleetSnapshot, 'admissionsPerMinute'>): number {
  return (admissionsPerMinute ?? Infinity) / 60_000;
}

/** The time until the opening, or 0 if the fleet is open. */
export function getOpeningDelayMs({
  opensAtMs,
  nowMs,
}: Pick<FleetSnapshot, 'opensAtMs' | 'nowMs'>): number {
  return Math.max(0, (opensAtMs ?? nowMs) - nowMs);
}

/** The sample of a workspace whose tickets and sessions are unknown. */
export function createWorkspaceSample(state: WorkspaceState): WorkspaceSample {
  const waitingTickets = { count: 0, sinceMs: [], priorities: [] };
  return { ...state, representedCount: 1, heldElsewhereCount: 0, waitingTickets };
}

/** The estimated numbers of tickets whose priority is above, equal to and below `priority`. */
export function countByRelativePriority(
  { count, priorities }: TicketSample,
  priority: number,
): [higher: number, equal: number, lower: number] {
  const countWithSign = (sign: number): number =>
    (count * priorities.filter((other) => Math.sign(other - priority) === sign).length) /
    Math.max(1, priorities.length);
  return [countWithSign(1), countWithSign(0), countWithSign(-1)];
}

/** The start time of the member at `rank`, which is zero-based and may be fractional. */
export function interpolateStartMs({ count, sinceMs }: PopulationSample, rank: number): number {
  const lastIndex = sinceMs.length - 1;
  const fractionalIndex = Math.min(lastIndex, (rank * lastIndex) / Math.max(1, count - 1));
  const index = Math.floor(fractionalIndex);
  const beforeMs = sinceMs[index] ?? 0;
  return beforeMs + ((sinceMs[index + 1] ?? beforeMs) - beforeMs) * (fractionalIndex - index);
}

/** Returns at most `limit` start times, each representing an equal fraction of `population`. */
export function sampleStartTimes(population: PopulationSample, limit: number): number[] {
  const size = Math.min(limit, population.count);
  const startsMs: number[] = [];
  for (let index = 0; index < size; index++) {
    startsMs.push(interpolateStartMs(population, ((index + 0.5) * population.count) / size - 0.5));
  }
  return startsMs;
}
