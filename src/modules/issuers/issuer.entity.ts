import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../../infrastructure/database/columns.js';

/** An identity provider that an account trusts. Exactly one of `jwksUrl` and `jwks` is set. */
@Entity('issuers')
export class IssuerEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') accountId!: string;
  @Column('text') issuer!: string;
  @Column('text') audience!: string;
  @Column('text', { nullable: true }) jwksUrl: string | null = null;
  /** JSON text, which is also the cache key of the parsed key set. */
  @Column('text', { nullable: true }) jwks: string | null = null;
  /** Null means all of the account's workspaces. */
  @Column('simple-json', { nullable: true }) workspaceIds: string[] | null = null;
  @Column('integer') joinsPerMinute!: number;
  @TimeColumn() createdMs!: number;
}
