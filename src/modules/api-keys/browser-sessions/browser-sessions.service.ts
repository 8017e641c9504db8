import { Injectable } from '@nestjs/common';
import { CryptoService } from '../../../infrastructure/crypto/crypto.service.js';
import { WorkspacesService } from '../../workspaces/workspaces.service.js';
import { type ApiKeyPrincipal, type Principal } from '../../auth/principal.js';
import type { PrincipalResolver, CredentialVerifier } from '../../auth/credential-verifier.js';
import { ApiKeyVerifier } from '../api-key.verifier.js';
import { type Claims, type DelegatedGrant, DelegatedTokenCodec } from '../delegated-token.codec.js';
import { expandScopes } from '../../../common/scopes.js';
import { ApiError } from '../../../common/errors/api-error.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import type { CreateBrowserSessionDto } from './dto/browser-session.dto.js';

const PREFIX = 'bs_';
const SCOPES = expandScopes(['session:connect']);

/** The field names are the claim names of issued tokens, and must not change. */
interface BrowserGrant extends DelegatedGrant {
  subject: string | undefined;
  priority: number | undefined;
}

/** Short-lived tokens that a backend passes to its pages. They are signed and not stored. */
@Injectable()
export class BrowserSessionsService implements CredentialVerifier {
  private readonly codec: DelegatedTokenCodec<BrowserGrant>;

  constructor(
    keyVerifier: ApiKeyVerifier,
    workspaces: WorkspacesService,
    private readonly clock: ClockService,
    cryptoService: CryptoService,
  ) {
    const signingKey = cryptoService.deriveKey('browser sessions');
    const type = { prefix: PREFIX, signingKey, parentScope: 'sessions:write' } as const;
    this.codec = new DelegatedTokenCodec(type, keyVerifier, workspaces);
  }

  /** The session expires no later than `parentKey`. */
  async create(
    parentKey: ApiKeyPrincipal,
    { id: workspaceId, maxPriority }: WorkspaceEntity,
    { subject, priority, ttl_s }: CreateBrowserSessionDto,
  ): Promise<{ token: string; expiresMs: number }> {
    if (priority !== undefined && priority > maxPriority) {
      const message = `priority ${priority} is above the workspace's max_priority of ${maxPriority}.`;
      throw new ApiError('priority_not_allowed', message);
    }
    const expiresMs = Math.min(this.clock.nowMs() + ttl_s * 1000, parentKey.expiresMs ?? Infinity);
    const grant = { keyHash: parentKey.apiKey.hash, workspaceId, subject, priority, expiresMs };
    return { token: await this.codec.sign(grant), expiresMs };
  }

  async verify(token: string): Promise<PrincipalResolver | undefined> {
    const claims = await this.codec.verify(token);
    return claims && (() => this.resolvePrincipal(claims));
  }

  private async resolvePrincipal(claims: Claims<BrowserGrant>): Promise<Principal | null> {
    const grant = await this.codec.resolveGrant(claims);
    if (!grant) return null;
    const { parentKey, workspace, expiresMs } = grant;
    return {
      id: PREFIX + claims.jti,
      kind: 'browser',
      scopes: SCOPES,
      workspace,
      subject: claims.subject,
      priority: claims.priority,
      joinLimit: { id: parentKey.id, perMinute: parentKey.apiKey.joinsPerMinute },
      expiresMs,
    };
  }
}
