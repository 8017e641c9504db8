import type { OpeningHours } from './opening-hours.js';

/** The parts of a queue's SQL row that the store needs. */
export interface QueueConfig {
  id: string;
  workspaceId: string;
  revisedMs: number;
  settings: {
    open: boolean;
    timezone: string;
    opening_hours: OpeningHours | null;
    number_prefix: string | null;
    webhook_url: string | null;
    on_events: readonly string[];
    include_links: boolean;
    max_entries: number;
    entry_ttl: number;
    typical_service_s: number;
    heartbeat_timeout: number | null;
    confirmation_window: number | null;
    position_events_within: number | null;
  };
}
