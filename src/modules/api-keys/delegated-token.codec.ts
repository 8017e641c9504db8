import { randomBytes } from 'node:crypto';
import { compactVerify, decodeJwt, SignJWT } from 'jose';
import type { Scope } from '../../common/scopes.js';
import { type ApiKeyPrincipal, canAccessWorkspace } from '../auth/principal.js';
import type { WorkspaceEntity } from '../workspaces/workspace.entity.js';
import type { WorkspacesService } from '../workspaces/workspaces.service.js';
import type { ApiKeyVerifier } from './api-key.verifier.js';

/** The field names are the claim names of issued tokens, and must not change. */
export interface DelegatedGrant {
  /** The hash of the secret key that created the token. */
  keyHash: string;
  workspaceId: string;
  expiresMs: number;
}

export type Claims<Grant> = Grant & { jti: string };

/** Signs and verifies one type of token that a secret key creates. Such tokens are not stored. */
export class DelegatedTokenCodec<Grant extends DelegatedGrant> {
  constructor(
    private readonly type: { prefix: string; signingKey: Buffer; parentScope: Scope },
    private readonly keyVerifier: ApiKeyVerifier,
    private readonly workspaces: WorkspacesService,
  ) {}

  async sign(grant: Grant): Promise<string> {
    const jwt = new SignJWT({ ...(grant as object), jti: randomBytes(12).toString('base64url') });
    return (
      this.type.prefix + (await jwt.setProtectedHeader({ alg: 'HS256' }).sign(this.type.signingKey))
    );
  }

  /** Returns undefined if `token` is forged or of another type. */
  async verify(token: string): Promise<Claims<Grant> | undefined> {
    if (!token.startsWith(this.type.prefix)) return undefined;
    const jwt = token.slice(this.type.prefix.length);
    const isValid = await compactVerify(jwt, this.type.signingKey).catch(() => false);
    return isValid ? decodeJwt<Claims<Grant>>(jwt) : undefined;
  }

  /** Returns null unless the parent key could still create the token. */
  async resolveGrant(
    grant: Grant,
  ): Promise<{ parentKey: ApiKeyPrincipal; workspace: WorkspaceEntity; expiresMs: number } | null> {
    const parentKey = await this.keyVerifier.resolvePrincipal(grant.keyHash);
    if (!parentKey?.apiKey || !parentKey.scopes.has(this.type.parentScope)) return null;
    const workspace = await this.workspaces.get(grant.workspaceId);
    if (!workspace || !canAccessWorkspace(parentKey, workspace)) return null;
    const expiresMs = Math.min(grant.expiresMs, parentKey.expiresMs ?? Infinity);
    return { parentKey: parentKey as ApiKeyPrincipal, workspace, expiresMs };
  }
}
