import { expect, test } from '@jest/globals';
import { request } from 'undici';
import { useTestApp } from '../support/test-app.js';
import { expectSuccess, getErrorSummary } from '../support/api.js';
import { createFleet, SESSIONS_PATH } from '../support/fleet.js';

const { admin, anonymous } = useTestApp();
const origin = 'https://localhost';

test('a preflight needs no credential, and allows the headers that a mint sends', async () => {
  const { status, headers } = await anonymous.send('OPTIONS', SESSIONS_PATH, undefined, {
    origin,
    'access-control-request-method': 'POST',
    'access-control-request-headers': 'authorization,content-type,idempotency-key',
  });
  expect(status).toBe(204);
  expect(headers).toMatchObject({
    'access-control-allow-origin': origin,
    'access-control-allow-methods': 'POST',
    'access-control-allow-headers': 'authorization,content-type,idempotency-key',
  });
});

test('a page can read every reply of the mint, and its Retry-After', async () => {
  const fleet = await createFleet(admin);
  const page = await fleet.issueKey('publishable', { joins_per_minute: 2 });
  const statuses = [];
  for (const body of ['{', `"${'x'.repeat(70_000)}"`, { priority: 1 }, {}, {}, {}]) {
    const { status, headers } = await page.post(SESSIONS_PATH, body, { origin });
    statuses.push(status);
    expect(headers).toMatchObject({
      'access-control-allow-origin': origin,
      'access-control-expose-headers': 'Retry-After',
      vary: 'Origin',
    });
  }
  expect(statuses).toEqual([400, 413, 403, 201, 202, 429]);
});

test("a page can read a ticket's event stream", async () => {
  const fleet = await createFleet(admin, { pods: {} });
  const { headers, body } = await request(
    `${admin.baseUrl()}${SESSIONS_PATH}/queue/${await fleet.join()}/events`,
    {
      headers: {
        origin,
        authorization: `Bearer ${(await fleet.issueKey('publishable')).credential}`,
      },
    },
  );
  body.on('error', () => undefined).destroy();
  expect(headers).toMatchObject({
    'content-type': expect.stringContaining('text/event-stream'),
    'access-control-allow-origin': origin,
  });
});

test('a key with allowed_origins works from those, or with no Origin, and from no other', async () => {
  const fleet = await createFleet(admin, { pods: {} });
  const allowed_origins = ['HTTPS://LocalHost:443/', 'capacitor://localhost'];
  const page = await fleet.issueKey('publishable', { allowed_origins });

  for (const headers of [{ origin }, { origin: 'capacitor://localhost' }, undefined]) {
    expect((await page.post(SESSIONS_PATH, {}, headers)).status).toBe(202);
  }
  for (const other of ['http://localhost', `${origin}:8443`, 'https://app.localhost', 'null']) {
    const reply = await page.post(SESSIONS_PATH, {}, { origin: other });
    expect(await getErrorSummary(reply)).toBe('403 origin_not_allowed');
    expect(reply.headers['access-control-allow-origin']).toBe(other);
  }
  expect((await fleet.getStats()).waiting).toBe(3);

  await expectSuccess(admin.patch(`/api/v1/admin/keys/${page.keyId}`, { allowed_origins: null }));
  expect((await page.post(SESSIONS_PATH, {}, { origin: 'null' })).status).toBe(202);
});
