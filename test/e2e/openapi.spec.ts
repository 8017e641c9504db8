import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { Validator } from '@seriousme/openapi-schema-validator';
import { getRequiredScopes } from '../support/access-table.js';
import { useTestApp } from '../support/test-app.js';
import { type Json, expectSuccess, type Reply } from '../support/api.js';
import { describeInBrowser, useBrowser } from '../support/browser.js';
import { Contract } from '../support/contract.js';
import { createFleet, SESSIONS_PATH } from '../support/fleet.js';
import { collectRoutes } from '../support/routes.js';

/** Routes that serve pages, not the API. */
const PAGES = /^GET \/($|(docs|console|portal|assets|gate\/assets|q|t|openapi\.json)\b)/;

const { routes, prepare } = collectRoutes({ withNames: true });
const testApp = useTestApp({ prepare });

let document: Json;
let operations: [string, Json][];
beforeAll(async () => {
  document = await expectSuccess(testApp.anonymous.get('/openapi.json'));
  operations = Object.entries<Json>(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([name, each]): [string, Json] => [
      `${name.toUpperCase()} ${path}`,
      each,
    ]),
  );
});

test("the document is valid OpenAPI 3.1, of this package's version", async () => {
  expect(await new Validator().validate(document)).toEqual({ valid: true });
  expect(document.openapi).toBe('3.1.0');
  expect(document.info.version).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
});

test('it has every route, and no others', () => {
  const documented = operations.map(([route]) => route);
  expect(documented.sort()).toEqual(routes.filter((route) => !PAGES.test(route)).sort());
});

test('every route has a summary, a known tag, its own id, its path parameters and a success', () => {
  const tags = document.tags.map(({ name }: Json) => name);
  for (const [route, { summary, tags: own, parameters, responses }] of operations) {
    const inPath = parameters.filter((p: Json) => p.in === 'path').map((p: Json) => `{${p.name}}`);
    expect([
      route,
      summary,
      inPath.sort(),
      tags.includes(own[0]),
      Object.keys(responses)[0],
    ]).toEqual([
      route,
      expect.any(String),
      route.match(/{\w+}/g)?.sort() ?? [],
      true,
      expect.stringMatching(/^2/),
    ]);
  }
  expect(new Set(operations.map(([, each]) => each.operationId)).size).toBe(operations.length);
});

test('every route names the scopes that authorize a credential', () => {
  for (const [route, { security }] of operations) {
    const requiredScopes = getRequiredScopes(route.replace(/{\w+}/g, '{}'))!;
    const scopes =
      { open: [], any: [[]] }[String(requiredScopes)] ??
      [...requiredScopes].map((scope) => [scope]);
    const named = security.map(({ bearer }: Json) => bearer);
    expect([route, named.sort()]).toEqual([route, scopes.sort()]);
  }
});

test('it has the events of both kinds of queue', () => {
  expect(Object.keys(document.webhooks)).toEqual([
    ...['queue.claimable', 'queue.position', 'queue.dropped', 'session.started', 'session.ended'],
    ...['endpoint.failing', 'endpoint.recovered', 'endpoint.disabled'],
    ...['ping', 'joined', 'position_changed', 'confirmation_required', 'expired', 'dequeued'],
    'walk_in_ping',
  ]);
});

describe('the response validation that every test applies', () => {
  let reply: Reply;
  beforeAll(
    async () => void (reply = await (await createFleet(testApp.admin)).api.post(SESSIONS_PATH)),
  );
  const createErrorBody = (code: string) => ({ error: { code, message: 'No.' } });

  test.each<[string, (real: Reply) => Partial<Reply>]>([
    ['additional properties', ({ body }) => ({ body: { ...body, extra: 1 } })],
    ["required property 'pod_host'", ({ body: { pod_host, ...body } }) => ({ body })],
    ['must be integer', ({ body }) => ({ body: { ...body, expires_at: null } })],
    ['status is not declared', () => ({ status: 200 })],
    ["lacks @ApiErrors('in_use')", () => ({ status: 409, body: createErrorBody('in_use') })],
    ['Retry-After is missing', () => ({ status: 429, body: createErrorBody('queue_full') })],
  ])('finds that: %s', (violation, mutate) => {
    const contract = new Contract(JSON.stringify(document));
    contract.checkReply('POST', SESSIONS_PATH, reply);
    const mutated = { ...reply, ...mutate(reply) };
    expect(() => contract.checkReply('POST', SESSIONS_PATH, mutated)).toThrow(violation);
  });

  test('finds a webhook with a field that is not declared', () => {
    const body = { event: 'ping', workspace_id: 'ws', data: { endpoint_id: 'we' }, timestamp: 1 };
    const ping = { headers: { ...reply.headers, 'webhook-id': 'dl' }, body, text: '' };
    const contract = new Contract(JSON.stringify(document));
    expect(contract.findWebhookViolation(ping)).toBeUndefined();
    expect(contract.findWebhookViolation({ ...ping, body: { ...body, x: 1 } })).toMatch(
      'additional',
    );
  });
});

describeInBrowser('/docs', () => {
  const browser = useBrowser();

  test.each(['/docs', '/docs/'])('%s shows the API with nothing from elsewhere', async (path) => {
    const page = await browser.open('about:blank');
    const origins = new Set<string>();
    page.on('request', (request) => origins.add(new URL(request.url()).origin));
    await page.goto(testApp.server.url + path);
    await page.getByText('Mint: start a session').waitFor();
    await page.getByText('Staff have called the entry').waitFor();
    expect([...origins]).toEqual([testApp.server.url]);
  });
});
