import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../../../infrastructure/database/columns.js';

export const HISTORY_RETENTION_MS = 30 * 86_400_000;
/** visit-log.lua declares the same limit. */
export const MAX_ROWS_PER_WORKSPACE = 100_000;

/** The prefix of the ids of the rows that ended at `endedMs`. Ids sort by it. */
export function getIdPrefix(endedMs: number): string {
  return Math.min(Math.max(0, endedMs), 36 ** 9 - 1)
    .toString(36)
    .padStart(9, '0');
}

/** A finished wait or session. */
@Entity('history_rows')
export class HistoryRowEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') workspaceId!: string;
  @Column('text') fleetId!: string;
  @Column('text', { nullable: true }) ticketKey!: string | null;
  @Column('text', { nullable: true }) sessionId!: string | null;
  @Column('text', { nullable: true }) subject!: string | null;
  @Column('text', { nullable: true }) persona!: string | null;
  @TimeColumn() joinedMs!: number;
  @TimeColumn({ nullable: true }) seatedMs!: number | null;
  @TimeColumn() endedMs!: number;
  @Column('text') outcome!: string;
}

/** The state of one workspace's history. */
@Entity('history_logs')
export class HistoryLogEntity {
  @PrimaryColumn('text') workspaceId!: string;
  @Column('integer') rowCount!: number;
  /** By shard, the last `entryId` that was stored. A repeated entry is skipped, even if erased. */
  @Column('simple-json') lastEntryIds!: Record<string, string>;
}
