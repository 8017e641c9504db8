import { Injectable } from '@nestjs/common';
import { createLruCache } from '../../../infrastructure/cache/lru-cache.js';
import type { FleetEntity } from '../../fleet-config/fleet.entity.js';
import type { QueuedResult } from '../store/seat-scripts.js';
import { applyJitter, computeIntervalS } from './poll-interval.js';
import { PositionLimits } from './position-limits.js';

const MAX_CACHED_WORKSPACES = 10_000;

/** Chooses `retry_after`, within the interval that poll-interval.lua granted. */
@Injectable()
export class PollIntervalService {
  private readonly limitsByWorkspace = createLruCache<PositionLimits>({
    max: MAX_CACHED_WORKSPACES,
  });

  /** Returns `Poll.positionLimits`, which a short queue does not need. */
  getPositionLimits(fleet: FleetEntity, workspaceId: string): string | undefined {
    const limits = this.findLimits(fleet, workspaceId);
    return limits?.isQueueLong ? limits.getLimitsJson() : undefined;
  }

  chooseRetryAfterS(
    fleet: FleetEntity,
    workspaceId: string,
    ticketKey: string,
    result: QueuedResult,
    etaSeconds: number | null,
    nowMs: number,
  ): number {
    const { settings } = fleet;
    const { position, persona, maxIntervalS } = result;
    if (result.claimDeadline) return settings.retry_after_s;

    const intervalS = computeIntervalS({ position, etaSeconds }, settings);
    let limits = this.findLimits(fleet, workspaceId);
    if (!limits) {
      limits = new PositionLimits(fleet);
      this.limitsByWorkspace.set(workspaceId, limits);
    }
    limits.recordInterval(persona, position, intervalS);
    limits.isQueueLong = maxIntervalS !== undefined;
    if (maxIntervalS === undefined) return settings.retry_after_s;

    const jitteredS = applyJitter(intervalS, result.ticket ?? ticketKey);
    // Any ticket may be first in the draw, so none sleeps past the opening.
    const untilOpeningS = result.opensAt
      ? Math.ceil((Date.parse(result.opensAt) - nowMs) / 1000)
      : Infinity;
    return Math.max(settings.retry_after_s, Math.min(jitteredS, maxIntervalS, untilOpeningS));
  }

  /** Limits that were learned under other settings are ignored. */
  private findLimits(
    { revision, id }: FleetEntity,
    workspaceId: string,
  ): PositionLimits | undefined {
    const limits = this.limitsByWorkspace.get(workspaceId);
    return limits?.fleet.id === id && limits.fleet.revision === revision ? limits : undefined;
  }
}
