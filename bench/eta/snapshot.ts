import { rollup } from 'd3-array';
import { assembleSnapshot } from '../../src/modules/seat-queue/estimation/model/assemble-snapshot.js';
import {
  type FleetSnapshot,
  LARGE_WORKSPACE_FRACTION,
  POPULATION_SAMPLE_SIZE,
  WORKSPACE_SAMPLE_SIZE,
  type WorkspaceState,
} from '../../src/modules/seat-queue/estimation/model/fleet-snapshot.js';
import { compareWorkspaces, isEligible } from './selection-rule.js';
import type { SimulatedFleet, SimulatedWorkspace } from './simulated-fleet.js';

export const toMs = (seconds: number): number => Math.round(seconds * 1000);

export function getWorkspaceState({
  index,
  profile,
  heldCount,
  turn,
}: SimulatedWorkspace): WorkspaceState {
  const { maxSeats, guaranteedSeats, weight } = profile;
  return { id: String(index), maxSeats, guaranteedSeats, weight, heldCount, turn };
}

/** The rank that a poll returns for a workspace that holds no seat. */
export function getWorkspaceRank(
  fleet: SimulatedFleet,
  workspace: SimulatedWorkspace,
): number | undefined {
  if (workspace.heldCount > 0) return undefined;
  return fleet.workspaces.filter(
    (other) => isEligible(other) && compareWorkspaces(other, workspace) < 0,
  ).length;
}

/** Samples a simulated fleet as get-fleet-snapshot.lua samples a real one. */
export function takeSnapshot(fleet: SimulatedFleet): FleetSnapshot {
  const { nowS, seats, activeSessions, reserved, scenario } = fleet;
  const sessions = sampleByRank([...activeSessions], POPULATION_SAMPLE_SIZE);
  const sessionCounts = rollup(
    sessions,
    (own) => own.length,
    (session) => session.workspace,
  );
  const large = fleet.workspaces.filter(
    (workspace) =>
      (sessionCounts.get(workspace) ?? -1) >= POPULATION_SAMPLE_SIZE * LARGE_WORKSPACE_FRACTION,
  );
  const waiting = fleet.workspaces.filter(({ queue }) => queue.length > 0);
  const small = sampleByRank(waiting, WORKSPACE_SAMPLE_SIZE).filter(
    (each) => !large.includes(each),
  );
  const smallCount = waiting.filter((workspace) => !large.includes(workspace)).length;
  const sampled = [...large, ...small];
  const waitingCount = sampled.reduce((count, { queue }) => count + queue.length, 0);
  return {
    ...assembleSnapshot({
      nowMs: toMs(nowS),
      seats,
      fleetSeats: seats,
      freeSeats: Math.max(0, seats - activeSessions.size - reserved.size),
      competingFraction: 1,
      activeSessions: {
        count: activeSessions.size,
        sinceMs: sessions.map(({ admittedS = 0 }) => toMs(admittedS)),
        workspaceIds: sessions.map(({ workspace }) => String(workspace.index)),
      },
      workspaces: sampled.map((workspace) => {
        const { queue } = workspace;
        const tickets = sampleByRank(
          queue,
          Math.max(
            2,
            Math.ceil((POPULATION_SAMPLE_SIZE * queue.length) / Math.max(1, waitingCount)),
          ),
        );
        return {
          ...getWorkspaceState(workspace),
          representedCount: large.includes(workspace) ? 1 : smallCount / small.length,
          waitingTickets: {
            count: queue.length,
            sinceMs: tickets.map(({ joinedS }) => toMs(joinedS)),
            priorities: tickets.map(({ priority }) => priority),
          },
        };
      }),
    }),
    admissionsPerMinute: scenario.admissionsPerMinute,
    opensAtMs: toMs(scenario.opensAtS),
  };
}

function sampleByRank<Member>(members: Member[], limit: number): Member[] {
  const size = Math.min(limit, members.length);
  const spacing = (members.length - 1) / Math.max(1, size - 1);
  return Array.from({ length: size }, (_, index) => members[Math.round(index * spacing)] as Member);
}
