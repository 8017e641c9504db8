import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { request } from 'undici';
import { createAccessFixture, type AccessFixture } from '../support/access-fixture.js';
import { EXPECTED_SCOPES, getRequiredScopes } from '../support/access-table.js';
import { useTestApp } from '../support/test-app.js';
import type { Api } from '../support/api.js';
import { type Receiver, startReceiver } from '../support/receiver.js';
import { collectRoutes } from '../support/routes.js';

const TIMEOUT_MS = 120_000;
const ORIGIN = 'http://localhost:5173';
const CREDENTIAL_NAMES = Object.keys(EXPECTED_SCOPES);
const UNKNOWN_ID = '00000000-0000-4000-8000-000000000000';

const { routes, prepare } = collectRoutes();
const testApp = useTestApp({ prepare });

let receiver: Receiver;
let foreignFixture: AccessFixture;
beforeAll(async () => {
  receiver = await startReceiver();
  foreignFixture = await createAccessFixture(testApp.admin, receiver);
});
afterAll(() => receiver.close());

/** Minimal valid bodies, so that each route reaches its resource lookup. */
const BODIES: Record<string, object> = {
  requeue: { to: 'front' },
  recover: { since: '2020-01-01T00:00:00Z' },
};

async function sendRequest(client: Api, method: string, path: string, workspaceId = '') {
  const reply = await request(`${client.baseUrl()}${path}?workspace_id=${workspaceId}`, {
    method,
    body: method === 'GET' ? null : JSON.stringify(BODIES[path.split('/').at(-1)!] ?? {}),
    headers: {
      origin: ORIGIN,
      ...(client.credential && { authorization: `Bearer ${client.credential}` }),
    },
  });
  // A stream is read as far as its first chunk.
  let text = '';
  for await (const chunk of reply.body) {
    text += chunk;
    if (reply.headers['content-type']?.includes('event-stream')) break;
  }
  return {
    status: reply.statusCode,
    text,
    allowedOrigin: reply.headers['access-control-allow-origin'],
  };
}

function isAuthorized(name: string, route: string) {
  if (name === 'portal' && route === 'POST /api/v1/portal-sessions') return false;
  const requiredScopes = getRequiredScopes(route) ?? [];
  return (
    typeof requiredScopes === 'string' ||
    requiredScopes.some((scope) => EXPECTED_SCOPES[name].includes(scope))
  );
}

const getProtectedRoutes = () => routes.filter((route) => getRequiredScopes(route) !== 'open');
const parseRoute = (route: string) => route.split(' ') as [string, string];
const isCorsRoute = (route: string) =>
  ['publishable', 'session'].some((name) => isAuthorized(name, route));

test('the access table covers every route', () => {
  expect(routes.length).toBeGreaterThan(60);
  expect(routes.filter((route) => !getRequiredScopes(route))).toEqual([]);
});

test('with no credential, or an invalid one, every route is 401 unless it is open', async () => {
  for (const route of routes) {
    const [method, pattern] = parseRoute(route);
    for (const client of [testApp.anonymous, testApp.anonymous.as('sk_wrong')]) {
      const { status } = await sendRequest(client, method, pattern.replaceAll('{}', UNKNOWN_ID));
      expect([route, status === 401]).toEqual([route, getRequiredScopes(route) !== 'open']);
    }
  }
});

test('preflights succeed, and errors carry CORS headers, on just the routes for browsers', async () => {
  for (const route of getProtectedRoutes()) {
    const [method, pattern] = parseRoute(route);
    const path = pattern.replaceAll('{}', UNKNOWN_ID);
    const preflightHeaders = { origin: ORIGIN, 'access-control-request-method': method };
    const { headers } = await testApp.anonymous.send('OPTIONS', path, undefined, preflightHeaders);
    const { allowedOrigin } = await sendRequest(testApp.anonymous, method, path);
    const isAllowed = String(headers['access-control-allow-methods']).includes(method);
    const expected = isCorsRoute(route);
    // This path also matches the preflight of `/api/v1/sessions/{}`.
    const hasPreflight = expected || route === 'GET /api/v1/sessions/queue';
    expect([route, isAllowed, allowedOrigin === ORIGIN]).toEqual([route, hasPreflight, expected]);
  }
});

test(
  'in its own workspace, a credential is authorized for exactly the routes in the access table',
  async () => {
    let fixture = await createAccessFixture(testApp.admin, receiver);
    for (const route of getProtectedRoutes()) {
      const [method, pattern] = parseRoute(route);
      const path = await fixture.resolvePath(pattern);
      const getStatusAs = async (name: string) =>
        (await sendRequest(fixture.credentials[name]!, method, path, fixture.workspace.id)).status;

      for (const name of CREDENTIAL_NAMES.filter((name) => !isAuthorized(name, route))) {
        expect([route, name, await getStatusAs(name)]).toEqual([route, name, 403]);
      }
      for (const [index, name] of CREDENTIAL_NAMES.filter((name) =>
        isAuthorized(name, route),
      ).entries()) {
        // The first must find the object. It may then have deleted it.
        const expectedStatus = index === 0 ? /^(20\d|400|409)$/ : /^(20\d|400|404|409|410)$/;
        const status = String(await getStatusAs(name));
        expect([route, name, status]).toEqual([route, name, expect.stringMatching(expectedStatus)]);
      }
      if (/^DELETE|drain$|dequeue$/.test(route))
        fixture = await createAccessFixture(testApp.admin, receiver);
    }
  },
  TIMEOUT_MS,
);

test(
  "to every credential of another workspace, this one's objects read as absent and stay as they are",
  async () => {
    const fixture = await createAccessFixture(testApp.admin, receiver);
    const before = await fixture.takeSnapshot();
    const { operator, operatorKey, metricsKey, ...foreignClients } = foreignFixture.credentials;

    for (const route of getProtectedRoutes().filter((route) => route.includes('{}'))) {
      const [method, pattern] = parseRoute(route);
      const [path, absentPath] = [
        await fixture.resolvePath(pattern),
        pattern.replaceAll('{}', UNKNOWN_ID),
      ];
      const attempts = Object.entries(foreignClients).flatMap(([name, client]) =>
        // Naming their own workspace, and then this one.
        [foreignFixture, fixture].map(({ workspace }) => [name, client, workspace.id] as const),
      );
      attempts.push(['secret', fixture.siblingWorkspaceKey, '']);

      for (const [name, client, workspaceId] of attempts.filter(([name]) =>
        isAuthorized(name, route),
      )) {
        const absent = await sendRequest(client, method, absentPath, workspaceId);
        const foreign = await sendRequest(client, method, path, workspaceId);
        expect([route, name, foreign]).toEqual([route, name, absent]);
      }
    }
    expect(await fixture.takeSnapshot()).toEqual(before);
  },
  TIMEOUT_MS,
);

test('no credential lists or creates in another workspace by naming it', async () => {
  const fixture = await createAccessFixture(testApp.admin, receiver);
  for (const route of getProtectedRoutes().filter((route) => !route.includes('{}'))) {
    if (isAuthorized('operator', route)) continue;
    for (const [name, client] of Object.entries(foreignFixture.credentials)) {
      const { status } = await sendRequest(client, ...parseRoute(route), fixture.workspace.id);
      expect([route, name, status]).toEqual([route, name, 403]);
    }
  }
});
