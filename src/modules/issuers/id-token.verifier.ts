import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { decodeJwt, type JWTPayload } from 'jose';
import { ApiError } from '../../common/errors/api-error.js';
import { ClockService } from '../../infrastructure/redis/clock.service.js';
import { AccountsService } from '../accounts/accounts.service.js';
import { describeText, isText } from '../../common/text.js';
import { MAX_SUBJECT_LENGTH, type Principal } from '../auth/principal.js';
import type { PrincipalResolver, CredentialVerifier } from '../auth/credential-verifier.js';
import { expandScopes } from '../../common/scopes.js';
import { IssuerKeysService } from './issuer-keys.service.js';
import type { IssuerEntity } from './issuer.entity.js';
import { IssuersService } from './issuers.service.js';
import { type KeySet, type KeySetPredicate, SUPPORTED_KEYS } from './key-set.js';

const SCOPES = expandScopes(['session:connect']);
/** The tolerance on `nbf`, for an issuer whose clock is ahead of this server's. */
const CLOCK_SKEW_MS = 30_000;
/** The maximum value of a `Date`. */
const MAX_DATE_MS = 8.64e15;

interface IdToken {
  jwt: string;
  iss: string;
  audiences: unknown[];
  subject: string | undefined;
  expiresMs: number;
  /** A hash of `subject` (of `jwt` without one), so that a refreshed token keeps its principal id. */
  digest: string;
  /** The key sets that verified the signature. It is verified again only when they change. */
  verifiedKeySets: KeySet[];
}

/** Verifies the id_tokens of trusted issuers. */
@Injectable()
export class IdTokenVerifier implements CredentialVerifier {
  constructor(
    private readonly issuers: IssuersService,
    private readonly issuerKeys: IssuerKeysService,
    private readonly accounts: AccountsService,
    private readonly clock: ClockService,
  ) {}

  async verify(jwt: string): Promise<PrincipalResolver | undefined> {
    const token = decodeUnexpiredToken(jwt, this.clock.nowMs());
    if (!token) return undefined;
    if (!(await this.resolvePrincipal(token))) throw await this.explainRejection(token);
    return () => this.resolvePrincipal(token);
  }

  private async explainRejection({ iss, audiences }: IdToken): Promise<ApiError> {
    const issuers = await this.issuers.findByIssuer(iss);
    if (issuers.length === 0) {
      const variant = iss.endsWith('/') ? iss.slice(0, -1) : `${iss}/`;
      const hasVariant = (await this.issuers.findByIssuer(variant)).length > 0;
      const hint = hasVariant ? ': one differs from it only in the trailing slash' : '';
      return createTokenError(`iss does not equal the issuer of any trusted issuer${hint}`);
    }
    const matches = issuers.filter(({ audience }) => audiences.includes(audience));
    if (matches.length === 0) {
      return createTokenError("aud is missing, or does not include the issuer's audience");
    }
    if (matches.every((issuer) => this.issuerKeys.hasCurrentKeys(issuer))) {
      return createTokenError(`signature matches none of the issuer's keys (${SUPPORTED_KEYS})`);
    }
    return new ApiError('unavailable', "The issuer's keys could not be fetched from its jwks_url.");
  }

  private async resolvePrincipal(token: IdToken): Promise<Principal | null> {
    const trustedIssuers = await this.findTrustedIssuers(token);
    const [firstIssuer] = trustedIssuers;
    if (!firstIssuer) return null;
    return {
      id: `${firstIssuer.id}_${token.digest}`,
      kind: 'issuer',
      scopes: SCOPES,
      grants: trustedIssuers,
      subject: token.subject?.toWellFormed(),
      issuer: token.iss,
      joinLimit: { id: firstIssuer.id, perMinute: firstIssuer.joinsPerMinute },
      expiresMs: token.expiresMs,
    };
  }

  private async findTrustedIssuers(token: IdToken): Promise<IssuerEntity[]> {
    const issuerMatches = await this.issuers.findByIssuer(token.iss);
    const audienceMatches = issuerMatches.filter(({ audience }) =>
      token.audiences.includes(audience),
    );
    const verifiesToken: KeySetPredicate = (keys) =>
      token.verifiedKeySets.includes(keys) || keys.verifySignature(token.jwt);
    const keySets = await Promise.all(
      audienceMatches.map(async (issuer) => {
        // An issuer that was deleted along with its account may still be cached.
        const account = await this.accounts.get(issuer.accountId);
        return account && this.issuerKeys.find(issuer, verifiesToken);
      }),
    );
    token.verifiedKeySets = keySets.filter((keys) => keys !== null);
    return audienceMatches.filter((_issuer, index) => keySets[index]);
  }
}

function createTokenError(failedCheck: string): ApiError {
  return new ApiError('unauthorized', `The token's ${failedCheck}.`);
}

/** Decodes `jwt` without verifying it. Returns undefined if it is no JWT; throws on a bad claim. */
function decodeUnexpiredToken(jwt: string, nowMs: number): IdToken | undefined {
  let claims: JWTPayload;
  try {
    claims = decodeJwt(jwt);
  } catch {
    return undefined;
  }
  const { iss, aud, sub, exp, nbf = 0 } = claims;
  if (typeof iss !== 'string') throw createTokenError('iss is missing, or is not a string');
  if (typeof exp !== 'number') throw createTokenError('exp is missing, or is not a number');
  if (exp * 1000 <= nowMs) throw createTokenError(`exp (${exp}) has passed`);
  if (typeof nbf !== 'number' || nbf * 1000 > nowMs + CLOCK_SKEW_MS) {
    throw createTokenError(`nbf is not a number, or is over ${CLOCK_SKEW_MS / 1000} s ahead`);
  }
  // Some providers send a number, though the standard says a string.
  const subject = ['string', 'number'].includes(typeof sub) ? String(sub) || undefined : undefined;
  if (subject !== undefined && !isText(subject, MAX_SUBJECT_LENGTH)) {
    throw createTokenError(`sub is not ${describeText(MAX_SUBJECT_LENGTH)}`);
  }
  return {
    jwt,
    iss,
    audiences: [aud].flat(),
    subject,
    expiresMs: Math.min(exp * 1000, MAX_DATE_MS),
    digest: createHash('sha256')
      .update(subject ?? jwt)
      .digest('base64url'),
    verifiedKeySets: [],
  };
}
