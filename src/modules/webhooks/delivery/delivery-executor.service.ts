import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { Counter, Histogram } from 'prom-client';
import { CpuBudgetService } from '../../../infrastructure/cpu-budget.service.js';
import { MetricsRegistry } from '../../../infrastructure/metrics/metrics.registry.js';
import type { DeliveryChannel, Destination } from './channel.js';
import { ChannelRegistry } from './channel.registry.js';
import {
  type DeliveryContent,
  parseCreatedMs,
  renderBody,
  type Delivery,
  type DeliveryOutcome,
} from './delivery.js';
import { PING_EVENT_TYPE } from './event-policy.js';
import { DeliveryLogRepository } from './log/delivery-log.repository.js';
import { toAttemptResponse } from './dto/delivery.dto.js';
import { LogWriterService } from './log/log-writer.service.js';
import { HttpClientService } from '../../../infrastructure/http-client/http-client.service.js';
import { OutageRetryService } from './outage-retry.service.js';
import { isRetryWindowExpired, getRetryDelayMs } from './retry-policy.js';

type PreparedAttempt = { destination: Destination; content: DeliveryContent };

export function buildPostHeaders(signatureHeaders: Record<string, string>): Record<string, string> {
  return { 'content-type': 'application/json', 'user-agent': 'Anteroom', ...signatureHeaders };
}

function canReceive(destination: Destination, type: string): boolean {
  return (
    !destination.isDisabled?.() && (type === PING_EVENT_TYPE || destination.isSubscribed(type))
  );
}

/** Executes one attempt of a delivery: prepares it, sends it, and records the outcome. */
@Injectable()
export class DeliveryExecutorService {
  private readonly outcomeCounter: Counter<'channel' | 'status'>;
  private readonly durationHistogram: Histogram;
  private readonly limitMetadataReads = pLimit(4);

  constructor(
    private readonly channels: ChannelRegistry,
    private readonly httpClient: HttpClientService,
    private readonly deliveryLog: DeliveryLogRepository,
    private readonly logWriter: LogWriterService,
    private readonly outageRetry: OutageRetryService,
    private readonly cpuBudget: CpuBudgetService,
    metrics: MetricsRegistry,
  ) {
    this.outcomeCounter = new Counter({
      name: 'anteroom_deliveries_total',
      help: 'Outcomes of webhook deliveries. "pending" is a failed attempt that will be retried.',
      labelNames: ['channel', 'status'],
      registers: [metrics],
    });
    this.durationHistogram = new Histogram({
      name: 'anteroom_delivery_attempt_seconds',
      help: 'Duration of webhook attempts.',
      buckets: [0.01, 0.05, 0.25, 1, 4.9],
      registers: [metrics],
    });
  }

  /** Never rejects: an unexpected error is logged, and gives the status `failed`. */
  async executeAttempt(delivery: Delivery): Promise<DeliveryOutcome> {
    let outcome: DeliveryOutcome;
    try {
      const prepared = await this.outageRetry.retryUntilAvailable(() =>
        this.prepareAttempt(delivery),
      );
      await this.cpuBudget.acquire(delivery.workspaceId);
      outcome = 'status' in prepared ? prepared : await this.sendRequest(delivery, prepared);
    } catch (error) {
      this.outageRetry.logError(error);
      outcome = { status: 'failed' };
    }
    // An attempt aborted by shutdown must not count as a failure of the receiver.
    return this.outageRetry.isStopped ? { status: 'released' } : outcome;
  }

  /** Loads the destination and the content, or returns the outcome if nothing is to be sent. */
  private async prepareAttempt(delivery: Delivery): Promise<PreparedAttempt | DeliveryOutcome> {
    const { id, workspaceId, destinationId, type, event, attemptsMade, pingBody } = delivery;
    const channel = this.channels.getByDestinationId(destinationId);
    const destination = await channel.findDestination(workspaceId, destinationId);
    if (!destination) return { status: 'discarded' };
    if (!pingBody && !canReceive(destination, type)) return { status: 'failed' };
    const content = await this.loadContent(channel, delivery);
    if (!content) return { status: 'discarded' };

    const isRetry = attemptsMade > 0;
    if ((isRetry || delivery.isRecovered) && (await this.isStale(channel, delivery, content)))
      return { status: 'superseded', content };
    const ageMs = Date.now() - parseCreatedMs(id);
    if ((event || isRetry) && isRetryWindowExpired(destination.retry, ageMs))
      return { status: 'failed', content };
    return { destination, content };
  }

  private async isStale(
    channel: DeliveryChannel,
    delivery: Delivery,
    content: DeliveryContent,
  ): Promise<boolean> {
    if (!this.channels.getEventPolicy(delivery).canExpire) return false;
    const event = delivery.event ?? (await channel.parseEvent?.(delivery, renderBody(content)));
    return !event || channel.isStale(event);
  }

  /** Signs and sends the request, and derives the outcome from the response. */
  private async sendRequest(
    delivery: Delivery,
    { destination, content }: PreparedAttempt,
  ): Promise<DeliveryOutcome> {
    const body = renderBody(content);
    const headers = buildPostHeaders(destination.buildHeaders(delivery.id, body));
    const startedMs = Date.now();
    const result = await (destination.send?.(delivery, body) ??
      this.httpClient.send({ method: 'POST', url: destination.url, headers, body }));
    const attempt = toAttemptResponse(result, startedMs);
    this.durationHistogram.observe(attempt.duration_ms / 1000);
    if (!this.outageRetry.isStopped) destination.onAttempt?.(attempt.status_code);
    if ('status' in result && result.status < 300) return { status: 'succeeded', attempt, content };

    const retryInMs = getRetryDelayMs(destination.retry, {
      attemptsMade: delivery.attemptsMade + 1,
      ageMs: Date.now() - parseCreatedMs(delivery.id),
      retryAfter: 'headers' in result ? result.headers['retry-after'] : undefined,
    });
    return retryInMs !== undefined && !delivery.pingBody && canReceive(destination, delivery.type)
      ? { status: 'pending', attempt, content, retryInMs }
      : { status: 'failed', attempt, content };
  }

  /** Counts an event that was superseded before fan-out, and so has no delivery and no log row. */
  countCoalescedEvent({ idPrefix }: DeliveryChannel): void {
    this.outcomeCounter.inc({ channel: idPrefix, status: 'superseded' });
  }

  /** Counts and logs the outcome. Resolves once the record is stored outside this process. */
  async recordOutcome(delivery: Delivery, outcome: DeliveryOutcome): Promise<void> {
    const { status, attempt, content } = outcome;
    if (status === 'discarded' || status === 'released') return;
    const channel = this.channels.getByDestinationId(delivery.destinationId);
    if (attempt || status !== 'pending')
      this.outcomeCounter.inc({ channel: channel.idPrefix, status });
    if (!channel.isLogged) return;
    const loggedContent =
      content ??
      (await this.outageRetry.retryUntilAvailable(() => this.loadUnsentContent(channel, delivery)));
    if (loggedContent) await this.logWriter.write(delivery, loggedContent, status, outcome);
  }

  /** Outcomes with no attempt come in bursts, whose metadata would delay the polls' Redis replies. */
  private async loadUnsentContent(
    channel: DeliveryChannel,
    delivery: Delivery,
  ): Promise<DeliveryContent | null> {
    await this.cpuBudget.acquire(delivery.workspaceId);
    const loadContent = (): Promise<DeliveryContent | null> => this.loadContent(channel, delivery);
    return channel.loadMetadata ? this.limitMetadataReads(loadContent) : loadContent();
  }

  private async loadContent(
    channel: DeliveryChannel,
    delivery: Delivery,
  ): Promise<DeliveryContent | null> {
    const { event, destinationId, id, subject, pingBody } = delivery;
    if (pingBody) return { body: pingBody, metadata: null };
    if (!event) return this.deliveryLog.findPendingContent(destinationId, id);
    const metadata = channel.loadMetadata
      ? ((await channel.loadMetadata(event)) ??
        (await this.deliveryLog.getMetadata(destinationId, subject)))
      : null;
    return { body: channel.serializeEvent(event), metadata };
  }
}
