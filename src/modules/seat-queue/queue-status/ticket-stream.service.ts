import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { ApiError } from '../../../common/errors/api-error.js';
import { PubSubService } from '../../../infrastructure/redis/pub-sub.service.js';
import { AuthenticationService } from '../../auth/authentication.service.js';
import type { Authorization } from '../../auth/principal.js';
import type { FleetSettings } from '../../fleet-config/fleet.entity.js';
import { FleetRepository } from '../../fleet-config/fleet.repository.js';
import type { TicketStatusResponseDto } from './dto/ticket-status.dto.js';
import { QueueStatusService, type TicketLookup } from './queue-status.service.js';
import type { StatusStream } from './status-stream.js';

/** `Keys.TICKET_CHANNEL` in keys.lua. A message lists the keys of changed tickets. */
const TICKET_CHANNEL = 'anteroom:tickets';
const REFRESH_TIMER_INTERVAL_MS = 250;
/** The target refresh rate of all streams together. The two limits below take precedence. */
const TARGET_REFRESHES_PER_S = 1000;
/** Prevents the idle timeout of a ticket that has an open stream. */
const MIN_REFRESHES_PER_IDLE_WINDOW = 2;
/** Up to this position, a stream is refreshed at least every `retry_after` seconds, like a poll. */
const FAST_REFRESH_MAX_POSITION = 100;
/** On one node. */
const MAX_STREAMS_PER_TICKET = 10;
/** Exceeds `STREAM_CLOSE_LAG_MS` in cancellations.lua, so that the read revokes a deferred cancel. */
const FOLLOW_UP_DELAY_MS = 1250;

/** A ticket's streams on this node. One read serves all of them. */
interface TicketSubscription {
  ticket: TicketLookup;
  authorizationsByStream: Map<StatusStream, Authorization>;
  nextRefreshMs: number;
  /** When to read the ticket a second time after a published change. */
  followUpMs: number;
  /** Refreshes are chained on this promise, so that statuses are sent in order. */
  pendingRefresh: Promise<void>;
}

/**
 * This node's status streams. A state change is published by the script that makes it. A position
 * change is found by periodically reading each ticket, which also restarts its idle timeout.
 */
@Injectable()
export class TicketStreamService implements OnModuleDestroy {
  private readonly subscriptionsByTicket = new Map<string, TicketSubscription>();
  private refreshTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly queueStatus: QueueStatusService,
    private readonly fleetRepository: FleetRepository,
    private readonly authentication: AuthenticationService,
    pubSub: PubSubService,
  ) {
    pubSub.subscribe(TICKET_CHANNEL, (message) => {
      for (const ticketKey of message.split(' ')) {
        const subscription = this.subscriptionsByTicket.get(ticketKey);
        if (!subscription) continue;
        subscription.followUpMs = performance.now() + FOLLOW_UP_DELAY_MS;
        this.enqueueRefresh(subscription);
      }
    });
  }

  onModuleDestroy(): void {
    clearInterval(this.refreshTimer);
    for (const { authorizationsByStream } of this.subscriptionsByTicket.values()) {
      for (const stream of authorizationsByStream.keys()) stream.end();
    }
  }

  /** Calls `createStream` after the first read, so that a failed read gets an HTTP error status. */
  async openStream(
    authorization: Authorization,
    ticket: TicketLookup,
    createStream: () => StatusStream,
  ): Promise<void> {
    const initialStatus = await this.queueStatus.getStatus(ticket, 'open');
    const key = initialStatus.state === 'expired' ? undefined : ticket.key;
    if (key) this.assertBelowStreamLimit(key);
    const stream = createStream();
    stream.update(initialStatus);
    if (!key || stream.isClosed) return stream.end();

    if (this.subscriptionsByTicket.size === 0) {
      this.refreshTimer = setInterval(() => this.refreshDueTickets(), REFRESH_TIMER_INTERVAL_MS);
    }
    const subscription = this.subscriptionsByTicket.getOrInsert(key, {
      ticket,
      authorizationsByStream: new Map(),
      nextRefreshMs: 0,
      followUpMs: Infinity,
      pendingRefresh: Promise.resolve(),
    });
    // Refreshed on the next interval, because the ticket may have changed since the first read.
    subscription.followUpMs = 0;
    subscription.ticket = ticket;
    subscription.authorizationsByStream.set(stream, authorization);
    stream.onClose(() => {
      subscription.authorizationsByStream.delete(stream);
      if (subscription.authorizationsByStream.size === 0) this.subscriptionsByTicket.delete(key);
      if (this.subscriptionsByTicket.size === 0) clearInterval(this.refreshTimer);
    });
  }

  private assertBelowStreamLimit(key: string): void {
    const streamCount = this.subscriptionsByTicket.get(key)?.authorizationsByStream.size ?? 0;
    if (streamCount < MAX_STREAMS_PER_TICKET) return;
    const message = `The ticket has ${MAX_STREAMS_PER_TICKET} open streams, which is the limit. Poll its status instead.`;
    throw new ApiError('quota_exceeded', message, { retryAfterS: 3 });
  }

  private refreshDueTickets(): void {
    const nowMs = performance.now();
    for (const subscription of this.subscriptionsByTicket.values()) {
      // A stream whose refresh is failing stays silent, so that its client polls and sees the error.
      if (subscription.nextRefreshMs > nowMs && subscription.nextRefreshMs < Infinity) {
        for (const stream of subscription.authorizationsByStream.keys())
          stream.sendKeepAliveIfDue(nowMs);
      }
      if (subscription.followUpMs <= nowMs) subscription.followUpMs = Infinity;
      else if (subscription.nextRefreshMs > nowMs) continue;
      this.enqueueRefresh(subscription);
    }
  }

  private enqueueRefresh(subscription: TicketSubscription): void {
    subscription.nextRefreshMs = Infinity;
    // During a store outage the streams stay open, and `refreshTimer` retries on every interval.
    subscription.pendingRefresh = subscription.pendingRefresh
      .then(() => this.refreshTicket(subscription))
      .catch(() => void (subscription.nextRefreshMs = 0));
  }

  private async refreshTicket(subscription: TicketSubscription): Promise<void> {
    const { authorizationsByStream, ticket } = subscription;
    const streams: StatusStream[] = [];
    let isSecretKey: true | undefined = true;
    for (const [stream, authorization] of authorizationsByStream) {
      if (await this.authentication.isStillAuthorized(authorization)) {
        streams.push(stream);
        if (authorization.principal.kind !== 'secret') isSecretKey = undefined;
      } else {
        stream.end();
      }
    }
    if (streams.length === 0) return;
    const status = await this.queueStatus.getStatus({ ...ticket, isSecretKey }, 'refresh');
    for (const stream of streams) {
      stream.update(status);
      stream.sendKeepAliveIfDue(performance.now());
    }
    const fleet = await this.fleetRepository.findCached(ticket.workspace?.fleetId ?? '');
    const intervalS = fleet ? this.computeRefreshIntervalS(status, fleet.settings) : 0;
    subscription.nextRefreshMs = performance.now() + intervalS * 1000 - REFRESH_TIMER_INTERVAL_MS;
  }

  private computeRefreshIntervalS(
    status: TicketStatusResponseDto,
    settings: FleetSettings,
  ): number {
    // Far back in a long queue, a stream is read as seldom as its client would poll.
    if (status.retry_after > settings.retry_after_s) return status.retry_after;
    return Math.min(
      this.subscriptionsByTicket.size / TARGET_REFRESHES_PER_S,
      settings.idle_s / MIN_REFRESHES_PER_IDLE_WINDOW,
      (status.position ?? 0) <= FAST_REFRESH_MAX_POSITION ? status.retry_after : Infinity,
    );
  }
}
