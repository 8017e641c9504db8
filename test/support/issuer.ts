import { randomUUID } from 'node:crypto';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { type Api, expectSuccess } from './api.js';

export const AUDIENCE = 'anteroom-tests';

/** One signing key of an identity provider. */
export async function createSigner(alg = 'ES256', kid: string | null = randomUUID()) {
  const { publicKey, privateKey } = await generateKeyPair(alg);
  const kidField = kid === null ? {} : { kid };
  return {
    jwk: { ...(await exportJWK(publicKey)), ...kidField },
    sign: (claims: object) =>
      new SignJWT({ ...claims }).setProtectedHeader({ alg, ...kidField }).sign(privateKey),
  };
}

export type Signer = Awaited<ReturnType<typeof createSigner>>;

/** A new issuer that the account trusts. Its keys are given inline, unless `fields` says otherwise. */
export async function trustIssuer(admin: Api, accountId: string, fields: object = {}) {
  const signer = await createSigner();
  const issuer = await expectSuccess(
    admin.post('/api/v1/admin/issuers', {
      account_id: accountId,
      issuer: `urn:test:${randomUUID()}`,
      audience: AUDIENCE,
      ...(!('jwks_url' in fields) && { jwks: { keys: [signer.jwk] } }),
      ...fields,
    }),
  );
  const exp = Math.floor(Date.now() / 1000) + 30 * 86_400;
  const claims = { iss: issuer.issuer, aud: issuer.audience, sub: 'user-1', exp };
  return {
    issuer,
    signer,
    claims,
    path: `/api/v1/admin/issuers/${issuer.id}`,
    /** Returns a client with an id_token. `claimOverrides` or `tokenSigner` can make it invalid. */
    signIn: async (claimOverrides: object = {}, tokenSigner = signer) =>
      admin.as(await tokenSigner.sign({ ...claims, ...claimOverrides })),
  };
}
