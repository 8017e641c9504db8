import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../../infrastructure/database/columns.js';

/** The copy of a workspace's fair-share fields in Redis, which keeps the highest `revision`. */
export interface WorkspaceLimits {
  revision: number;
  maxSeats: number | undefined;
  guaranteedSeats: number;
  weight: number;
  maxWaiting: number | undefined;
}

export interface GateSettings {
  title: string;
  message?: string;
  logo_url?: string;
  accent_color?: string;
  session_idle_s: number;
}

@Entity('workspaces')
export class WorkspaceEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') accountId!: string;
  @Column('text') name!: string;
  @Column('text', { nullable: true }) fleetId: string | null = null;
  /** Null allows any persona. */
  @Column('simple-json', { nullable: true }) personas: string[] | null = null;
  @Column('integer') priority = 0;
  @Column('integer', { name: 'statedMaxPriority', nullable: true }) maxPriorityOverride:
    number | null = null;
  @Column('integer', { nullable: true }) maxActive: number | null = null;
  @Column('boolean', { default: false }) onePerSubject = false;
  @Column('integer', { nullable: true }) maxSeats: number | null = null;
  @Column('integer') guaranteedSeats = 0;
  @Column('integer') weight = 1;
  @Column('integer', { nullable: true }) maxWaiting: number | null = null;
  /** Incremented by each change of the four fields above. */
  @Column('integer') limitsRevision = 0;
  /** Null while the gate is off. */
  @Column('simple-json', { nullable: true }) gate: GateSettings | null = null;
  @TimeColumn() createdMs!: number;

  /** Defaults to `priority` unless the operator sets `max_priority`. */
  get maxPriority(): number {
    return this.maxPriorityOverride ?? this.priority;
  }

  /** Undefined while the limits have always been the defaults, which Redis assumes. */
  get limits(): WorkspaceLimits | undefined {
    if (this.limitsRevision === 0) return undefined;
    return {
      revision: this.limitsRevision,
      maxSeats: this.maxSeats ?? undefined,
      guaranteedSeats: this.guaranteedSeats,
      weight: this.weight,
      maxWaiting: this.maxWaiting ?? undefined,
    };
  }
}
