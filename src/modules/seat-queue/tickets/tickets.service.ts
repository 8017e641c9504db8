import { Injectable } from '@nestjs/common';
import { Histogram } from 'prom-client';
import { MetricsRegistry } from '../../../infrastructure/metrics/metrics.registry.js';
import type { FleetEntity } from '../../fleet-config/fleet.entity.js';
import { EstimateAccuracyService } from '../estimation/estimate-accuracy.service.js';
import { WaitEstimatorService } from '../estimation/wait-estimator.service.js';
import { FleetScriptsService, isStaleRevision } from '../store/fleet-scripts.service.js';
import { PollBatcherService } from '../store/poll-batcher.service.js';
import type { CancelRequest, Poll, PollResult, QueuedResult } from '../store/seat-scripts.js';
import { TicketStore } from '../store/ticket.store.js';
import { PollIntervalService } from './poll-interval.service.js';

/** A poll's result, with the ETA and the poll interval of a queued ticket. */
export type TicketPollResult =
  | Exclude<PollResult, { outcome: 'queued' }>
  | (QueuedResult & { etaSeconds: number | null; retryAfterS: number });

/** Polls and cancels tickets, adds their ETA, and records wait metrics. */
@Injectable()
export class TicketsService {
  private readonly waitHistogram: Histogram;

  constructor(
    private readonly ticketStore: TicketStore,
    private readonly pollBatcher: PollBatcherService,
    private readonly fleetScripts: FleetScriptsService,
    private readonly waitEstimator: WaitEstimatorService,
    private readonly estimateAccuracy: EstimateAccuracyService,
    private readonly pollIntervals: PollIntervalService,
    metrics: MetricsRegistry,
  ) {
    this.waitHistogram = new Histogram({
      name: 'anteroom_wait_seconds',
      help: 'The time from joining the queue to claiming a seat.',
      buckets: [1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600],
      registers: [metrics],
    });
  }

  async poll(fleet: FleetEntity, poll: Poll, ticketKey: string): Promise<TicketPollResult> {
    poll.positionLimits = this.pollIntervals.getPositionLimits(fleet, poll.workspace);
    const { result, nowMs } = await this.pollBatcher.enqueuePoll(fleet, poll, ticketKey);
    if (isStaleRevision(result)) {
      await this.fleetScripts.sync(fleet);
      return await this.poll(fleet, poll, ticketKey);
    }
    if (result.outcome === 'ready' && result.waitedMs !== undefined) {
      this.waitHistogram.observe(result.waitedMs / 1000);
      this.estimateAccuracy.recordActualWait(ticketKey, result.waitedMs);
    }
    if (result.outcome !== 'queued') return result;
    const etaSeconds = await this.waitEstimator.estimateWaitSeconds({
      fleet,
      workspaceId: poll.workspace,
      queuePosition: result,
      nowMs,
    });
    if (result.joined) {
      // Before the opening, the error of an estimate measures the draw and not the estimator.
      this.estimateAccuracy.recordInitialEta(
        ticketKey,
        result.position,
        result.opensAt ? null : etaSeconds,
      );
    }
    const retryAfterS = this.pollIntervals.chooseRetryAfterS(
      fleet,
      poll.workspace,
      ticketKey,
      result,
      etaSeconds,
      nowMs,
    );
    return Object.assign(result, { etaSeconds, retryAfterS });
  }

  cancel(fleet: FleetEntity, request: CancelRequest): Promise<void> {
    return this.ticketStore.cancel(fleet, request);
  }
}
