import { Injectable } from '@nestjs/common';
import { ApiError, assertFound } from '../../../common/errors/api-error.js';
import { createId } from '../../../common/ids.js';
import { DeliveryExecutorService } from './delivery-executor.service.js';
import type { Delivery, DeliveryOutcome } from './delivery.js';
import type { PingResponseDto } from './dto/delivery.dto.js';
import { PING_EVENT_POLICY, PING_EVENT_TYPE } from './event-policy.js';
import { OutageRetryService } from './outage-retry.service.js';
import { DeliverySchedulerService } from './scheduler/delivery-scheduler.service.js';

/** Per destination and node. Each unfinished ping holds a request open. */
const MAX_UNFINISHED_PINGS = 64;

/** Sends test pings, within the same concurrency limits as other deliveries. */
@Injectable()
export class PingService {
  private readonly unfinishedPings = new Map<string, Set<Delivery>>();

  constructor(
    private readonly scheduler: DeliverySchedulerService,
    private readonly executor: DeliveryExecutorService,
    private readonly outageRetry: OutageRetryService,
  ) {}

  /** Makes one attempt, logs it, and returns its result. */
  async send(
    workspaceId: string,
    destinationId: string,
    pingBody: string,
  ): Promise<PingResponseDto> {
    const pings = this.unfinishedPings.getOrInsert(destinationId, new Set());
    if (pings.size >= MAX_UNFINISHED_PINGS) {
      const message = `The number of unfinished test pings to ${destinationId} has reached its limit (${MAX_UNFINISHED_PINGS}).`;
      throw new ApiError('rate_limit', message, { retryAfterS: 1 });
    }
    const id = createId('dl');
    const delivery = {
      id,
      workspaceId,
      destinationId,
      type: PING_EVENT_TYPE,
      subject: id,
      attemptsMade: 0,
      pingBody,
    };
    pings.add(delivery);
    const outcome = await new Promise<DeliveryOutcome>((onOutcome) =>
      this.scheduler.add(destinationId, {
        delivery,
        orderingKey: id,
        policy: PING_EVENT_POLICY,
        owner: this,
        onOutcome,
      }),
    );
    pings.delete(delivery);
    if (pings.size === 0) this.unfinishedPings.delete(destinationId);
    this.executor.recordOutcome(delivery, outcome).catch(this.outageRetry.logError);

    const { status, attempt } = outcome;
    if (status === 'discarded') assertFound(null, 'destination');
    if (!attempt) throw new ApiError('unavailable', 'The ping was not sent.', { retryAfterS: 1 });
    return { delivery_id: id, status, ...attempt };
  }
}
