import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../../../../infrastructure/database/columns.js';
import type { DeliveryStatus } from '../dto/delivery.dto.js';

@Entity('deliveries')
export class DeliveryEntity {
  @PrimaryColumn('text') destinationId!: string;
  @PrimaryColumn('text') id!: string;
  @Column('text') workspaceId!: string;
  @Column('text') type!: string;
  @Column('text') subject!: string;
  @Column('text') body!: string;
  @Column('text') status!: DeliveryStatus;
  /** One JSON line per attempt, so that a writer can append without reading. */
  @Column('text') attempts!: string;
  /** When the next retry or replay is due. Meaningful only while the status is `pending`. */
  @TimeColumn({ nullable: true }) nextAttemptMs?: number | null;
}

/** Stored once for all of a subject's deliveries, so that erasing it is one write. */
@Entity('delivery_attachments')
export class DeliveryMetadataEntity {
  @PrimaryColumn('text') destinationId!: string;
  @PrimaryColumn('text') subject!: string;
  @Column('text') json!: string;
  @TimeColumn() createdMs!: number;
}
