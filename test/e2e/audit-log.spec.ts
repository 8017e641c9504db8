import { randomUUID } from 'node:crypto';
import { afterAll, afterEach, beforeAll, expect, jest, test } from '@jest/globals';
import { StoreUnavailableError } from '../../src/common/errors/store-unavailable-error.js';
import { AuditRecorderService } from '../../src/infrastructure/audit/audit-recorder.service.js';
import { AuditRetentionService } from '../../src/modules/audit/audit-retention.service.js';
import { FleetStateStore } from '../../src/modules/seat-queue/store/fleet-state.store.js';
import { LookupStore } from '../../src/modules/seat-queue/store/lookup.store.js';
import { SessionStore } from '../../src/modules/seat-queue/store/session.store.js';
import { createAccessFixture } from '../support/access-fixture.js';
import { type Api, expectSuccess, type Json } from '../support/api.js';
import { createFleet, createSeatClient } from '../support/fleet.js';
import { createSigner } from '../support/issuer.js';
import { listOperations } from '../support/operations.js';
import { type Receiver, startReceiver } from '../support/receiver.js';
import { createKey, createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';

const DAY_MS = 86_400_000;
const ENDPOINTS_PATH = '/api/v1/webhook-endpoints';

/** The action that each route records, by operation id, in the order of execution. */
const ACTIONS: Record<string, string> = {
  Accounts_create: 'account.created',
  Accounts_update: 'account.updated',
  Workspaces_create: 'workspace.created',
  Workspaces_update: 'workspace.updated',
  AdminKeys_create: 'key.created',
  AdminKeys_update: 'key.updated',
  AdminKeys_revoke: 'key.deleted',
  WorkspaceKeys_create: 'key.created',
  WorkspaceKeys_update: 'key.updated',
  WorkspaceKeys_revoke: 'key.deleted',
  Issuers_create: 'issuer.created',
  Issuers_update: 'issuer.updated',
  Issuers_delete: 'issuer.deleted',
  Endpoints_create: 'webhook_endpoint.created',
  Endpoints_update: 'webhook_endpoint.updated',
  Endpoints_rotateSecret: 'webhook_endpoint.secret_rotated',
  Endpoints_finishRotation: 'webhook_endpoint.rotation_finished',
  Endpoints_delete: 'webhook_endpoint.deleted',
  Queues_create: 'queue.created',
  Queues_update: 'queue.updated',
  Queues_delete: 'queue.deleted',
  Lookup_updateTicket: 'ticket.updated',
  AdminLookup_updateTicket: 'ticket.updated',
  Lookup_removeTicket: 'ticket.removed',
  FleetLookup_removeTicket: 'ticket.removed',
  History_erase: 'history.erased',
  AdminHistory_erase: 'history.erased',
  FleetLookup_endSession: 'session.ended',
  Fleets_create: 'fleet.created',
  Fleets_update: 'fleet.updated',
  Fleets_drain: 'fleet.drained',
  Pods_put: 'pod.updated',
  Pods_remove: 'pod.deleted',
  Workspaces_delete: 'workspace.deleted',
  Accounts_delete: 'account.deleted',
  Fleets_delete: 'fleet.deleted',
};

/** A workspace without account_id gets an account, and an account's workspaces are deleted with it. */
const CASCADED_ACTIONS: Record<string, string[]> = {
  Workspaces_create: ['account.created'],
  Accounts_delete: ['workspace.deleted'],
};

/** Routes that change no configuration: they issue a token, send an event, or serve the line. */
const UNAUDITED_PATTERN =
  /^((Browser|Portal)Sessions_create|(Endpoint|Queue)Deliveries_\w+|Entries_\w+|Sessions_extend)$/;
const END_USER_SCOPES = ['session:connect', 'session:own'];

const testApp = useTestApp();
const { admin } = testApp;

let receiver: Receiver;
beforeAll(async () => void (receiver = await startReceiver()));
afterAll(() => receiver.close());
afterEach(() => void jest.restoreAllMocks());

async function listEntries(api: Api, query: Record<string, string> = {}): Promise<Json[]> {
  const path = api === admin ? '/api/v1/admin/audit-log' : '/api/v1/audit-log';
  return (await expectSuccess(api.get(`${path}?${new URLSearchParams(query)}`))).data;
}

const listActions = async (api: Api, query?: Record<string, string>) =>
  (await listEntries(api, query)).map(({ action }) => action);

function failEntryInserts() {
  const prototype = AuditRecorderService.prototype as Json;
  const error = new StoreUnavailableError('The database', new Error('Injected failure'));
  return jest.spyOn(prototype, 'saveEntry').mockImplementation(() => Promise.reject(error));
}

test('every changing route records its action, once under an idempotent repeat', async () => {
  const operations = (await listOperations(admin)).filter(
    ({ id, method, isPublic, scopes }) =>
      method !== 'GET' &&
      !isPublic &&
      !scopes.some((scope) => END_USER_SCOPES.includes(scope)) &&
      !UNAUDITED_PATTERN.test(id),
  );
  expect(operations.map(({ id }) => id).sort()).toEqual(Object.keys(ACTIONS).sort());

  const fixture = await createAccessFixture(admin, receiver);
  const { id: workspace_id, account_id } = fixture.workspace;
  const bodies: Record<string, object> = {
    AdminKeys_create: { kind: 'staff', workspace_id },
    Issuers_create: {
      account_id,
      issuer: 'urn:test',
      audience: 'test',
      jwks: { keys: [(await createSigner()).jwk] },
    },
    Endpoints_create: { url: receiver.createEndpoint().url, events: ['*'] },
    WorkspaceKeys_update: { name: 'Renamed' },
    Endpoints_update: { enabled: false },
    Workspaces_update: { max_priority: 9 },
    Lookup_updateTicket: { priority: 1 },
    AdminLookup_updateTicket: { priority: 2 },
    Fleets_update: { paused: true },
  };
  let createdKeyId = '';
  for (const [id, action] of Object.entries(ACTIONS)) {
    const { method, path, scopes, example } = operations.find((operation) => operation.id === id)!;
    const api = scopes.includes('operator') ? admin : fixture.credentials.secret!;
    const pattern = path.replace(/{\w+}/g, '{}').replace('/keys/{}', `/keys/${createdKeyId}`);
    let url = await fixture.resolvePath(pattern);
    if (action === 'history.erased') {
      const client = createSeatClient(fixture.credentials.secret!);
      await client.cancel(await client.join({ subject: 'erased-user' }));
      url += `?workspace_id=${workspace_id}&subject=erased-user`;
    }
    if (action === 'ticket.removed')
      url = url.replace(/[\w-]+$/, await createSeatClient(fixture.credentials.secret!).join());
    const headers = { 'idempotency-key': randomUUID() };
    const sendRequest = () => api.send(method, url, bodies[id] ?? example, headers);
    const [previous] = await listEntries(admin);
    const reply = await expectSuccess(sendRequest());
    await sendRequest();
    if (action === 'key.created') createdKeyId = reply.id;

    const entries = await listEntries(admin);
    const added = entries.slice(
      0,
      entries.findIndex((entry) => entry.id === previous.id),
    );
    const expected = [action, ...(CASCADED_ACTIONS[id] ?? [])];
    expect([id, added.map((entry) => entry.action)]).toEqual([id, expected]);
    expect(`${url} ${reply?.id} ${workspace_id}`).toContain(added[0].resource_id);
    expect(JSON.stringify(added)).not.toContain('erased-user');
  }
});

test('an entry names its actor, address, request and changed fields', async () => {
  const { id } = await createFleet(admin);
  const operator = await createKey(admin, 'operator', { name: 'On call' });
  const body = { name: 'Test fleet', paused: true };
  await expectSuccess(operator.patch(`/api/v1/admin/fleets/${id}`, body));
  expect((await listEntries(admin, { resource_id: id }))[0]).toEqual({
    id: expect.any(String),
    action: 'fleet.updated',
    resource_id: id,
    workspace_id: null,
    fleet_id: id,
    actor: { id: operator.keyId, kind: 'operator', name: 'On call' },
    ip: '127.0.0.1',
    request_id: expect.stringMatching(/-\d+$/),
    changes: { paused: { from: false, to: true } },
    created_at: new Date(testApp.nowMs).toISOString(),
  });
});

test("a pod's routine report, a patch that changes nothing and a rejected one have no entry", async () => {
  const fleet = await createFleet(admin, { pods: {} });
  const fleetKey = await fleet.issueKey('fleet');
  const report = { seats: 2, ttl_s: 30, sessions: [] };
  const putPod = (body: object) => expectSuccess(fleetKey.put(`${fleet.path}/pods/pod-a`, body));
  await putPod(report);
  await putPod(report);
  await fleet.patch({ name: 'Test fleet' });
  expect((await admin.patch(fleet.path, { retry_after_s: 20, idle_s: 10 })).status).toBe(400);
  await putPod({ ...report, draining: true });
  expect(await listActions(admin, { fleet_id: fleet.id })).toEqual([
    ...['pod.updated', 'pod.created', 'key.created'],
    ...['workspace.created', 'fleet.created'],
  ]);
});

test('no secret reaches an entry, and a changed one is named', async () => {
  const { workspace, secret } = await createTenant(admin);
  const { origin } = new URL(receiver.createEndpoint().url);
  const url = `${origin}/hidden-path?token=hidden-query`;
  const endpoint = await expectSuccess(
    secret.post(ENDPOINTS_PATH, { url, events: ['*'], headers: { 'x-token': 'hidden-1' } }),
  );
  const path = `${ENDPOINTS_PATH}/${endpoint.id}`;
  const rotated = await expectSuccess(secret.post(`${path}/rotate-secret`));
  await expectSuccess(secret.patch(path, { url: `${url}2`, headers: { 'x-token': 'hidden-2' } }));
  expect((await listEntries(secret))[0].changes).toEqual({
    url: { from: `${origin}/[redacted]`, to: `${origin}/[redacted]` },
    header_values: { from: '[redacted]', to: '[redacted]' },
  });
  await expectSuccess(secret.delete(path));
  const queue = { name: 'Desk', webhook_url: url, webhook_secret: 'hidden-0123456789abcdef' };
  await expectSuccess(secret.post('/v1/queues', queue));
  const issuer = { account_id: workspace.account_id, issuer: 'urn:test', audience: 'test' };
  await expectSuccess(admin.post('/api/v1/admin/issuers', { ...issuer, jwks_url: url }));

  const text = JSON.stringify(await listEntries(admin));
  expect(text).not.toMatch(/hidden|encrypted|sealed|"hash"/);
  for (const value of [secret.credential, endpoint.signing_secret, rotated.signing_secret]) {
    expect(text).not.toContain(value.slice(-16));
  }
});

test('a workspace reads only its own entries, and the operator reads them after its deletion', async () => {
  const fleet = await createFleet(admin);
  const sibling = await fleet.addTenant({ account_id: fleet.workspace.account_id });
  await fleet.issueAccountKey();
  await fleet.drain();
  expect((await listEntries(fleet.secret)).map(({ resource_id }) => resource_id)).toEqual([
    fleet.secret.keyId,
    fleet.workspace.id,
  ]);
  for (const resource_id of [sibling.workspace.id, fleet.id]) {
    expect(await listEntries(fleet.secret, { resource_id })).toEqual([]);
  }

  await expectSuccess(admin.delete(`/api/v1/admin/accounts/${fleet.workspace.account_id}`));
  expect(await listActions(admin, { workspace_id: fleet.workspace.id })).toEqual([
    'workspace.deleted',
    'key.created',
    'workspace.created',
  ]);
});

test('a change in SQL is rolled back if its entry cannot be written', async () => {
  const fleet = await createFleet(admin);
  failEntryInserts();
  expect((await admin.patch(fleet.path, { name: 'Renamed' })).status).toBe(503);
  expect((await expectSuccess(admin.get(fleet.path))).name).toBe('Test fleet');
});

test('a change in Redis succeeds during an SQL outage, and its entry follows', async () => {
  const fleet = await createFleet(admin, { pods: {} });
  const failure = failEntryInserts();
  await fleet.putPod('deferred-pod', { seats: 1, ttl_s: 30 });
  expect(await listActions(admin, { resource_id: 'deferred-pod' })).toEqual([]);
  failure.mockRestore();
  const [entry] = await waitUntil(async () => {
    const entries = await listEntries(admin, { resource_id: 'deferred-pod' });
    return entries.length > 0 && entries;
  });
  expect(entry.action).toBe('pod.created');
});

test.each<[string, { prototype: Json }, string, string, string, object?]>([
  ['fleet.drained', FleetStateStore, 'drain', 'POST', 'drain', undefined],
  ['pod.updated', FleetStateStore, 'putPod', 'PUT', 'pods/pod-a', { seats: 2 }],
  ['pod.deleted', FleetStateStore, 'removePod', 'DELETE', 'pods/pod-a', undefined],
  ['session.ended', SessionStore, 'end', 'DELETE', 'sessions/SESSION', undefined],
  ['ticket.removed', LookupStore, 'removeTicket', 'DELETE', 'tickets/TICKET', undefined],
  ['ticket.updated', LookupStore, 'setTicketPriority', 'PATCH', '', { priority: 1 }],
])(
  'an entry for %s is stored before Redis changes, and stays unconfirmed if the reply is lost',
  async (action, { prototype }, storeMethod, method, subpath, body) => {
    const fleet = await createFleet(admin, { workspace: { max_priority: 1 } });
    const [{ session_id }, ticket] = [await fleet.mint(), await fleet.join()];
    const listFleetEntries = () => listEntries(admin, { fleet_id: fleet.id });
    const original = prototype[storeMethod];
    let entriesBeforeChange: Json[] = [];
    jest.spyOn(prototype, storeMethod).mockImplementation(async function (this: object, ...args) {
      entriesBeforeChange = await listFleetEntries();
      await original.apply(this, args);
      throw new StoreUnavailableError('Redis', new Error('Injected failure'));
    });

    const path = subpath
      ? `${fleet.path}/${subpath.replace('SESSION', session_id).replace('TICKET', ticket)}`
      : `/api/v1/admin/sessions/queue/${ticket}`;
    expect((await admin.send(method, path, body)).status).toBe(503);
    expect(entriesBeforeChange[0]).toMatchObject({
      action,
      changes: { unconfirmed: { to: true } },
    });
    expect(await listFleetEntries()).toEqual(entriesBeforeChange);
  },
);

test('a change that Redis makes or refuses leaves no unconfirmed entry', async () => {
  const fleet = await createFleet(admin);
  await fleet.drain();
  expect((await admin.put(`${fleet.path}/pods/pod-b`, { draining: true })).status).toBe(400);
  const [entry] = await listEntries(admin, { fleet_id: fleet.id });
  expect(entry.changes).toEqual({ dropped: { from: null, to: 0 } });
});

test('from, to and cursor select entries, newest first', async () => {
  const { secret, issueKey } = await createTenant(admin);
  await testApp.advanceClock(1000);
  const time = new Date(testApp.nowMs).toISOString();
  const { keyId } = await issueKey('staff');
  expect(await listEntries(secret, { from: time })).toMatchObject([{ resource_id: keyId }]);
  expect(await listActions(secret, { to: time })).toEqual(['key.created', 'workspace.created']);

  const entries: Json[] = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await expectSuccess(secret.get(`/api/v1/audit-log?limit=1&cursor=${cursor}`));
    entries.push(...page.data);
    cursor = page.next_cursor;
  }
  expect(entries).toEqual(await listEntries(secret));
  expect((await secret.get('/api/v1/audit-log?cursor=invalid')).status).toBe(400);
});

test('entries are bounded by count for each workspace, and by an age of 400 days', async () => {
  const [busy, quiet] = [await createTenant(admin), await createTenant(admin)];
  await busy.issueKey('staff');
  const retention = testApp.server.app.get(AuditRetentionService);
  await retention.pruneEntries(2);
  expect(await listActions(busy.secret)).toEqual(['key.created', 'key.created']);

  await testApp.simulateOutage(400 * DAY_MS);
  await retention.pruneEntries();
  expect(await listActions(quiet.secret)).toEqual(['key.created', 'workspace.created']);
  await testApp.simulateOutage(1);
  await retention.pruneEntries();
  expect(await listActions(quiet.secret)).toEqual([]);
});
