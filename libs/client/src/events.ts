interface Envelope<Name, Data> {
  event: Name;
  workspace_id: string;
  /** `subject` and `metadata` are present if the ticket or session has them. */
  data: Data & { subject?: string; metadata?: unknown };
  /** Epoch milliseconds. */
  timestamp: number;
}

interface SessionData {
  session_id: string;
  pod_host: string;
  persona: string | null;
}

export type SeatEvent =
  | Envelope<
      'queue.claimable',
      { ticket: string; position: number; claim_deadline: number; pod_host: string }
    >
  | Envelope<'queue.position', { ticket: string; position: number; eta_seconds: number | null }>
  | Envelope<'queue.dropped', { ticket: string; reason: 'lapsed' | 'idle' | 'drained' }>
  | Envelope<'session.started', SessionData & { ticket: string | null; wait_s: number }>
  | Envelope<
      'session.ended',
      SessionData & {
        reason: 'released' | 'max_duration' | 'idle' | 'pod_lost';
        duration_s: number;
      }
    >
  | Envelope<'endpoint.failing' | 'endpoint.recovered', { endpoint_id: string; url: string }>
  | Envelope<
      'endpoint.disabled',
      { endpoint_id: string; url: string; reason: 'manual' | 'gone' | 'failing' }
    >
  | Envelope<'ping', object>;

export type WalkInEvent = {
  queue_id: string;
  entry_id: string;
  metadata: unknown;
  occurred_at: string;
  /** Present if the queue has `include_links`, as is `status_url`. */
  number?: number;
  status_url?: string;
  /** Present with `include_links`, if the entry has a `number_prefix` or was transferred. */
  label?: string;
} & (
  | { event: 'joined'; position: number; estimated_wait_seconds: number }
  | { event: 'position_changed'; position: number; estimated_wait_seconds: number }
  | { event: 'confirmation_required'; confirm_by: string }
  | { event: 'expired'; reason: 'ttl' | 'heartbeat' | 'confirmation_timeout' }
  | { event: 'dequeued'; counter?: string; recall?: true }
);

export type WalkInPing = { event: 'ping'; queue_id: string; occurred_at: string };

export type WebhookEvent = SeatEvent | WalkInEvent | WalkInPing;
