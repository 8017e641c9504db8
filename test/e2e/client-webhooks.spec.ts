import { randomBytes } from 'node:crypto';
import { afterEach, describe, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { verifyWebhook } from '../../libs/client/src/index.js';
import { buildWalkInHeaders, signBody } from '../../src/modules/webhooks/delivery/signatures.js';

const createSecret = () => `whsec_${randomBytes(24).toString('base64')}`;
const [SECRET, OTHER] = [createSecret(), createSecret()];
const EVENT = { event: 'dequeued', metadata: { name: 'Zoë 🎟' } };
const BODY = JSON.stringify(EVENT);
const INVALID = { code: 'invalid_signature' };

afterEach(() => void jest.restoreAllMocks());

function createStandardHeaders(secrets = [SECRET], ageS = 0) {
  const sentAt = new Date(Date.now() - ageS * 1000);
  return {
    'webhook-id': 'msg_1',
    'webhook-timestamp': String(Math.floor(sentAt.getTime() / 1000)),
    'webhook-signature': secrets.map((s) => new Webhook(s).sign('msg_1', sentAt, BODY)).join(' '),
  };
}

describe.each([
  ['x-signature-256', { 'x-signature-256': signBody(SECRET, BODY) }],
  ['X-Linie-Signature', { 'X-Linie-Signature': signBody(SECRET, BODY) }],
  ['webhook-signature', createStandardHeaders()],
])('%s', (name, headers) => {
  test('the body may be text or bytes, and the headers an object or Headers', async () => {
    for (const body of [BODY, Buffer.from(BODY), new TextEncoder().encode(BODY).buffer]) {
      expect(await verifyWebhook(body, headers, SECRET)).toEqual(EVENT);
      expect(await verifyWebhook(body, new Headers(headers), SECRET)).toEqual(EVENT);
    }
  });

  test('verification succeeds only if one of the given secrets matches', async () => {
    expect(await verifyWebhook(BODY, headers, ['not base64!', OTHER, SECRET])).toEqual(EVENT);
    await expect(verifyWebhook(BODY, headers, OTHER)).rejects.toMatchObject(INVALID);
  });

  test('a changed body or a malformed signature is rejected', async () => {
    await expect(verifyWebhook(`${BODY} `, headers, SECRET)).rejects.toMatchObject(INVALID);
    const malformed = fc.tuple(fc.constantFrom('', 'v1,', 'sha256='), fc.string());
    await fc.assert(
      fc.property(malformed, async (parts) => {
        const forged = { ...headers, [name]: parts.join('') };
        await expect(verifyWebhook(BODY, forged, SECRET)).rejects.toMatchObject(INVALID);
      }),
      { seed: 1 },
    );
  });
});

test('during a rotation, either secret verifies', async () => {
  for (const secret of [SECRET, OTHER]) {
    expect(await verifyWebhook(BODY, createStandardHeaders([SECRET, OTHER]), secret)).toEqual(
      EVENT,
    );
  }
});

test.each([310, -310])('a timestamp %i s old is rejected, whatever else signs it', async (ageS) => {
  const headers = {
    ...createStandardHeaders([SECRET], ageS),
    'x-signature-256': signBody(SECRET, BODY),
  };
  await expect(verifyWebhook(BODY, headers, SECRET)).rejects.toMatchObject(INVALID);
  expect(await verifyWebhook(BODY, headers, SECRET, { toleranceS: 400 })).toEqual(EVENT);
});

test('requireTimestamp rejects a delivery that was stripped of it', async () => {
  const headers = { 'x-signature-256': signBody(SECRET, BODY) };
  const verified = verifyWebhook(BODY, headers, SECRET, { requireTimestamp: true });
  await expect(verified).rejects.toMatchObject(INVALID);
});

test('a parsed body or a missing secret throws an error that names it', async () => {
  await expect(verifyWebhook(EVENT as never, {}, SECRET)).rejects.toThrow('raw body');
  await expect(verifyWebhook(BODY, {}, undefined as never)).rejects.toThrow('needs a secret');
});

test('a seat event without webhook-* headers is rejected once its signed timestamp is old', async () => {
  function verifyAtAge(ageS: number) {
    const body = JSON.stringify({ event: 'session.ended', timestamp: Date.now() - ageS * 1000 });
    return verifyWebhook(body, { 'x-signature-256': signBody(SECRET, body) }, SECRET);
  }
  expect(await verifyAtAge(290)).toMatchObject({ event: 'session.ended' });
  await expect(verifyAtAge(310)).rejects.toMatchObject(INVALID);
});

test('a late retry of a walk-in event is accepted, and a captured one is rejected', async () => {
  const event = { event: 'dequeued', occurred_at: new Date(Date.now() - 3_600_000).toISOString() };
  const body = JSON.stringify(event);
  const headers = buildWalkInHeaders(SECRET, 'dl_1', body);
  expect(await verifyWebhook(body, headers, SECRET)).toEqual(event);

  jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 310_000);
  for (const replayedHeaders of [
    headers,
    { ...headers, 'X-Anteroom-Timestamp': String(Math.floor(Date.now() / 1000)) },
    { 'X-Linie-Signature': headers['X-Linie-Signature'] },
  ]) {
    await expect(verifyWebhook(body, replayedHeaders, SECRET)).rejects.toMatchObject(INVALID);
  }
});

test.each([` ${SECRET}\n`, `\uFEFF${SECRET}\r\n`, Buffer.from(`${SECRET}\n`)])(
  'a secret as read from a file verifies, case %#',
  async (secret) => {
    for (const headers of [createStandardHeaders(), { 'x-signature-256': signBody(SECRET, BODY) }])
      expect(await verifyWebhook(BODY, headers, secret as string)).toEqual(EVENT);
  },
);

test('any arguments resolve, or reject with a named error', async () => {
  const validOrAnything = (value: unknown) =>
    fc.oneof(fc.constant(value), fc.anything({ withTypedArray: true, withMap: true }));
  const argumentLists = fc.tuple(
    ...[BODY, createStandardHeaders(), SECRET, {}].map(validOrAnything),
  );
  await fc.assert(
    fc.asyncProperty(argumentLists, async (args) => {
      const result = await verifyWebhook(...(args as Parameters<typeof verifyWebhook>)).catch(
        (error) => error.name,
      );
      expect([EVENT, 'AnteroomError']).toContainEqual(result);
    }),
    { seed: 1, numRuns: 500 },
  );
  const headers = { 'x-signature-256': signBody(SECRET, 'text') };
  await expect(verifyWebhook('text', headers, SECRET)).rejects.toMatchObject({
    code: 'invalid_payload',
  });
});
