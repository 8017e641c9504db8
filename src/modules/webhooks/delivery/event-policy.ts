/** How the pipeline schedules and retries the deliveries of one event type. */
export interface EventPolicy {
  /**
   * `high` is sent before the `normal` events of other subjects. `urgent` is sent first of all, may
   * exceed the concurrency limits, and supersedes its subject's unsent `canCoalesce` events.
   */
  readonly priority: 'normal' | 'high' | 'urgent';
  /** Whether a retry is skipped, and logged as `superseded`, once the channel reports it stale. */
  readonly canExpire: boolean;
  /** Whether a destination at `COALESCE_BACKLOG_SIZE` receives only the newest for each subject. */
  readonly canCoalesce: boolean;
}

export const DEFAULT_EVENT_POLICY: EventPolicy = {
  priority: 'normal',
  canExpire: false,
  canCoalesce: false,
};

export const PING_EVENT_TYPE = 'ping';
export const PING_EVENT_POLICY: EventPolicy = { ...DEFAULT_EVENT_POLICY, priority: 'high' };

/** For position updates, each of which replaces the previous one. */
export const POSITION_EVENT_POLICY: EventPolicy = {
  priority: 'normal',
  canExpire: true,
  canCoalesce: true,
};
