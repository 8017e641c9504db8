import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../database/columns.js';

@Entity('idempotency_records')
export class IdempotencyRecordEntity {
  /** A digest of the credential, the route and the `Idempotency-Key`. */
  @PrimaryColumn('text') id!: string;
  /** The records of one group share `MAX_RECORDS_PER_GROUP`. */
  @Column('text') quotaGroup!: string;
  /** In a claim, which has no response yet, a random value that identifies its holder. */
  @Column('text') requestDigest!: string;
  /** Null while the first request is in progress. */
  @Column('text', { nullable: true }) encryptedResponse!: string | null;
  @TimeColumn() expiresMs!: number;
}
