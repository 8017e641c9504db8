import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../../infrastructure/database/columns.js';
import type { Scope } from '../../common/scopes.js';
import type { KEY_KINDS } from '../auth/principal.js';

export type KeyKind = (typeof KEY_KINDS)[number];

/** Exactly one of `workspaceId`, `accountId` and `fleetId` is set, except in an operator key. */
@Entity('keys')
export class ApiKeyEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') hash!: string;
  /** The key's prefix and last four characters, shown in lists to identify it. */
  @Column('text') hint!: string;
  @Column('text') kind!: KeyKind;
  @Column('text', { nullable: true }) name: string | null = null;
  @Column('text', { nullable: true }) workspaceId: string | null = null;
  @Column('text', { nullable: true }) accountId: string | null = null;
  @Column('text', { nullable: true }) fleetId: string | null = null;
  @Column('simple-json') scopes!: Scope[];
  @Column('simple-json', { nullable: true }) allowedOrigins: string[] | null = null;
  @Column('integer') joinsPerMinute!: number;
  @TimeColumn({ nullable: true }) expiresMs: number | null = null;
  @TimeColumn() createdMs!: number;
}

export type KeyOwner = { workspaceId?: string; accountId?: string; fleetId?: string };
export type KeySettings = Partial<
  Pick<ApiKeyEntity, 'name' | 'scopes' | 'allowedOrigins' | 'joinsPerMinute' | 'expiresMs'>
>;
export type NewKey = KeyOwner & KeySettings & { kind: KeyKind };

/** The result of `create`, the only time that the plaintext `key` is available. */
export type IssuedKey = ApiKeyEntity & { key: string };
