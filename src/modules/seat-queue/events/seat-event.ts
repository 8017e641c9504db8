import type { SeatUser } from '../store/seat-scripts.js';

interface SeatEventOf<Type extends string, Data> {
  type: Type;
  workspace: string;
  /** The ticket's key (see `formatTicketId`) or the session's id. */
  subject: string;
  fleet: string;
  /** The envelope's `data`, without `ticket` or `session_id`, which come from `subject`. */
  data: Data;
  /** The ticket's `NotifyTarget`, as encrypted JSON, if it has one. */
  notify?: string;
  user?: SeatUser;
  atMs: number;
}

export interface NotifyTarget {
  url: string;
  secret?: string;
}

export type DropReason = 'lapsed' | 'idle' | 'drained';
export type EndReason = 'released' | 'max_duration' | 'idle' | 'pod_lost';

interface SessionData {
  pod_host: string;
  persona: string | null;
}

/** The events that the seat queue's scripts append to the outbox. */
export type SeatEvent =
  | SeatEventOf<'queue.claimable', { position: number; claim_deadline: number; pod_host: string }>
  | SeatEventOf<'queue.position', { position: number; eta_seconds: number | null }>
  | SeatEventOf<'queue.dropped', { reason: DropReason }>
  | SeatEventOf<'session.started', SessionData & { ticket: string | null; wait_s: number }>
  | SeatEventOf<'session.ended', SessionData & { reason: EndReason; duration_s: number }>;
