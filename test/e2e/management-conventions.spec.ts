import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { DatabaseService } from '../../src/infrastructure/database/database.service.js';
import { IdempotencyRecordEntity } from '../../src/infrastructure/idempotency/idempotency-record.entity.js';
import {
  IdempotencyService,
  MAX_RECORDS_PER_GROUP,
} from '../../src/infrastructure/idempotency/idempotency.service.js';
import { type Api, expectSuccess, getErrorSummary, type Json } from '../support/api.js';
import { createFleet } from '../support/fleet.js';
import { trustIssuer } from '../support/issuer.js';
import { describeCollections } from '../support/managed-objects.js';
import { listOperations, type Operation } from '../support/operations.js';
import { type Receiver, startReceiver } from '../support/receiver.js';
import { createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';
import { createQueue } from '../support/walk-in.js';

const testApp = useTestApp();
const { admin } = testApp;
const ENDPOINTS = '/api/v1/webhook-endpoints';
const BROWSER_SESSIONS = '/api/v1/browser-sessions';
const COLLECTION_PATHS = [
  ...['accounts', 'workspaces', 'fleets', 'keys', 'issuers'].map((name) => `/api/v1/admin/${name}`),
  ...['/api/v1/keys', ENDPOINTS, '/v1/queues'],
];
let fixture: Awaited<ReturnType<typeof describeCollections>>;
let receiver: Receiver;
let operations: Operation[];

beforeAll(async () => {
  receiver = await startReceiver();
  fixture = await describeCollections(admin, receiver.createEndpoint().url);
  operations = await listOperations(admin);
});
afterAll(() => receiver.close());

const createIdempotencyHeader = () => ({ 'idempotency-key': randomUUID() });
const toIfMatch = ({ version }: Json) => ({ 'if-match': `"${version}"` });
const searchIds = async (api: Api, path: string, query: Record<string, string>) =>
  (await expectSuccess(api.get(`${path}?${new URLSearchParams(query).toString()}`))).data.map(
    ({ id, host }: Json) => id ?? host,
  );

describe('Idempotency-Key', () => {
  test('every route that creates or rotates takes it', () => {
    const creates = operations.filter(
      ({ statuses, path }) => statuses.includes('201') || path.includes('rotate'),
    );
    expect(creates.map(({ path }) => path)).toEqual(expect.arrayContaining(COLLECTION_PATHS));
    expect(
      creates.filter(({ parameterNames }) => !parameterNames.includes('Idempotency-Key')),
    ).toEqual([]);
  });

  test.each(COLLECTION_PATHS)(
    'concurrent and later repeats of POST %s create one object',
    async (path) => {
      const { api, body, textField } = fixture.collections[path]!;
      const [headers, search] = [createIdempotencyHeader(), randomUUID()];
      const post = (text: string) => api.post(path, { ...body, [textField]: text }, headers);
      const replies = [
        ...(await Promise.all([search, search, search].map(post))),
        await post(search),
      ];
      expect(replies.map(({ status, text }) => [status, text])).toEqual(
        Array(4).fill([201, replies[0]!.text]),
      );
      expect(await searchIds(api, path, { search })).toEqual([replies[0]!.body.id]);
      expect(await getErrorSummary(post('Other'))).toBe('422 idempotency_key_reused');
    },
  );

  test('a repeated rotation returns the same secret, which is stored only encrypted', async () => {
    const endpoint = await fixture.createObject(ENDPOINTS);
    const headers = { ...createIdempotencyHeader(), ...toIfMatch(endpoint) };
    const rotate = () =>
      expectSuccess(
        fixture.fleet.secret.post(`${ENDPOINTS}/${endpoint.id}/rotate-secret`, {}, headers),
      );
    const [first, repeat] = await Promise.all([rotate(), rotate()]);
    expect(repeat).toEqual(first);
    expect(first.signing_secret).not.toBe(endpoint.signing_secret);
    const records = await testApp.server.app
      .get(DatabaseService)
      .read((sql) => sql.find(IdempotencyRecordEntity));
    expect(JSON.stringify(records)).not.toContain(first.signing_secret);
  });

  test('a key is scoped to its credential, is not spent by a failure, and expires after 24 hours', async () => {
    const { secret, issueKey } = await createTenant(admin);
    const headers = createIdempotencyHeader();
    const createToken = async (api: Api) =>
      (await expectSuccess(api.post(BROWSER_SESSIONS, {}, headers))).token;
    expect((await secret.post(BROWSER_SESSIONS, { priority: 9 }, headers)).status).toBe(403);
    const token = await createToken(secret);
    expect(await createToken(await issueKey('secret'))).not.toBe(token);
    await testApp.advanceClock(24 * 3_600_000 - 1);
    expect(await createToken(secret)).toBe(token);
    await testApp.advanceClock(1);
    expect(await createToken(secret)).not.toBe(token);
  });

  test('records are bounded for each workspace and route, and expired ones are purged', async () => {
    const { secret, workspace } = await createTenant(admin);
    const { app } = testApp.server;
    const database = app.get(DatabaseService);
    const quotaGroup = `${workspace.id} POST ${BROWSER_SESSIONS}`;
    for (let start = 0; start < MAX_RECORDS_PER_GROUP; start += 1000) {
      const rows = Array.from({ length: 1000 }, (_, index) => ({
        id: randomUUID(),
        quotaGroup,
        requestDigest: '',
        expiresMs: start + index,
      }));
      await database.write((sql) => sql.insert(IdempotencyRecordEntity, rows));
    }
    const countRecords = () =>
      database.read((sql) => sql.countBy(IdempotencyRecordEntity, { quotaGroup }));
    await expectSuccess(secret.post(BROWSER_SESSIONS, {}, createIdempotencyHeader()));
    expect(await countRecords()).toBeLessThanOrEqual(MAX_RECORDS_PER_GROUP);
    await app.get(IdempotencyService).purgeExpired();
    expect(await countRecords()).toBe(1);
  });
});

describe('If-Match', () => {
  test.each(COLLECTION_PATHS)(
    'under %s, a stale version is 409, and a repeat is not',
    async (collectionPath) => {
      const { api, textField } = fixture.collections[collectionPath]!;
      const created = await fixture.createObject(collectionPath);
      const path = `${collectionPath}/${created.id}`;
      const patch = (text: string, headers: Record<string, string>) =>
        api.send('PATCH', path, { [textField]: text }, headers);
      const racing = await Promise.all(
        ['A', 'B', 'C'].map((text) => patch(text, toIfMatch(created))),
      );
      expect(racing.map(({ status }) => status).sort()).toEqual([200, 409, 409]);

      const current = await expectSuccess(api.get(path));
      const { status, body } = await api.delete(path, toIfMatch(created));
      expect([status, body.error.code, body.error.details.current]).toEqual([
        409,
        'conflict',
        current,
      ]);

      const patchHeaders = { ...toIfMatch(current), ...createIdempotencyHeader() };
      const [patched, repeat] = await Promise.all(
        [1, 2].map(() => expectSuccess(patch('D', patchHeaders))),
      );
      expect(repeat).toEqual(patched);
      const deleteHeaders = { ...toIfMatch(patched), ...createIdempotencyHeader() };
      expect((await api.delete(path, deleteHeaders)).status).toBe(204);
      expect((await api.delete(path, deleteHeaders)).status).toBe(204);
      expect((await api.get(path)).status).toBe(404);
    },
  );

  test("a pod's version follows its settings, not its sessions or heartbeats", async () => {
    const fleet = await createFleet(admin, { pods: {} });
    const path = `${fleet.path}/pods/pod-a`;
    const put = (body: object, headers: Record<string, string>) =>
      admin.send('PUT', path, body, headers);
    const created = await expectSuccess(
      put({ seats: 1, personas: ['mei'] }, { 'if-none-match': '*' }),
    );
    expect(await getErrorSummary(put({ seats: 9 }, { 'if-none-match': '*' }))).toBe('409 conflict');
    await fleet.putPod('pod-a', { sessions: [(await fleet.mint({ persona: 'mei' })).session_id] });

    const racing = await Promise.all([2, 3, 4].map((seats) => put({ seats }, toIfMatch(created))));
    expect(racing.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
    expect(await getErrorSummary(admin.delete(path, toIfMatch(created)))).toBe('409 conflict');

    const current = await expectSuccess(admin.get(path));
    await expectSuccess(admin.delete(path, toIfMatch(current)));
    const { status, body } = await put({ seats: 1 }, toIfMatch(current));
    expect([status, body.error.details.current]).toEqual([409, null]);
  });

  test.each(['%s', '"%s"', 'W/"%s"', '"other", "%s"', '*'])(
    'the form %s is accepted',
    async (form) => {
      const { id, version } = await fixture.createObject('/api/v1/admin/accounts');
      const reply = await admin.delete(`/api/v1/admin/accounts/${id}`, {
        'if-match': form.replace('%s', version),
      });
      expect(reply.status).toBe(204);
    },
  );
});

describe('search and order', () => {
  test.each(COLLECTION_PATHS)(
    '%s matches text in any case, and pages in both directions',
    async (path) => {
      const { api, textField } = fixture.collections[path]!;
      const ids: string[] = [];
      for (const text of ['Zürich 100%', 'Zürich 1000', 'ZÜRICH 100% old']) {
        const { id } = await fixture.createObject(path, { [textField]: path + text });
        if (text.includes('%')) ids.push(id);
      }
      const [first, second] = ids.sort() as [string, string];
      const search = ` ${path}zÜrich 100%`;
      expect(await searchIds(api, path, { search })).toEqual([first, second]);
      expect(await searchIds(api, path, { search, order: 'desc', limit: '1' })).toEqual([second]);
      expect(await searchIds(api, path, { search, order: 'desc', cursor: second })).toEqual([
        first,
      ]);
      expect(await searchIds(api, path, { search: first.toUpperCase() })).toEqual([first]);
    },
  );

  test('pods match by host or connect_url', async () => {
    const pods = {
      'gpu-1': { seats: 1 },
      'cpu-1': { seats: 1 },
      'x-1': { seats: 1, connect_url: 'wss://gpu.test' },
    };
    const path = `${(await createFleet(admin, { pods })).path}/pods`;
    expect(await searchIds(admin, path, { search: 'GPU', order: 'desc' })).toEqual([
      'x-1',
      'gpu-1',
    ]);
    expect(await searchIds(admin, path, { order: 'desc', cursor: 'x-1' })).toEqual([
      'gpu-1',
      'cpu-1',
    ]);
  });

  test("include=account_keys adds the keys of the workspace's account", async () => {
    const { secret, workspace, issueAccountKey } = await createTenant(admin);
    const ids = [secret.keyId, (await issueAccountKey()).keyId].sort();
    const query = { workspace_id: workspace.id, include: 'account_keys' };
    expect(await searchIds(admin, '/api/v1/admin/keys', query)).toEqual(ids);
    expect(await searchIds(admin, '/api/v1/admin/keys', { ...query, cursor: ids[1]! })).toEqual([]);
    expect(await searchIds(admin, '/api/v1/admin/keys', { ...query, cursor: ids[0]! })).toEqual([
      ids[1],
    ]);
  });
});

test('impact counts what a deletion would end', async () => {
  const fleet = await createFleet(admin);
  const { id, account_id } = fleet.workspace;
  const sibling = await fleet.addTenant({ account_id });
  await fleet.mint();
  for (const tenant of [fleet, fleet, sibling, await fleet.addTenant()]) await tenant.join();
  await (await createQueue(fleet.secret)).addEntries(3);
  await Promise.all([
    fleet.issueAccountKey(),
    fleet.issueKey('fleet'),
    trustIssuer(admin, account_id),
  ]);
  const getImpact = (path: string) => expectSuccess(admin.get(`/api/v1/admin/${path}/impact`));
  const shared = { webhook_endpoints: 0, walk_in_queues: 1, walk_in_entries: 3, sessions: 1 };
  expect(await getImpact(`workspaces/${id}`)).toEqual({
    ...shared,
    workspaces: 1,
    keys: 1,
    issuers: 0,
    tickets: 2,
  });
  expect(await getImpact(`accounts/${account_id}`)).toEqual({
    ...shared,
    workspaces: 2,
    keys: 3,
    issuers: 1,
    tickets: 3,
  });
  expect(await getImpact(`fleets/${fleet.id}`)).toMatchObject({
    workspaces: 3,
    keys: 1,
    tickets: 4,
    sessions: 1,
  });
});
