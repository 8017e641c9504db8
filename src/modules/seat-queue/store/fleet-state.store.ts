import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { FleetEntity } from '../../fleet-config/fleet.entity.js';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { toArray } from '../../../infrastructure/redis/script.js';
import { getShard } from '../../../infrastructure/redis/shards.js';
import type { WorkspaceLimits } from '../../workspaces/workspace.entity.js';
import { FleetScriptsService } from './fleet-scripts.service.js';
import * as scripts from './seat-scripts.js';
import { normalizeSessionId } from './session-ids.js';

export const MAX_PERSONAS = 256;

/** Redis operations on a fleet and its pods. Each change is complete when it returns. */
@Injectable()
export class FleetStateStore {
  constructor(
    private readonly redis: RedisService,
    private readonly fleetScripts: FleetScriptsService,
  ) {}

  /** Like every method that takes a `FleetEntity`, first syncs its settings if Redis's are stale. */
  getStats(fleet: FleetEntity): Promise<scripts.FleetStats> {
    return this.fleetScripts.run(scripts.getStats, fleet, {});
  }

  sync(fleet: FleetEntity): Promise<void> {
    return this.fleetScripts.sync(fleet);
  }

  getWorkspaceUsage(fleet: string, workspaces: string[]): Promise<scripts.WorkspaceUsage> {
    return this.redis.runScript(scripts.getWorkspaceUsage, getShard(fleet), { fleet, workspaces });
  }

  async listWorkspaceStats(
    fleet: FleetEntity,
    workspaces: string[],
  ): Promise<scripts.WorkspaceStats[]> {
    return toArray(
      (await this.fleetScripts.run(scripts.listWorkspaceStats, fleet, { workspaces })).stats,
    );
  }

  /** Undefined `limits` deletes those of a workspace that has left the fleet. */
  async syncWorkspaceLimits(
    fleet: FleetEntity,
    workspace: string,
    limits: WorkspaceLimits | undefined,
  ): Promise<void> {
    const result = await this.fleetScripts.run(scripts.syncWorkspaceLimits, fleet, {
      workspace,
      limits,
    });
    await this.fleetScripts.completePendingTasks(fleet.id, result);
  }

  async endWorkspaceSessions(fleet: string, workspace: string): Promise<void> {
    let cursor = '0';
    do {
      const input = { fleet, workspace, cursor };
      cursor = await this.redis.runScript(scripts.endWorkspaceSessions, getShard(fleet), input);
    } while (cursor !== '0');
  }

  /** Returns how many tickets were dropped. */
  async drain(fleet: FleetEntity, workspace?: string): Promise<number> {
    const result = await this.fleetScripts.run(scripts.drain, fleet, {
      workspace,
      nonce: randomUUID(),
    });
    await this.fleetScripts.completePendingTasks(fleet.id, result);
    return result.dropped;
  }

  /** Drops the tickets, ends the sessions and deletes the keys of a fleet deleted from SQL. */
  async close(fleet: string): Promise<void> {
    const result = await this.redis.runScript(scripts.closeFleet, getShard(fleet), { fleet });
    await this.fleetScripts.completePendingTasks(fleet, result);
  }

  async putPod(fleet: FleetEntity, update: scripts.PodUpdate): Promise<scripts.PodOutcome> {
    const input = { ...update, maxPersonas: MAX_PERSONAS };
    const result = await this.fleetScripts.run(scripts.putPod, fleet, input);
    if (result.outcome !== 'put' || !result.hasPendingTasks) return result;
    await this.fleetScripts.completePendingTasks(fleet.id, result);
    // The fleet tasks have changed the pod's seat counts.
    return { ...result, pod: (await this.findPod(fleet, update.host)) ?? result.pod };
  }

  /**
   * Records a heartbeat for each of the pod's sessions in `sessionIds`, and starts the idle timeout
   * of its others. Returns those of `sessionIds` that are active on the pod.
   */
  async reportPodSessions(
    fleet: FleetEntity,
    host: string,
    sessionIds: string[],
  ): Promise<string[]> {
    const reportedIds = new Set(sessionIds.map(normalizeSessionId));
    const activeIds = new Set<string>();
    let batchIds: string[] = [];
    let cursor: string | undefined = '0';
    while (cursor !== undefined || batchIds.length > 0) {
      const listedIds = batchIds.filter((id) => reportedIds.has(id));
      const unlistedIds = batchIds.filter((id) => !reportedIds.has(id));
      const result: scripts.PodSessionBatch = await this.fleetScripts.run(
        scripts.reportPodSessions,
        fleet,
        { host, listedIds, unlistedIds, cursor },
      );
      for (const id of toArray(result.activeIds)) activeIds.add(id);
      batchIds = toArray(result.nextIds);
      cursor = result.nextCursor;
    }
    return [...activeIds];
  }

  /** Returns false, and removes nothing, unless the pod exists with the `expected` settings. */
  async removePod(
    fleet: FleetEntity,
    host: string,
    expected: scripts.ExpectedPodSettings,
  ): Promise<boolean> {
    const result = await this.fleetScripts.run(scripts.removePod, fleet, { host, expected });
    await this.fleetScripts.completePendingTasks(fleet.id, result);
    return result.wasRemoved;
  }

  async findPod(fleet: FleetEntity, host: string): Promise<scripts.Pod | undefined> {
    const [first] = await this.readPodRange(fleet, `[${host}`, 1);
    return first?.host === host ? first : undefined;
  }

  listPods(
    fleet: FleetEntity,
    afterHost: string | undefined,
    limit: number,
    isReversed: boolean,
  ): Promise<scripts.Pod[]> {
    const start = isReversed ? '+' : '-';
    return this.readPodRange(
      fleet,
      afterHost === undefined ? start : `(${afterHost}`,
      limit,
      isReversed,
    );
  }

  private async readPodRange(
    fleet: FleetEntity,
    from: string,
    limit: number,
    isReversed = false,
  ): Promise<scripts.Pod[]> {
    return toArray(
      (await this.fleetScripts.run(scripts.listPods, fleet, { from, limit, isReversed })).pods,
    );
  }
}
