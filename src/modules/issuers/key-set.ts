import { createPublicKey } from 'node:crypto';
import { compactVerify, decodeProtectedHeader, type JWK } from 'jose';
import { isJsonObject } from '../../common/json-body.js';

const MIN_RSA_BITS = 2048;
/** By `crv`, or by `kty` for RSA. Asymmetric only: with an HMAC, the public key could sign. */
const ALGORITHMS_BY_KEY_TYPE = new Map([
  ['RSA', ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512']],
  ['P-256', ['ES256']],
  ['P-384', ['ES384']],
  ['P-521', ['ES512']],
  ['Ed25519', ['EdDSA', 'Ed25519']],
]);

export const SUPPORTED_KEYS = `RSA of at least ${MIN_RSA_BITS} bits, P-256, P-384, P-521 or Ed25519`;

export type KeySetPredicate = (keys: KeySet) => Promise<boolean> | boolean;

interface VerificationKey {
  kid: string | undefined;
  algorithms: string[];
  /** The key material alone. WebCrypto rejects some legal values of `key_ops`. */
  jwk: JWK;
}

/** Whether the key's optional `use` and `key_ops` allow it to verify signatures. */
export function isSignatureKey({ use = 'sig', key_ops: operations = ['verify'] }: JWK): boolean {
  return use === 'sig' && Array.isArray(operations) && operations.includes('verify');
}

/** Returns undefined for a key that cannot verify tokens, which RFC 7517 says to ignore. */
export function toVerificationKey(member: unknown): VerificationKey | undefined {
  if (!isJsonObject(member) || 'd' in member || !isSignatureKey(member)) return undefined;
  try {
    const key = createPublicKey({ key: member, format: 'jwk' });
    if ((key.asymmetricKeyDetails?.modulusLength ?? Infinity) < MIN_RSA_BITS) return undefined;
    const [jwk, { kid, alg }] = [key.export({ format: 'jwk' }), member as JWK];
    const supported = ALGORITHMS_BY_KEY_TYPE.get(jwk.crv ?? jwk.kty ?? '') ?? [];
    const algorithms = supported.filter((name) => name === (alg ?? name));
    return algorithms.length > 0 ? { kid, algorithms, jwk } : undefined;
  } catch {
    return undefined;
  }
}

/** One version of an issuer's public keys. */
export class KeySet {
  private readonly keys: VerificationKey[];

  /** Throws unless `json` is a JWKS. */
  constructor(readonly json: string) {
    const { keys } = JSON.parse(json) as { keys?: unknown };
    if (!Array.isArray(keys)) throw new Error('The JSON has no "keys" array');
    this.keys = keys.flatMap((member) => toVerificationKey(member) ?? []);
  }

  /** Tries each key of the token's `alg`, except those whose `kid` differs from the token's. */
  async verifySignature(token: string): Promise<boolean> {
    for (const { jwk, algorithms } of this.findCandidates(token)) {
      if (await compactVerify(token, jwk, { algorithms }).catch(() => false)) return true;
    }
    return false;
  }

  private findCandidates(token: string): VerificationKey[] {
    try {
      const { alg = '', kid } = decodeProtectedHeader(token);
      return this.keys.filter(
        (key) => key.algorithms.includes(alg) && (!kid || !key.kid || key.kid === kid),
      );
    } catch {
      return [];
    }
  }
}
