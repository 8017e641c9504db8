import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../../../infrastructure/database/columns.js';
import {
  type CallOutcome,
  type EntryRecord,
  type EntryState,
  getCalledMs,
  getLabel,
} from '../store/entry.js';

/** What the report keeps of an entry. Stored as JSON, so its field names must not change. */
export interface Visit {
  label: string;
  priority: number;
  state: EntryState;
  counter?: string;
  outcome?: CallOutcome;
  /** The reason for an expiry, or who removed the entry. */
  reason?: string;
  calledMs?: number;
  /** When the entry was completed, expired, left or was transferred. */
  endedMs?: number;
  recallCount?: number;
  sourceQueueId?: string;
  targetQueueId?: string;
}

@Entity('walk_in_visits')
export class VisitEntity {
  @PrimaryColumn('text') queueId!: string;
  @TimeColumn({ primary: true }) createdMs!: number;
  @PrimaryColumn('text') entryId!: string;
  @Column('text') workspaceId!: string;
  /** The entry's `revision`. An older one never overwrites a newer one. */
  @Column('integer') revision!: number;
  @Column('simple-json') visit!: Visit;
}

export function toVisit(entry: EntryRecord): Visit {
  return {
    label: getLabel(entry),
    priority: entry.priority ?? 0,
    state: entry.state,
    counter: entry.counter,
    outcome: entry.outcome,
    reason: entry.reason ?? entry.removedBy,
    calledMs: getCalledMs(entry),
    endedMs: entry.completedMs ?? (entry.state === 'dequeued' ? undefined : entry.finishedMs),
    recallCount: entry.recallCount,
    sourceQueueId: entry.transferredFrom?.queueId,
    targetQueueId: entry.transfer?.queueId,
  };
}
