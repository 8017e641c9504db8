import { Injectable } from '@nestjs/common';
import { ApiError, assertFound, createValidationError } from '../../../common/errors/api-error.js';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { ChannelRegistry } from './channel.registry.js';
import { getMinIdAt } from './delivery.js';
import { PING_EVENT_TYPE } from './event-policy.js';
import { PingService } from './ping.service.js';
import { LogMaintenanceQueue } from './log/log-maintenance.queue.js';
import { DeliveryLogRepository } from './log/delivery-log.repository.js';
import {
  serializeDeliveryPage,
  type ListDeliveriesQueryDto,
  type PingResponseDto,
} from './dto/delivery.dto.js';
import { LogWriterService } from './log/log-writer.service.js';
import { ReplayService } from './maintenance/replay.service.js';
import { OutageRetryService } from './outage-retry.service.js';

/** The public interface of the delivery pipeline. Callers must check who owns a destination. */
@Injectable()
export class DeliveriesService {
  constructor(
    private readonly channels: ChannelRegistry,
    private readonly pings: PingService,
    private readonly deliveryLog: DeliveryLogRepository,
    private readonly logWriter: LogWriterService,
    private readonly replayService: ReplayService,
    private readonly maintenanceQueue: LogMaintenanceQueue,
    private readonly redis: RedisService,
    private readonly outageRetry: OutageRetryService,
  ) {}

  /** Returns a page of the delivery log, newest first, as JSON text. */
  async listAsJson(destinationId: string, query: ListDeliveriesQueryDto): Promise<string> {
    const types = this.channels.getEventTypes(destinationId);
    if (query.event && !types.includes(query.event))
      throw createValidationError('event', `must be one of ${types.join(', ')}`);
    await this.logWriter.flush();
    return serializeDeliveryPage(await this.deliveryLog.list(destinationId, query));
  }

  /** Resends a logged delivery with the same id and body. Throws 404 if it does not exist. */
  async replay(workspaceId: string, destinationId: string, deliveryId: string): Promise<void> {
    await this.prepareToResend();
    const row = assertFound(await this.deliveryLog.find(destinationId, deliveryId), 'delivery');
    if (!(await this.getSubscribedTypes(workspaceId, destinationId)).includes(row.type)) {
      const message = `${destinationId} is not subscribed to ${row.type}, the event of this delivery.`;
      throw new ApiError('not_subscribed', message);
    }
    await this.replayService.replay([row]);
  }

  /**
   * Resends, in the background, the deliveries of events at or after `sinceMs` that failed or await
   * a retry. Returns their number.
   */
  async recover(workspaceId: string, destinationId: string, sinceMs: number): Promise<number> {
    await this.prepareToResend();
    const types = await this.getSubscribedTypes(workspaceId, destinationId);
    const filter = { afterId: getMinIdAt(sinceMs), types };
    const count = await this.deliveryLog.countRecoverable(destinationId, filter);
    if (count > 0) await this.maintenanceQueue.add({ name: 'recover', destinationId, ...filter });
    return count;
  }

  sendPing(workspaceId: string, destinationId: string, body: string): Promise<PingResponseDto> {
    return this.pings.send(workspaceId, destinationId, body);
  }

  /**
   * Erases a subject's metadata from the log, including later writes. Returns true if it was
   * stored.
   */
  eraseMetadata(destinationId: string, subject: string): Promise<boolean> {
    return this.deliveryLog.eraseMetadata(destinationId, subject);
  }

  /**
   * Deletes a deleted destination's log and retries in the background. The `sweep` job is the
   * fallback.
   */
  purgeDestination(destinationId: string): void {
    this.maintenanceQueue.add({ name: 'forget', destinationId }).catch(this.outageRetry.logError);
  }

  private async getSubscribedTypes(workspaceId: string, destinationId: string): Promise<string[]> {
    const destination = await this.channels
      .getByDestinationId(destinationId)
      .findDestination(workspaceId, destinationId);
    if (!destination?.url) return [];
    return this.channels
      .getEventTypes(destinationId)
      .filter((type) => type === PING_EVENT_TYPE || destination.isSubscribed(type));
  }

  /** Pings Redis first: BullMQ would wait for an outage to end, but a request must fail fast. */
  private async prepareToResend(): Promise<void> {
    await this.redis.sendCommand((client) => client.ping());
    await this.logWriter.flush();
  }
}
