import { createHash, createPrivateKey, createPublicKey, type KeyObject, sign } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { compactVerify, decodeJwt, type JWK } from 'jose';
import { Config } from '../../infrastructure/config/config.js';
import { CryptoService } from '../../infrastructure/crypto/crypto.service.js';
import { WorkspacesService } from '../workspaces/workspaces.service.js';
import type { PrincipalResolver, CredentialVerifier } from './credential-verifier.js';
import { expandScopes } from '../../common/scopes.js';

/** The DER bytes before the 32-byte seed in the PKCS #8 form of an Ed25519 key (RFC 8410). */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');
const SCOPES = expandScopes(['session:own']);

export interface SessionGrant {
  sessionId: string;
  podHost: string;
  workspaceId: string;
  persona: string | null | undefined;
  subject?: string | undefined;
  expiresAtS: number;
}

const encodeSegment = (part: object): string =>
  Buffer.from(JSON.stringify(part)).toString('base64url');

/** Signs and verifies session JWTs. Pods verify them offline; clients use them to heartbeat or end a session. */
@Injectable()
export class SessionTokensService implements CredentialVerifier {
  readonly publicJwk: JWK;
  private readonly privateKey: KeyObject;
  private readonly publicKey: KeyObject;
  private readonly encodedHeader: string;

  constructor(
    private readonly config: Config,
    private readonly workspaces: WorkspacesService,
    cryptoService: CryptoService,
  ) {
    const key = Buffer.concat([PKCS8_PREFIX, cryptoService.deriveKey('session tokens')]);
    this.privateKey = createPrivateKey({ key, format: 'der', type: 'pkcs8' });
    this.publicKey = createPublicKey(this.privateKey);
    const { crv, kty, x } = this.publicKey.export({ format: 'jwk' });
    const kid = createHash('sha256').update(JSON.stringify({ crv, kty, x })).digest('base64url');
    this.publicJwk = { kty, crv, x, kid, alg: 'EdDSA', use: 'sig' };
    this.encodedHeader = encodeSegment({ alg: 'EdDSA', typ: 'JWT', kid });
  }

  /** Deterministic for a given `grant`, so a repeated claim returns the same token without storing it. */
  sign(grant: SessionGrant): string {
    const claims = encodeSegment({
      iss: this.config.publicUrl,
      sub: grant.sessionId,
      aud: grant.podHost,
      exp: grant.expiresAtS,
      workspace_id: grant.workspaceId,
      persona: grant.persona ?? null,
      subject: grant.subject,
    });
    const signingInput = `${this.encodedHeader}.${claims}`;
    return `${signingInput}.${sign(null, Buffer.from(signingInput), this.privateKey).toString('base64url')}`;
  }

  async verify(token: string): Promise<PrincipalResolver | undefined> {
    if (!token.startsWith(this.encodedHeader)) return undefined;
    if (!(await compactVerify(token, this.publicKey).catch(() => false))) return undefined;
    const claims = decodeJwt<{ sub: string; exp: number; workspace_id: string }>(token);
    return async () => {
      const workspace = await this.workspaces.get(claims.workspace_id);
      return (
        workspace && {
          id: claims.sub,
          kind: 'session',
          scopes: SCOPES,
          workspace,
          sessionId: claims.sub,
          expiresMs: claims.exp * 1000,
        }
      );
    };
  }
}
