import type { Json } from '../../support/api.js';
import {
  type RecordedRequest,
  type History,
  hasDefiniteResponse,
  type ClientRun,
} from '../history.js';

/** The longest that an event may stay in the outbox before a node reads it. */
const MAX_OUTBOX_DELAY_MS = 30_000;

export interface ObservedEvent {
  id: string;
  type: string;
  /** Undefined for a walk-in event. */
  workspaceId: string | undefined;
  /** The id of the ticket, session or entry. */
  resourceId: string;
  /** For a walk-in event, rounded down to the second. */
  atMs: number;
  data: Json;
}

/** A client run whose ticket, session or entry was acknowledged. */
export interface AcknowledgedRun extends ClientRun {
  /** The id of the ticket or entry. Undefined for a client that was seated at once. */
  resourceId: string | undefined;
  joinRequest: RecordedRequest;
  events: ObservedEvent[];
  /** For each of its sessions, the first request that returned it. */
  grants: RecordedRequest[];
  /**
   * Whether Redis lost acknowledged writes during the run, which exempts it from the invariants.
   */
  spansDataLoss: boolean;
  /** Whether Redis may have lost some of the run's events. */
  mayLackEvents: boolean;
}

/** A history, indexed for the invariants. */
export class IndexedHistory {
  /** Every event that was received or logged, without duplicates. */
  readonly events: ObservedEvent[];
  readonly acknowledgedRuns: AcknowledgedRun[];
  /** The acknowledged runs that span no data loss. */
  readonly intactRuns: AcknowledgedRun[];
  private readonly eventsByResourceId = new Map<string, ObservedEvent[]>();

  constructor(readonly history: History) {
    const payloads = new Map(history.deliveryLog.map(({ id, payload }) => [id, payload]));
    for (const { id, text } of history.receivedWebhooks) payloads.set(id, JSON.parse(text));
    this.events = [...payloads].map(([id, payload]) => parseEvent(id, payload));
    this.events.sort((a, b) => a.atMs - b.atMs);
    for (const event of this.events) {
      if (!this.eventsByResourceId.get(event.resourceId)?.push(event))
        this.eventsByResourceId.set(event.resourceId, [event]);
    }
    this.acknowledgedRuns = history.clientRuns.flatMap(
      (clientRun) => this.toAcknowledgedRun(clientRun) ?? [],
    );
    this.intactRuns = this.acknowledgedRuns.filter(({ spansDataLoss }) => !spansDataLoss);
  }

  getEvents(resourceId: string | undefined, type?: string) {
    return (this.eventsByResourceId.get(resourceId!) ?? []).filter(
      (event) => !type || event.type === type,
    );
  }

  overlapsDataLoss(fromMs: number, toMs: number) {
    return this.history.dataLosses.some((loss) => fromMs <= loss.toMs && toMs >= loss.fromMs);
  }

  /** Whether Redis may have lost an event of that time range before it was delivered and logged. */
  mayHaveLostEvents(fromMs: number, toMs = fromMs) {
    return this.overlapsDataLoss(fromMs, toMs + MAX_OUTBOX_DELAY_MS);
  }

  private toAcknowledgedRun(clientRun: ClientRun): AcknowledgedRun | undefined {
    const joinRequest = clientRun.requests.find(({ status }) => status === 201 || status === 202);
    if (!joinRequest || clientRun.kind === 'transfer') return undefined;
    const resourceId = joinRequest.body.queue_ticket ?? joinRequest.body.id;
    const events = this.getEvents(resourceId);
    const seenSessionIds = new Set([undefined]);
    const grants = clientRun.requests.filter(
      ({ body }) => !seenSessionIds.has(body?.session_id) && seenSessionIds.add(body.session_id),
    );
    const fromMs = clientRun.requests[0].sentMs;
    const lastMs = clientRun.requests.findLast(({ action }) => action !== 'finalRead')!.doneMs;
    // Outages can postpone the timeout of an abandoned ticket or entry indefinitely.
    const hasEnded = events.some(({ type }) => /dropped|expired|dequeued/.test(type));
    const isStillQueued = clientRun.behavior === 'abandon' && !hasEnded && grants.length === 0;
    const toMs = isStillQueued ? Infinity : Math.max(lastMs, (events.at(-1)?.atMs ?? 0) + 1000);
    const spansDataLoss = this.overlapsDataLoss(fromMs, toMs);
    const mayLackEvents = this.mayHaveLostEvents(fromMs, toMs);
    return { ...clientRun, resourceId, joinRequest, events, grants, spansDataLoss, mayLackEvents };
  }
}

export function getIndeterminateRequests(
  { requests }: ClientRun,
  action: RecordedRequest['action'],
) {
  return requests.filter((request) => request.action === action && !hasDefiniteResponse(request));
}

function parseEvent(id: string, payload: Json): ObservedEvent {
  const data = payload.data ?? payload;
  const resourceId = data.session_id ?? data.ticket ?? data.entry_id;
  const atMs = payload.timestamp ?? Date.parse(payload.occurred_at);
  return { id, type: payload.event, workspaceId: payload.workspace_id, resourceId, atMs, data };
}
