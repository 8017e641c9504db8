import type { Json } from '../support/api.js';

/** One request, as its client observed it. */
export interface RecordedRequest {
  action:
    | 'mint'
    | 'read'
    | 'cancel'
    | 'end'
    | 'join'
    | 'heartbeat'
    | 'dequeue'
    | 'transfer'
    | 'finalRead';
  sentMs: number;
  doneMs: number;
  /** 0 if there was no response. */
  status: number;
  body?: Json;
}

/** The requests for one ticket, one entry or its transfers, one dequeue, or the heartbeats of one pod. */
export interface ClientRun {
  id: string;
  kind: 'ticket' | 'entry' | 'dequeue' | 'transfer' | 'pod';
  /** Runs with the same key compete for the same seats or dequeues. For a pod, its host. */
  queueKey: string;
  priority: number;
  /** `abandon` stops sending requests. `stall` stays in the queue, but never claims or confirms. */
  behavior: 'complete' | 'cancel' | 'abandon' | 'stall';
  requests: RecordedRequest[];
}

export interface TimeRange {
  fromMs: number;
  toMs: number;
}

/** The checker's only input: what clients and receivers observed. */
export interface History {
  /** The fleets' idle and claim windows, and the queues' heartbeat and confirmation windows. */
  windowS: number;
  seatsByHost: Record<string, number>;
  /** Each capped workspace's `max_seats`, and the hosts that only it uses. */
  seatCaps: { hosts: string[]; maxSeats: number }[];
  clientRuns: ClientRun[];
  receivedWebhooks: { id: string; text: string; isAccepted: boolean }[];
  /** The delivery logs, as their routes list them at the end. */
  deliveryLog: { id: string; status: string; payload: Json }[];
  /** The entries that are still queued in the transfer queues at the end. */
  remainingTransferEntries: { id: string; clientRun: string }[];
  /** Each tenant's usage by minute, as its route lists it at the end. */
  usageByWorkspace: Record<
    string,
    { start: string; sessions_started: number; seat_seconds: number }[]
  >;
  /** The time ranges in which a fault made Redis lose acknowledged writes. */
  dataLosses: TimeRange[];
}

/** A request without a definite response is indeterminate: it may take effect, even later. */
export function hasDefiniteResponse({ status }: RecordedRequest) {
  return status > 0 && status < 500;
}
