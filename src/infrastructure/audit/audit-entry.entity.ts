import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../database/columns.js';

export interface AuditActor {
  id: string;
  kind: string;
  name: string | null;
}

/** By field name. A field of a resource that does not exist is null. */
export type FieldChanges = Record<string, { from: unknown; to: unknown }>;

/** It has no foreign keys, because it outlives its resource and its workspace. */
@Entity('audit_entries')
export class AuditEntryEntity {
  @PrimaryColumn('text') id!: string;
  /** `workspaceId`, else `fleetId`, else `installation`. The row limit applies to each owner. */
  @Column('text') ownerId!: string;
  @Column('text', { nullable: true }) workspaceId!: string | null;
  @Column('text', { nullable: true }) fleetId!: string | null;
  @Column('text') action!: string;
  @Column('text') resourceId!: string;
  @Column('simple-json') actor!: AuditActor;
  @Column('text', { nullable: true }) ip!: string | null;
  @Column('text') requestId!: string;
  @Column('simple-json') changes!: FieldChanges;
  @TimeColumn() createdMs!: number;
}
