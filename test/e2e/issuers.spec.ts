import { generateKeyPairSync } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { SignJWT, UnsecuredJWT } from 'jose';
import { useTestApp } from '../support/test-app.js';
import { type Api, expectSuccess } from '../support/api.js';
import { AUDIENCE, createSigner, type Signer, trustIssuer } from '../support/issuer.js';
import {
  type MockResponse,
  type Receiver,
  resetConnection,
  startReceiver,
} from '../support/receiver.js';
import { createTenant } from '../support/tenants.js';
import { waitUntil } from '../support/wait-until.js';

const testApp = useTestApp();
const { admin } = testApp;
const ME = '/api/v1/me';

let receiver: Receiver;
beforeAll(async () => void (receiver = await startReceiver()));
afterAll(() => receiver.close());

const getStatus = async (client: Api | Promise<Api>) => (await (await client).get(ME)).status;
const getGrantedWorkspaces = async (client: Api) =>
  (await expectSuccess(client.get(ME))).workspaces.map(({ id }) => id);
const getNowS = () => Math.floor(testApp.nowMs / 1000);

async function createIssuer(fields?: object) {
  const { workspace } = await createTenant(admin);
  return { workspace, ...(await trustIssuer(admin, workspace.account_id, fields)) };
}

describe('id_tokens', () => {
  test.each(['RS256', 'PS256', 'ES384', 'EdDSA'])(
    'a token signed with %s is accepted',
    async (alg) => {
      const signer = await createSigner(alg);
      const { workspace, signIn } = await createIssuer({ jwks: { keys: [signer.jwk] } });
      const user = await signIn({ aud: ['another', AUDIENCE], nbf: getNowS() + 5 }, signer);
      expect(await expectSuccess(user.get(ME))).toMatchObject({
        kind: 'issuer',
        scopes: ['session:connect'],
        subject: 'user-1',
        workspaces: [{ id: workspace.id }],
      });
    },
  );

  test('issuer, audience, expiry and signer are all checked', async () => {
    const { signIn, signer } = await createIssuer();
    const invalidTokens = [
      ...[{ iss: 'urn:test:other' }, { iss: undefined }, { aud: 'other' }, { aud: undefined }],
      ...[
        { exp: getNowS() },
        { exp: undefined },
        { exp: `${getNowS() + 60}` },
        { nbf: getNowS() + 60 },
      ],
    ].map((claims) => signIn(claims));
    invalidTokens.push(signIn({}, await createSigner('ES256', signer.jwk.kid)));
    expect(await Promise.all(invalidTokens.map(getStatus))).toEqual(invalidTokens.map(() => 401));
  });

  test.each([
    [{ aud: undefined }, 'aud is missing'],
    [{ iss: 'urn:test:other' }, 'iss does not equal'],
    [{ iss: 'urn:test:slash' }, 'trailing slash'],
    [{ exp: 1 }, 'exp (1) has passed'],
    [{ exp: undefined }, 'exp is missing'],
    [{ nbf: 2 ** 32 }, 'nbf'],
    [{ sub: 'a\0' }, 'sub is not'],
    [{}, 'signature'],
  ])('the 401 for the claims %j names the failed check: %s', async (claims, check) => {
    const { signIn } = await createIssuer({ issuer: 'urn:test:slash/' });
    const { status, body } = await (await signIn(claims, await createSigner())).get(ME);
    expect([status, body.error.message]).toEqual([401, expect.stringContaining(check)]);
  });

  test('a token that is unsigned, or has an HMAC keyed with the public key, is rejected', async () => {
    const { claims, signer } = await createIssuer();
    const hmac = await new SignJWT(claims)
      .setProtectedHeader({ alg: 'HS256', kid: signer.jwk.kid })
      .sign(Buffer.from(JSON.stringify(signer.jwk)));
    expect(await getStatus(admin.as(hmac))).toBe(401);
    expect(await getStatus(admin.as(new UnsecuredJWT(claims).encode()))).toBe(401);
  });

  test('a cached token expires at its exp, and its replacement has the same principal', async () => {
    const { signIn } = await createIssuer();
    const user = await signIn({ exp: getNowS() + 2 });
    const { id } = await expectSuccess(user.get(ME));
    await testApp.advanceClock(2000);
    expect(await getStatus(user)).toBe(401);
    expect((await expectSuccess((await signIn()).get(ME))).id).toBe(id);
    expect((await expectSuccess((await signIn({ sub: 'user-2' })).get(ME))).id).not.toBe(id);
  });

  test('a token with no kid is tried against every key', async () => {
    const signers = [await createSigner('ES256', null), await createSigner('ES256', null)];
    const { signIn } = await createIssuer({ jwks: { keys: signers.map(({ jwk }) => jwk) } });
    expect(await getStatus(signIn({}, signers[1]))).toBe(200);
    expect(await getStatus(signIn({}, await createSigner('ES256', null)))).toBe(401);
  });

  test("a token grants the issuer's workspace_ids, or else all of the account's workspaces", async () => {
    const { workspace, signIn, path } = await createIssuer();
    const user = await signIn();
    const { workspace: later } = await createTenant(admin, { account_id: workspace.account_id });
    expect(await getGrantedWorkspaces(user)).toEqual([workspace.id, later.id]);
    await expectSuccess(admin.patch(path, { workspace_ids: [later.id] }));
    expect(await getGrantedWorkspaces(user)).toEqual([later.id]);
  });

  test('when accounts share an issuer name, a token grants only those whose keys verify it', async () => {
    const first = await createIssuer();
    const { issuer } = first.issuer;
    const sameKeys = await createIssuer({ issuer, jwks: { keys: [first.signer.jwk] } });
    const ownKeys = await createIssuer({ issuer });
    expect(await getGrantedWorkspaces(await first.signIn())).toEqual([
      first.workspace.id,
      sameKeys.workspace.id,
    ]);
    expect(await getGrantedWorkspaces(await ownKeys.signIn())).toEqual([ownKeys.workspace.id]);
  });

  test.each([
    ['deleted', 'DELETE', async () => undefined],
    ['given another audience', 'PATCH', async () => ({ audience: 'other' })],
    ['given other keys', 'PATCH', async () => ({ jwks: { keys: [(await createSigner()).jwk] } })],
  ])('a cached token is invalidated when its issuer is %s', async (_what, method, body) => {
    const { signIn, path } = await createIssuer();
    const user = await signIn();
    expect(await getStatus(user)).toBe(200);
    await expectSuccess(admin.send(method, path, await body()));
    expect(await getStatus(user)).toBe(401);
  });
});

test('an invalid issuer is rejected, naming the field', async () => {
  const { issuer, signer } = await createIssuer();
  const { workspace: foreign } = await createTenant(admin);
  const weakKey = generateKeyPairSync('rsa', { modulusLength: 1024 }).publicKey;
  const validFields = {
    account_id: issuer.account_id,
    issuer: 'urn:test:x',
    audience: 'x',
    jwks: issuer.jwks,
  };
  const cases = [
    ['account_id', { account_id: 'acct_unknown' }],
    ['audience', { audience: null }],
    ['workspace_ids', { workspace_ids: [foreign.id] }],
    ['jwks', { jwks: null }],
    ['jwks', { jwks: { keys: [] } }],
    ['jwks', { jwks: { keys: [{ kty: 'oct', k: 'c2hhcmVk' }] } }],
    ['jwks', { jwks: { keys: [{ ...signer.jwk, d: 'cHJpdmF0ZQ' }] } }],
    ['jwks', { jwks: { keys: [{ ...signer.jwk, use: 'enc' }] } }],
    ['jwks', { jwks: { keys: [{ ...signer.jwk, alg: 'RS256' }] } }],
    ['jwks', { jwks: { keys: [signer.jwk, weakKey.export({ format: 'jwk' })] } }],
    ['jwks', { jwks_url: receiver.createEndpoint().url }],
    ['jwks_url', { jwks: null, jwks_url: receiver.createEndpoint().url.replace('https', 'http') }],
  ] as const;
  for (const [field, fields] of cases) {
    const { status, body } = await admin.post('/api/v1/admin/issuers', {
      ...validFields,
      ...fields,
    });
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(field)]);
  }
});

describe('keys at a jwks_url', () => {
  const publish =
    (...signers: Signer[]): MockResponse =>
    (response) =>
      response.end(
        JSON.stringify({ keys: signers.map(({ jwk }) => jwk), padding: ' '.repeat(9000) }),
      );

  async function createRemoteJwksIssuer() {
    const hook = receiver.createEndpoint();
    const trusted = await createIssuer({ jwks_url: hook.url });
    return { ...trusted, hook: hook.respondWith(publish(trusted.signer)) };
  }

  test('they are fetched once, however many users arrive together', async () => {
    const { signIn, hook } = await createRemoteJwksIssuer();
    const users = Array.from({ length: 20 }, (_, index) => signIn({ sub: `user-${index}` }));
    expect(await Promise.all(users.map(getStatus))).toEqual(users.map(() => 200));
    expect(hook.received).toHaveLength(1);
  });

  test('a new key works at once, and a withdrawn one is dropped after five minutes', async () => {
    const { signIn, signer, hook } = await createRemoteJwksIssuer();
    const early = await signIn();
    expect(await getStatus(early)).toBe(200);
    const next = await createSigner();
    hook.respondWith(publish(signer, next));
    expect(await getStatus(signIn({}, next))).toBe(200);

    hook.respondWith(publish(next));
    await testApp.advanceClock(300_000);
    await waitUntil(async () => (await getStatus(signIn())) === 401);
    expect(await getStatus(early)).toBe(401);
  });

  test('tokens with unknown kids cause one fetch in five seconds', async () => {
    const { signIn, hook } = await createRemoteJwksIssuer();
    await getStatus(signIn());
    for (const fetches of [2, 3]) {
      for (let count = 0; count < 10; count++) {
        expect(await getStatus(signIn({}, await createSigner()))).toBe(401);
      }
      expect(hook.received).toHaveLength(fetches);
      await testApp.advanceClock(5000);
    }
  });

  test.each<[string, MockResponse]>([
    ['an error', 500],
    ['a reset', resetConnection],
    ['a web page', (response) => response.end('<html>')],
  ])('while the issuer responds with %s, its last keys are used', async (_what, failure) => {
    const { signIn, signer, hook } = await createRemoteJwksIssuer();
    hook.respondWith(failure, publish(signer), failure);
    expect([await getStatus(signIn()), await getStatus(signIn())]).toEqual([503, 503]);
    await testApp.advanceClock(5000);
    expect(await getStatus(signIn())).toBe(200);

    await testApp.advanceClock(300_000);
    expect(await getStatus(signIn({}, await createSigner()))).toBe(503);
    expect(await getStatus(signIn())).toBe(200);
    expect(hook.received).toHaveLength(3);
  });

  test('a server that offers only application/jwk-set+json is accepted', async () => {
    const { signIn, signer, hook } = await createRemoteJwksIssuer();
    hook.respondWith((response, request) =>
      request.headers.accept?.includes('application/jwk-set+json')
        ? publish(signer)(response, request)
        : response.writeHead(406).end(),
    );
    expect(await getStatus(signIn())).toBe(200);
  });

  test.each([
    ['key_ops that include sign', { key_ops: ['sign', 'verify'] }],
    ['no kid', { kid: undefined }],
    ['ext false and an unknown parameter', { ext: false, issuer: 'x' }],
  ])('a key with %s verifies, beside keys of unknown types', async (_what, fields) => {
    const { signIn, signer, hook } = await createRemoteJwksIssuer();
    const unusableKeys = [{ kty: 'future' }, { kty: 'oct', k: 'AA' }, { ...signer.jwk, x: 'AA' }];
    const keys = [...unusableKeys, { ...signer.jwk, ...fields }];
    hook.respondWith((response) => response.end(`\uFEFF${JSON.stringify({ keys })}`));
    expect(await getStatus(signIn())).toBe(200);
  });

  test('a redirect is not followed', async () => {
    const { signIn, signer, hook } = await createRemoteJwksIssuer();
    const target = receiver.createEndpoint(publish(signer));
    hook.respondWith((response) => response.writeHead(302, { location: target.url }).end());
    expect([await getStatus(signIn()), target.received]).toEqual([503, []]);
  });

  test('giving a jwks_url replaces inline keys', async () => {
    const { signIn, path } = await createIssuer();
    const next = await createSigner();
    const jwks_url = receiver.createEndpoint(publish(next)).url;
    expect(await expectSuccess(admin.patch(path, { jwks_url }))).toMatchObject({
      jwks_url,
      jwks: null,
    });
    expect([await getStatus(signIn()), await getStatus(signIn({}, next))]).toEqual([401, 200]);
  });

  describe('on a server that allows no private range', () => {
    const guarded = useTestApp({ env: { WEBHOOK_ALLOW_CIDRS: undefined } });

    test('a loopback address is rejected, and a name for it is not connected to', async () => {
      const { account_id } = (await createTenant(guarded.admin)).workspace;
      const { url } = receiver.createEndpoint();
      await expect(trustIssuer(guarded.admin, account_id, { jwks_url: url })).rejects.toThrow(
        /400.*jwks_url/,
      );
      const jwks_url = url.replace('127.0.0.1', 'localhost');
      const { signIn } = await trustIssuer(guarded.admin, account_id, { jwks_url });
      const connections = receiver.connections();
      expect([await getStatus(signIn()), receiver.connections()]).toEqual([503, connections]);
    });
  });
});
