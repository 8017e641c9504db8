import { afterAll, expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { useTestApp } from '../support/test-app.js';
import { expectSuccess, getErrorSummary } from '../support/api.js';
import { type ReceivedRequest, startReceiver } from '../support/receiver.js';
import { createTenant } from '../support/tenants.js';
import { createEndpoint, ENDPOINTS_PATH, computeReferenceSignature } from '../support/webhooks.js';

const testApp = useTestApp();
const receiver = await startReceiver();
afterAll(() => receiver.close());

const createSecretKey = async () => (await createTenant(testApp.admin)).secret;

function isValidStandardSignature(secret: string, { text, headers }: ReceivedRequest) {
  try {
    return Boolean(new Webhook(secret).verify(text, headers as Record<string, string>));
  } catch {
    return false;
  }
}

test('only the reply to a create shows the signing secret', async () => {
  const key = await createSecretKey();
  const fields = { url: receiver.createEndpoint().url, events: ['queue.*'], description: 'Ops' };
  const { status, body } = await key.post(ENDPOINTS_PATH, fields);
  const { signing_secret, ...shown } = body;
  expect(status).toBe(201);
  expect(signing_secret).toMatch(/^whsec_[A-Za-z0-9+/]{43}=$/);
  expect(shown).toMatchObject({ ...fields, enabled: true });
  expect(await expectSuccess(key.get(`${ENDPOINTS_PATH}/${body.id}`))).toEqual(shown);
  expect(await expectSuccess(key.get(ENDPOINTS_PATH))).toEqual({
    data: [shown],
    next_cursor: null,
  });
});

test('a PATCH changes what it names, and null clears', async () => {
  const endpoint = await createEndpoint(await createSecretKey(), receiver.createEndpoint(), {
    description: 'Ops',
  });
  expect(await endpoint.patch({ description: null, enabled: false })).toMatchObject({
    url: endpoint.hook.url,
    events: ['*'],
    description: null,
    enabled: false,
    disabled_reason: 'manual',
  });
  expect(await endpoint.patch({ events: ['session.ended'] })).toMatchObject({ enabled: false });
});

test('invalid fields are rejected by name, on a create and on a PATCH', async () => {
  const key = await createSecretKey();
  const { path, hook } = await createEndpoint(key, receiver.createEndpoint());
  const cases: [object, string, RegExp][] = [
    [{ url: hook.url.replace('https', 'http') }, 'invalid_webhook_url', /url must be an https/],
    [{ url: hook.url.replace('//', '//me:pw@') }, 'invalid_webhook_url', /password/],
    [{ url: 'not a url' }, 'invalid_webhook_url', /url/],
    [{ url: `${hook.url}/${'a'.repeat(2048)}` }, 'validation_error', /2048/],
    [{ url: null }, 'validation_error', /url/],
    [{ events: [] }, 'validation_error', /events/],
    [{ events: ['queue.claimed'] }, 'validation_error', /queue\.claimable/],
    [{ event: ['*'] }, 'validation_error', /event is not a field/],
  ];
  for (const [fields, code, message] of cases) {
    const error = { code, message: expect.stringMatching(message) };
    const created = await key.post(ENDPOINTS_PATH, { url: hook.url, events: ['*'], ...fields });
    expect(created).toMatchObject({ status: 400, body: { error } });
    expect(await key.patch(path, fields)).toMatchObject({ status: 400, body: { error } });
  }
  expect(await getErrorSummary(key.get(`${path}/deliveries?status=lost`))).toBe(
    '400 validation_error',
  );
  expect(await getErrorSummary(key.post(`${path}/recover`, { since: 'May' }))).toBe(
    '400 validation_error',
  );
});

test('a workspace has at most 20 endpoints, even with concurrent creates', async () => {
  const key = await createSecretKey();
  const fields = { url: receiver.createEndpoint().url, events: ['*'] };
  const replies = await Promise.all(
    Array.from({ length: 24 }, () => key.post(ENDPOINTS_PATH, fields)),
  );
  const rejected = replies.filter(({ status }) => status !== 201);
  expect(await Promise.all(rejected.map(getErrorSummary))).toEqual(
    Array(4).fill('400 validation_error'),
  );
});

test("another workspace's endpoint, and a deleted one, read like a nonexistent one", async () => {
  const [owner, foreignClient] = [await createSecretKey(), await createSecretKey()];
  const { path, ping } = await createEndpoint(owner, receiver.createEndpoint());
  const { delivery_id } = await ping();
  const callAllRoutes = (key: typeof owner) =>
    Promise.all(
      [
        key.get(path),
        key.patch(path, {}),
        key.post(`${path}/test`),
        key.post(`${path}/rotate-secret`),
        key.get(`${path}/deliveries`),
        key.post(`${path}/deliveries/${delivery_id}/replay`),
        key.post(`${path}/recover`, { since: '2020-01-01T00:00:00Z' }),
        key.delete(path),
      ].map(getErrorSummary),
    );
  expect(await callAllRoutes(foreignClient)).toEqual(Array(8).fill('404 not_found'));
  const own = await createEndpoint(foreignClient, receiver.createEndpoint());
  const borrowed = foreignClient.post(`${own.path}/deliveries/${delivery_id}/replay`);
  expect(await getErrorSummary(borrowed)).toBe('404 not_found');

  expect((await owner.delete(path)).status).toBe(204);
  expect(await callAllRoutes(owner)).toEqual(Array(8).fill('404 not_found'));
});

test("an account's key names the workspace", async () => {
  const { issueAccountKey, workspace } = await createTenant(testApp.admin);
  const key = await issueAccountKey();
  const fields = { url: receiver.createEndpoint().url, events: ['*'] };
  expect(await getErrorSummary(key.post(ENDPOINTS_PATH, fields))).toBe('400 workspace_required');
  const named = { workspace_id: workspace.id };
  const { id } = await expectSuccess(key.post(ENDPOINTS_PATH, { ...fields, ...named }));
  expect((await key.post(`${ENDPOINTS_PATH}/${id}/rotate-secret`, named)).status).toBe(200);
  expect((await key.get(`${ENDPOINTS_PATH}/${id}?workspace_id=${workspace.id}`)).status).toBe(200);
});

test('a test ping is sent at once, responds with its outcome, and is logged', async () => {
  const hook = receiver.createEndpoint((response) => response.writeHead(503).end('Back soon'), 204);
  const endpoint = await createEndpoint(await createSecretKey(), hook, {
    events: ['queue.dropped'],
  });
  const failed = await endpoint.ping();
  expect(failed).toMatchObject({ status: 'failed', status_code: 503, response_body: 'Back soon' });
  const succeeded = await endpoint.ping();
  expect(succeeded).toMatchObject({ status: 'succeeded', status_code: 204, error: null });
  expect(await endpoint.listDeliveries()).toMatchObject([
    { id: succeeded.delivery_id, event: 'ping', payload: hook.received[1]!.body },
    { id: failed.delivery_id, status: 'failed', attempts: [{ status_code: 503 }] },
  ]);
});

test('both signatures verify, before, during and after a rotation', async () => {
  const key = await createSecretKey();
  const { secret: old, path, hook, ping } = await createEndpoint(key, receiver.createEndpoint());
  const rotate = async (body?: object) =>
    (await expectSuccess(key.post(`${path}/rotate-secret`, body))).signing_secret;
  async function getVerifyingSecrets(...secrets: string[]) {
    await ping();
    const request = hook.received.at(-1)!;
    const signature = request.headers['x-signature-256'];
    return {
      standard: secrets.filter((secret) => isValidStandardSignature(secret, request)),
      plain: secrets.filter(
        (secret) => signature === computeReferenceSignature(secret, request.text),
      ),
    };
  }
  expect(await getVerifyingSecrets(old, 'whsec_b3RoZXI=')).toEqual({
    standard: [old],
    plain: [old],
  });

  const fresh = await rotate();
  await testApp.advanceClock(86_399_000);
  expect(await getVerifyingSecrets(old, fresh)).toEqual({ standard: [old, fresh], plain: [old] });
  await testApp.advanceClock(1000);
  expect(await getVerifyingSecrets(old, fresh)).toEqual({ standard: [fresh], plain: [fresh] });

  const last = await rotate({ overlap_s: 0 });
  expect(await getVerifyingSecrets(fresh, last)).toEqual({ standard: [last], plain: [last] });
});
