import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { FleetDefaults } from '../../infrastructure/config/config.js';
import { TimeColumn } from '../../infrastructure/database/columns.js';

/** Uses the API's field names, because Lua scripts and responses both use this object unchanged. */
export interface FleetSettings extends FleetDefaults {
  max_retry_after_s: number;
  max_session_s: number;
  session_idle_s: number;
  require_heartbeat: boolean;
  typical_session_s: number;
  max_waiting: number;
  paused: boolean;
  /** The next two are absent unless set, because a JSON null is truthy in Lua. */
  admissions_per_minute?: number;
  /** ISO 8601, in UTC. */
  opens_at?: string;
}

export function getOpensAtMs({ opens_at }: FleetSettings): number | undefined {
  return opens_at === undefined ? undefined : Date.parse(opens_at);
}

@Entity('fleets')
export class FleetEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') name!: string;
  @Column('simple-json') settings!: FleetSettings;
  /**
   * Increases on each update, so that a script can detect stale settings in Redis. It is a timestamp
   * instead of a counter, so that it still increases after SQL is restored from a backup.
   */
  @TimeColumn() revision!: number;
  @TimeColumn() createdMs!: number;
}
