import { Injectable } from '@nestjs/common';
import {
  assembleSnapshot,
  mergeWaitingTickets,
  type RawSnapshot,
} from './model/assemble-snapshot.js';
import {
  type DurationSample,
  type FleetHistory,
  type FleetSnapshot,
  LARGE_WORKSPACE_FRACTION,
  POPULATION_SAMPLE_SIZE,
  type Reservation,
  WORKSPACE_SAMPLE_SIZE,
  type WorkspaceState,
} from './model/fleet-snapshot.js';
import { type FleetEntity, getOpensAtMs } from '../../fleet-config/fleet.entity.js';
import { type LuaList, toArray } from '../../../infrastructure/redis/script.js';
import { FleetScriptsService } from '../store/fleet-scripts.service.js';
import { loadFleetScript, type WorkspaceShareTuple } from '../store/seat-scripts.js';

/** The `Stored*` types are the result of get-fleet-snapshot.lua, with its field names. */
interface StoredPopulation {
  count: number;
  sinceMs: LuaList<number>;
}

interface StoredWorkspace {
  id: string;
  representedCount: number;
  share: WorkspaceShareTuple;
  waitingTickets: StoredPopulation & { priorities: LuaList<number> };
}

interface StoredHistory {
  /** JSON arrays of records as history.lua stores them, each record an array of its fields. */
  lists: Record<'sessions' | 'waits' | 'reservations' | 'priorityJoins' | 'joins', string>;
  activeSessions: StoredPopulation;
  /** With the tickets of all personas. Absent if the snapshot's `workspaces` have them all. */
  workspaces?: LuaList<StoredWorkspace>;
}

interface StoredSnapshot extends Omit<RawSnapshot, 'activeSessions' | 'workspaces'> {
  version: number;
  activeSessions: StoredPopulation & { workspaceIds: LuaList<string> };
  workspaces: LuaList<StoredWorkspace>;
}

interface VersionedSnapshot {
  /** The fleet's `version` when the snapshot was read. */
  version: number;
  snapshot: FleetSnapshot;
}

const SAMPLING_INPUT = {
  sampleSize: POPULATION_SAMPLE_SIZE,
  workspaceSampleSize: WORKSPACE_SAMPLE_SIZE,
  largeWorkspaceFraction: LARGE_WORKSPACE_FRACTION,
};

type SnapshotInput = typeof SAMPLING_INPUT & { persona: string | undefined };

const snapshotScript = loadFleetScript<SnapshotInput, StoredSnapshot>('get-fleet-snapshot');
const snapshotWithHistoryScript = loadFleetScript<
  SnapshotInput & { withHistory: true },
  StoredSnapshot & { history: StoredHistory }
>('get-fleet-snapshot');

/** Session expiry is rounded up to an integer second, which adds this much on average. */
const EXPIRY_ROUNDING_S = 0.5;

/** Reads the estimator's input from Redis. */
@Injectable()
export class FleetSnapshotReader {
  constructor(private readonly scripts: FleetScriptsService) {}

  async readSnapshot(fleet: FleetEntity, persona: string | undefined): Promise<VersionedSnapshot> {
    const input = { ...SAMPLING_INPUT, persona };
    return toVersionedSnapshot(await this.scripts.run(snapshotScript, fleet, input), fleet);
  }

  /** The history is the whole fleet's, whatever `persona` is. */
  async readSnapshotWithHistory(
    fleet: FleetEntity,
    persona: string | undefined,
  ): Promise<VersionedSnapshot & { history: FleetHistory }> {
    const input = { ...SAMPLING_INPUT, persona, withHistory: true } as const;
    const { history, ...stored } = await this.scripts.run(snapshotWithHistoryScript, fleet, input);
    return { ...toVersionedSnapshot(stored, fleet), history: toHistory(history, stored, fleet) };
  }
}

export function toWorkspaceState(id: string, share: WorkspaceShareTuple): WorkspaceState {
  const [heldCount, turn, maxSeats, guaranteedSeats, weight] = share;
  return {
    id,
    heldCount,
    turn,
    maxSeats: maxSeats === false ? null : maxSeats,
    guaranteedSeats,
    weight,
  };
}

function toVersionedSnapshot(
  { version, ...stored }: StoredSnapshot,
  { settings }: FleetEntity,
): VersionedSnapshot {
  const { count, sinceMs, workspaceIds } = stored.activeSessions;
  const snapshot = assembleSnapshot({
    ...stored,
    admissionsPerMinute: settings.admissions_per_minute,
    opensAtMs: getOpensAtMs(settings),
    // The last pod may have been removed since the calling poll ran.
    seats: Math.max(1, stored.seats),
    activeSessions: { count, sinceMs: toArray(sinceMs), workspaceIds: toArray(workspaceIds) },
    workspaces: toWorkspaceSamples(stored.workspaces),
  });
  return { version, snapshot };
}

function toWorkspaceSamples(workspaces: LuaList<StoredWorkspace>): RawSnapshot['workspaces'] {
  return toArray(workspaces).map(({ id, representedCount, share, waitingTickets }) => ({
    ...toWorkspaceState(id, share),
    representedCount,
    waitingTickets: {
      count: waitingTickets.count,
      sinceMs: toArray(waitingTickets.sinceMs),
      priorities: toArray(waitingTickets.priorities),
    },
  }));
}

function toHistory(
  { lists, activeSessions, workspaces }: StoredHistory,
  snapshot: StoredSnapshot,
  { settings }: FleetEntity,
): FleetHistory {
  const reservations = JSON.parse(lists.reservations) as [number, Reservation['outcome']][];
  const priorityJoins = JSON.parse(lists.priorityJoins) as [number, number, string?][];
  const joins = JSON.parse(lists.joins) as [number, number, number, string, string?][];
  return {
    nowMs: snapshot.nowMs,
    typicalSessionS: settings.typical_session_s,
    maxSessionS: settings.max_session_s + EXPIRY_ROUNDING_S,
    activeSessions: { count: activeSessions.count, sinceMs: toArray(activeSessions.sinceMs) },
    waitingTickets: mergeWaitingTickets(toWorkspaceSamples(workspaces ?? snapshot.workspaces)),
    sessions: parseDurationSamples(lists.sessions),
    waits: parseDurationSamples(lists.waits),
    reservations: reservations.map(([heldMs, outcome]) => ({ heldMs, outcome })),
    priorityJoins: priorityJoins.map(([atMs, priority, persona]) => ({ atMs, priority, persona })),
    joins: joins.map(([atMs, priority, weight, workspaceId, persona]) => ({
      atMs,
      priority,
      weight,
      workspaceId,
      persona,
    })),
  };
}

function parseDurationSamples(list: string): DurationSample[] {
  return (JSON.parse(list) as [number, number, boolean, number, string?][]).map(
    ([endedAtMs, lengthMs, isCensored, weight, workspaceId]) => ({
      endedAtMs,
      lengthMs,
      isCensored,
      weight,
      workspaceId,
    }),
  );
}
