import { sum } from 'd3-array';
import {
  type FleetSnapshot,
  POPULATION_SAMPLE_SIZE,
  type PopulationSample,
  sampleStartTimes,
  type WorkspaceSample,
} from './fleet-snapshot.js';

/** A workspace's own session ages are used if all, or at least this many, were sampled. */
const MIN_OWN_SESSION_SAMPLES = 8;

type RawWorkspaceSample = Omit<WorkspaceSample, 'heldElsewhereCount' | 'activeSessions'>;

/** What is read from a fleet's state, before anything is derived from it. */
export interface RawSnapshot extends Pick<
  FleetSnapshot,
  | 'nowMs'
  | 'seats'
  | 'freeSeats'
  | 'competingFraction'
  | 'competingPersonas'
  | 'admissionsPerMinute'
  | 'opensAtMs'
> {
  /** Includes the seats that cannot serve the snapshot's persona. */
  fleetSeats: number;
  activeSessions: PopulationSample & { workspaceIds: string[] };
  workspaces: RawWorkspaceSample[];
}

export function assembleSnapshot({ fleetSeats, ...raw }: RawSnapshot): FleetSnapshot {
  const { count, sinceMs, workspaceIds } = raw.activeSessions;
  const sessionWeight = count / Math.max(1, sinceMs.length);
  const workspaces = raw.workspaces.map((workspace): WorkspaceSample => {
    const ownSinceMs = sinceMs.filter((_, index) => workspaceIds[index] === workspace.id);
    const ownCount = Math.min(workspace.heldCount, Math.round(ownSinceMs.length * sessionWeight));
    const hasEnoughSamples = ownSinceMs.length >= (sessionWeight > 1 ? MIN_OWN_SESSION_SAMPLES : 1);
    return {
      ...workspace,
      heldElsewhereCount: raw.seats < fleetSeats ? workspace.heldCount - ownCount : 0,
      activeSessions: hasEnoughSamples ? { count: ownCount, sinceMs: ownSinceMs } : undefined,
    };
  });
  return { ...raw, workspaces, waitingTickets: mergeWaitingTickets(workspaces) };
}

/** One sample of the waiting tickets of all workspaces. */
export function mergeWaitingTickets(workspaces: RawWorkspaceSample[]): PopulationSample {
  const waiting = workspaces.filter(({ waitingTickets }) => waitingTickets.count > 0);
  if (waiting.length === 1 && waiting[0]?.representedCount === 1) return waiting[0].waitingTickets;
  const count = sum(waiting, (each) => each.representedCount * each.waitingTickets.count);
  const sinceMs = waiting.flatMap(({ representedCount, waitingTickets }) =>
    sampleStartTimes(
      waitingTickets,
      Math.ceil((POPULATION_SAMPLE_SIZE * representedCount * waitingTickets.count) / count),
    ),
  );
  return { count: Math.round(count), sinceMs: sinceMs.sort((left, right) => left - right) };
}
