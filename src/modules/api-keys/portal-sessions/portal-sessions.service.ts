import { Injectable } from '@nestjs/common';
import { ApiError } from '../../../common/errors/api-error.js';
import { expandScopes } from '../../../common/scopes.js';
import { Config } from '../../../infrastructure/config/config.js';
import { CryptoService } from '../../../infrastructure/crypto/crypto.service.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import type { CredentialVerifier, PrincipalResolver } from '../../auth/credential-verifier.js';
import type { Principal } from '../../auth/principal.js';
import { WorkspacesService } from '../../workspaces/workspaces.service.js';
import { ApiKeyVerifier } from '../api-key.verifier.js';
import { type Claims, type DelegatedGrant, DelegatedTokenCodec } from '../delegated-token.codec.js';
import type { PortalSessionResponseDto } from './dto/portal-session.dto.js';

const PREFIX = 'ps_';
const SCOPE = 'webhooks:manage';
const SCOPES = expandScopes([SCOPE]);

/** Short-lived tokens with which a tenant's staff manage one workspace's webhook endpoints. */
@Injectable()
export class PortalSessionsService implements CredentialVerifier {
  private readonly codec: DelegatedTokenCodec<DelegatedGrant>;

  constructor(
    private readonly config: Config,
    private readonly clock: ClockService,
    keyVerifier: ApiKeyVerifier,
    workspaces: WorkspacesService,
    crypto: CryptoService,
  ) {
    const signingKey = crypto.deriveKey('portal sessions');
    this.codec = new DelegatedTokenCodec(
      { prefix: PREFIX, signingKey, parentScope: SCOPE },
      keyVerifier,
      workspaces,
    );
  }

  /** The session expires no later than `parentKey`. */
  async create(
    parentKey: Principal,
    workspaceId: string,
    ttlS: number,
  ): Promise<PortalSessionResponseDto> {
    if (!parentKey.apiKey)
      throw new ApiError('forbidden', 'Only a secret key can create a portal session.');
    const expiresMs = Math.min(this.clock.nowMs() + ttlS * 1000, parentKey.expiresMs ?? Infinity);
    const token = await this.codec.sign({ keyHash: parentKey.apiKey.hash, workspaceId, expiresMs });
    return {
      token,
      url: `${this.config.publicUrl}/portal#${token}`,
      expires_at: new Date(expiresMs).toISOString(),
    };
  }

  async verify(token: string): Promise<PrincipalResolver | undefined> {
    const claims = await this.codec.verify(token);
    return claims && (() => this.resolvePrincipal(claims));
  }

  private async resolvePrincipal(claims: Claims<DelegatedGrant>): Promise<Principal | null> {
    const grant = await this.codec.resolveGrant(claims);
    if (!grant) return null;
    const { parentKey, workspace, expiresMs } = grant;
    return {
      id: PREFIX + claims.jti,
      kind: 'portal',
      name: parentKey.name,
      scopes: SCOPES,
      workspace,
      expiresMs,
    };
  }
}
