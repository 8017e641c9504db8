import { Injectable } from '@nestjs/common';
import type { DeliveryChannel } from '../../webhooks/delivery/channel.js';
import {
  DEFAULT_EVENT_POLICY,
  type EventPolicy,
  POSITION_EVENT_POLICY,
} from '../../webhooks/delivery/event-policy.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import type { SeatEvent } from './seat-event.js';
import { TicketStore } from '../store/ticket.store.js';
import { serializeWithUser } from '../tickets/seat-user.js';
import { formatTicketId } from '../tickets/ticket-keys.service.js';
import { serializeEnvelope } from '../../webhooks/endpoints/envelope.js';

export const TICKET_EVENT_POLICIES = {
  'queue.claimable': { priority: 'urgent', canExpire: true, canCoalesce: false },
  'queue.position': POSITION_EVENT_POLICY,
  'queue.dropped': DEFAULT_EVENT_POLICY,
} satisfies Record<string, EventPolicy>;

export const SEAT_EVENT_POLICIES: Record<SeatEvent['type'], EventPolicy> = {
  ...TICKET_EVENT_POLICIES,
  'session.started': DEFAULT_EVENT_POLICY,
  'session.ended': DEFAULT_EVENT_POLICY,
};

/** Serializes seat events and detects stale ones, for every seat channel. */
@Injectable()
export class SeatEventSerializer implements Pick<
  DeliveryChannel<SeatEvent>,
  'serializeEvent' | 'isStale'
> {
  constructor(
    private readonly ticketStore: TicketStore,
    private readonly clock: ClockService,
  ) {}

  readonly serializeEvent = (event: SeatEvent): string =>
    serializeEnvelope(
      event.type,
      event.workspace,
      serializeWithUser(toEventData(event), event.user),
      event.atMs,
    );

  readonly isStale = async (event: SeatEvent): Promise<boolean> => {
    const ticket = await this.ticketStore.findSnapshot(event.fleet, event.subject);
    if (!ticket) return true;
    if (event.type === 'queue.claimable') {
      const deadlineS = event.data.claim_deadline;
      return ticket.claimDeadline !== deadlineS || deadlineS * 1000 <= this.clock.nowMs();
    }
    const isLatest =
      event.type === 'queue.position' &&
      event.data.position === ticket.lastNotifiedPosition &&
      event.atMs === ticket.lastNotifiedMs;
    return !isLatest || ticket.claimDeadline !== undefined;
  };
}

/** Lua encodes a table's fields in an unspecified order, so this fixes their order. */
function toEventData({ type, subject, data }: SeatEvent): object {
  switch (type) {
    case 'queue.claimable': {
      const { position, claim_deadline, pod_host } = data;
      return { ticket: formatTicketId(subject), position, claim_deadline, pod_host };
    }
    case 'queue.position':
      return {
        ticket: formatTicketId(subject),
        position: data.position,
        eta_seconds: data.eta_seconds,
      };
    case 'queue.dropped':
      return { ticket: formatTicketId(subject), reason: data.reason };
    case 'session.started': {
      const { pod_host, persona, wait_s } = data;
      const ticket = data.ticket && formatTicketId(data.ticket);
      return { session_id: subject, pod_host, persona, ticket, wait_s };
    }
    case 'session.ended': {
      const { pod_host, persona, reason, duration_s } = data;
      return { session_id: subject, pod_host, persona, reason, duration_s };
    }
  }
}
