import { Column, Entity, PrimaryColumn } from 'typeorm';
import { TimeColumn } from '../../../infrastructure/database/columns.js';

export const ENDPOINT_PREFIX = 'we';

/** `manual`: by the owner. `gone`: by a 410 response. `failing`: by `WEBHOOK_DISABLE_AFTER_S`. */
export const DISABLED_REASONS = ['manual', 'gone', 'failing'] as const;
export type DisabledReason = (typeof DISABLED_REASONS)[number];

@Entity('webhook_endpoints')
export class EndpointEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') workspaceId!: string;
  @Column('text') url!: string;
  @Column('simple-json') events!: string[];
  @Column('text', { nullable: true }) description: string | null = null;
  @Column('text', { nullable: true }) disabledReason: DisabledReason | null = null;
  /** The time of the first failed attempt since the last success. */
  @TimeColumn({ nullable: true }) failingSinceMs: number | null = null;
  /** When `endpoint.failing` was emitted. `endpoint.recovered` clears it. */
  @TimeColumn({ nullable: true }) failureAnnouncedMs: number | null = null;
  @Column('text', { name: 'sealedSecret' }) encryptedSecret!: string;
  /** Oldest first. Requests are signed with each of them as well, until it expires. */
  @Column('simple-json') oldSecrets: { encryptedSecret: string; expiresMs: number }[] = [];
  /** The custom request headers. */
  @Column('simple-json') headers: { name: string; encryptedValue: string }[] = [];
  @TimeColumn() createdMs!: number;
}

/** An endpoint with its plaintext signing secret, as creation and rotation return it. */
export type EndpointWithSecret = { endpoint: EndpointEntity; secret: string };
