// `FUZZ_ROUNDS=50` runs this for longer, and `FUZZ_SEED` with other inputs.
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { getGlobalDispatcher } from 'undici';
import { DeadlineJobProcessor } from '../../src/modules/deadlines/deadline-job.processor.js';
import { DeadlineWatchdogService } from '../../src/modules/deadlines/deadline-watchdog.service.js';
import { DatabaseService } from '../../src/infrastructure/database/database.service.js';
import { RedisService } from '../../src/infrastructure/redis/redis.service.js';
import { createAccessFixture, type AccessFixture } from '../support/access-fixture.js';
import { EXPECTED_SCOPES, getRequiredScopes } from '../support/access-table.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';
import { type Api, type Json, expectSuccess } from '../support/api.js';
import { buildBadRequests, type RouteTarget, type RawRequest } from '../support/bad-requests.js';
import { loadContract } from '../support/contract.js';
import { createSigner } from '../support/issuer.js';
import { PendingTasksService } from '../../src/infrastructure/pending-tasks/pending-tasks.service.js';
import { SubscriberRegistry } from '../../src/modules/webhooks/stream/subscriber.registry.js';
import { UsageSchedulerService } from '../../src/modules/usage/usage-scheduler.service.js';
import { type Receiver, startReceiver } from '../support/receiver.js';
import { readQueueState, readTables } from '../support/stores.js';
import { collectRoutes } from '../support/routes.js';

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 1);
const SEED = Number(process.env.FUZZ_SEED ?? 1);
const RUNS = { perRoute: 10, perField: 6 };
const RESPONSE_TIMEOUT_MS = 20_000;

const { routes, prepare } = collectRoutes({ without: ['HEAD'] });
const testApp = useTestApp({ prepare });
const { admin } = testApp;
const unregister = jest.spyOn(SubscriberRegistry.prototype, 'unregister');

let receiver: Receiver;
let document: Json;
beforeAll(async () => {
  receiver = await startReceiver();
  document = await expectSuccess(admin.get('/openapi.json'));
  // Timers then run only on demand, so that nothing but a request changes the stores.
  for (const { app } of testApp.nodes) {
    app.get(DeadlineWatchdogService).onModuleDestroy();
    app.get(PendingTasksService).onModuleDestroy();
    app.get(UsageSchedulerService).onModuleDestroy();
    await app.get(DeadlineJobProcessor).onModuleDestroy();
  }
});
afterAll(() => receiver.close());

/** Counts every call that can change a store, on any node. Jest's spies would retain arguments. */
let storeCallCount = 0;
for (const [prototype, name] of [
  [DatabaseService.prototype, 'write'],
  [RedisService.prototype, 'runScript'],
  [RedisService.prototype, 'sendCommand'],
] as [Json, string][]) {
  const original = prototype[name];
  prototype[name] = function (...args: unknown[]) {
    storeCallCount++;
    return original.apply(this, args);
  };
}

let lastRead: { storeCallCount: number; contents: object } | undefined;

/**
 * Both stores, except the tables that the outbox consumer writes in the background. Most bad
 * requests reach no store, and then the last result still holds.
 */
async function readStores() {
  if (lastRead?.storeCallCount === storeCallCount) return lastRead.contents;
  // `sendToRedisMasters` is one call.
  const expectedCallCount = storeCallCount + 1;
  const database = testApp.server.app.get(DatabaseService);
  const query = (text: string) => database.read((sql) => sql.query(text));
  const { deliveries, delivery_attachments, walk_in_visits, ...tables } = await readTables(
    query,
    Boolean(testApp.env.DATABASE_URL),
  );
  const contents = { tables, lines: await testApp.sendToRedisMasters(readQueueState) };
  lastRead = { storeCallCount: expectedCallCount, contents };
  return contents;
}

function getBodySchema(method: string, pattern: string) {
  const path = Object.keys(document.paths).find((one) => one.replace(/{\w+}/g, '{}') === pattern);
  const { requestBody } = document.paths[path!]?.[method.toLowerCase()] ?? {};
  const name = requestBody?.content['application/json'].schema.$ref.split('/').at(-1);
  return document.components.schemas[name] ?? { properties: {} };
}

async function createRouteTarget(route: string, fixture: AccessFixture): Promise<RouteTarget> {
  const [method, pattern] = route.split(' ') as [string, string];
  const entry = await fixture.credentials.secret!.get(
    await fixture.resolvePath('/v1/queues/{}/entries/{}'),
  );
  const path = await fixture.resolvePath(
    pattern
      .replace(/(?<=^\/(t|v1\/public\/entries)\/){}/, entry.body.status_url.split('/').at(-1))
      .replace(/(?<=^\/q\/){}/, entry.body.queue_id),
  );
  const ownUrl = receiver.createEndpoint().url;
  const { id: workspace_id, account_id } = fixture.workspace;
  const valid: Record<string, unknown> = {
    ...{ name: 'A name', kind: 'device', url: ownUrl, events: ['*'], to: 'back', account_id },
    ...{ issuer: 'urn:test', audience: 'test', since: '2020-01-01T00:00:00Z' },
  };
  const { properties, required = [] } = getBodySchema(method, pattern);
  const body = Object.fromEntries(required.map((name: string) => [name, valid[name]]));
  if (body.kind) body.workspace_id = workspace_id;
  if (body.issuer) body.jwks = { keys: [(await createSigner()).jwk] };
  const parameters = pattern.split('/').flatMap((part, index) => (part === '{}' ? [index] : []));
  return { method, path, parameters, body, fields: Object.keys(properties), ownUrl };
}

function findAuthorizedClient(route: string, { credentials }: AccessFixture) {
  const requiredScopes = getRequiredScopes(route) ?? 'open';
  const isAuthorized = (scopes: string[]) =>
    requiredScopes === 'any' || scopes.some((s) => requiredScopes.includes(s));
  const [name] = Object.entries(EXPECTED_SCOPES).find(([, scopes]) => isAuthorized(scopes)) ?? [];
  return name ? credentials[name]! : testApp.anonymous;
}

/** A stream is read as far as its first chunk. A reply that violates OpenAPI throws. */
async function send(client: Api, { method, path, query, headers, body }: RawRequest) {
  const origin = client.baseUrl();
  const reply = await getGlobalDispatcher().request({
    ...{ origin, method, path: `${path}?${query}`, body },
    headers: { authorization: `Bearer ${client.credential}`, ...headers },
    signal: AbortSignal.timeout(RESPONSE_TIMEOUT_MS),
  });
  const type = String(reply.headers['content-type']);
  let text = '';
  for await (const chunk of reply.body) {
    text += chunk;
    if (type.includes('event-stream')) return { status: reply.statusCode, text };
  }
  const parsed = text && type.includes('json') ? JSON.parse(text) : undefined;
  const received = { status: reply.statusCode, headers: reply.headers, text, body: parsed };
  (await loadContract(origin))?.checkReply(method, path, received);
  return received;
}

/** Returns whether any of the requests may have changed the fixture. */
async function fuzzRoute(route: string, fixture: AccessFixture, seed: number) {
  const target = await createRouteTarget(route, fixture);
  const client = findAuthorizedClient(route, fixture);
  const isWrite = !['GET', 'OPTIONS'].includes(target.method);
  let [before, hasChanged] = [await readStores(), false];
  const property = fc.property(buildBadRequests(target), async (wire) => {
    unregister.mockClear();
    const { status, text } = await send(client, wire);
    // A closed webhook stream is unregistered in the background.
    if (route.includes('webhook-listener') && status === 200)
      await waitUntil(() => unregister.mock.results[0]?.value.then(() => true));
    // Under CPU starvation, the load shedder may reject a join.
    if (!text.includes('overloaded')) expect(status).toBeLessThan(500);
    const isAccepted = status < 400;
    if (isAccepted && isWrite) await testApp.advanceClock(0);
    const [earlier, now] = [before, (before = await readStores())];
    if (!isAccepted && now !== earlier) expect(now).toEqual(earlier);
    hasChanged ||= isAccepted && isWrite;
  });
  const numRuns = RUNS.perRoute + RUNS.perField * target.fields.length;
  await fc.assert(property, { seed, numRuns, endOnFailure: true, includeErrorInReport: true });
  return hasChanged;
}

async function recreateFixture(fixture: AccessFixture | undefined) {
  if (fixture) {
    await admin.delete(`/api/v1/admin/accounts/${fixture.workspace.account_id}`);
    await admin.delete(`/api/v1/admin/fleets/${fixture.workspace.fleet_id}`);
  }
  const next = await createAccessFixture(admin, receiver);
  await testApp.advanceClock(0);
  return next;
}

test(
  'no bad input to any route gets a 500 or hangs, and no rejected request changes a store',
  async () => {
    expect(routes.length).toBeGreaterThan(60);
    const failures: string[] = [];
    let [fixture, seed] = [await recreateFixture(undefined), SEED * 1_000_000];
    for (let round = 0; round < ROUNDS; round++) {
      for (const route of routes) {
        const hasChanged = await fuzzRoute(route, fixture, seed++).catch((error: Error) =>
          failures.push(
            `${route}: ${`${error.message} ${error.cause}`
              .replace(/\n +at .*/g, '')
              .replace(/(.)\1{40,}/gu, '$1…')
              .slice(0, 2000)}`,
          ),
        );
        const isSpent = hasChanged && /^(DELETE|PATCH)|drain$|dequeue$/.test(route);
        if (isSpent) fixture = await recreateFixture(fixture);
      }
    }
    expect(failures).toEqual([]);
  },
  ROUNDS * 300_000,
);
