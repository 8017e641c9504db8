import { beforeAll, expect, test } from '@jest/globals';
import { DatabaseService } from '../../../src/infrastructure/database/database.service.js';
import { createId } from '../../../src/common/ids.js';
import { WalkInQueueEntity } from '../../../src/modules/walk-in/queues/walk-in-queue.entity.js';
import { useTestApp } from '../../support/test-app.js';
import { type Api, type Json, expectSuccess, getErrorSummary } from '../../support/api.js';
import { createTenant, type Tenant } from '../../support/tenants.js';
import { createQueue, getTokenPath } from '../../support/walk-in.js';

const testApp = useTestApp();
let tenant: Tenant;
let api: Api;
beforeAll(async () => {
  tenant = await createTenant(testApp.admin);
  api = tenant.secret;
});

const WEBHOOK_URL = 'https://127.0.0.1:1/hook';

async function listRedisKeys(queueId: string) {
  const keys = await testApp.sendToRedisMasters((client) => client.keys(`*${queueId}*`));
  return keys.map((key) => key.split(':').at(-1));
}

test('a queue needs only a name, and has the documented defaults', async () => {
  const { status, body } = await api.post('/v1/queues', { name: 'Pharmacy' });
  expect(status).toBe(201);
  expect(body).toEqual({
    id: expect.stringMatching(/^q_\w+$/),
    workspace_id: tenant.workspace.id,
    name: 'Pharmacy',
    version: expect.any(String),
    webhook_url: null,
    signs_events: false,
    on_events: ['position_changed', 'confirmation_required', 'expired', 'dequeued'],
    confirmation_window: null,
    heartbeat_timeout: null,
    entry_ttl: 43_200,
    typical_service_s: 120,
    max_entries: 1000,
    open: true,
    self_join: false,
    join_fields: [],
    joins_per_minute: 300,
    language: 'en',
    number_prefix: null,
    opening_hours: null,
    open_now: true,
    opens_at: null,
    timezone: 'UTC',
    retry_for_s: 600,
    position_events_within: null,
    include_links: false,
    length: 0,
    estimated_wait_seconds: 120,
    join_url: `${testApp.server.url}/q/${body.id}`,
    board_url: `${testApp.server.url}/q/${body.id}/board`,
    created_at: expect.any(String),
  });
  expect(await expectSuccess(api.get(`/v1/queues/${body.id}`))).toEqual(body);
});

test('a PATCH changes only what it names, and null clears', async () => {
  const queue = await createQueue(api, { confirmation_window: 60, entry_ttl: 99, max_entries: 5 });
  const changed = await queue.updateSettings({
    confirmation_window: null,
    entry_ttl: null,
    name: 'New',
  });
  const expected = {
    ...queue.view,
    version: expect.any(String),
    confirmation_window: null,
    entry_ttl: 43_200,
    name: 'New',
  };
  expect(changed).toEqual(expected);
  expect(await expectSuccess(api.get(queue.path))).toEqual(expected);
});

test('PATCHes made at once all take effect', async () => {
  const queue = await createQueue(api);
  const patches = [{ name: 'A' }, { open: false }, { max_entries: 7 }, { timezone: 'Asia/Tokyo' }];
  await Promise.all(patches.map(queue.updateSettings));
  expect(await expectSuccess(api.get(queue.path))).toMatchObject(Object.assign({}, ...patches));
});

test('the secret is never shown, and staff are not shown the URL', async () => {
  const queue = await createQueue(api, { webhook_url: WEBHOOK_URL, webhook_secret: 'hush-hush' });
  const views = [
    queue.view,
    await queue.updateSettings({ name: 'B' }),
    await expectSuccess(api.get('/v1/queues')),
  ];
  expect(JSON.stringify(views)).not.toMatch(/hush-hush|webhook_secret/);
  expect(views[1]).toMatchObject({ signs_events: true, webhook_url: WEBHOOK_URL });
  const staff = await tenant.issueKey('staff');
  expect(await expectSuccess(staff.get(queue.path))).not.toHaveProperty('webhook_url');
  expect((await queue.updateSettings({ webhook_secret: null })).signs_events).toBe(false);
});

test.each([
  [{ name: null }, 'name'],
  [{ max_entries: 10_001 }, 'max_entries'],
  [{ confirmation_window: 0.5 }, 'confirmation_window'],
  [{ on_events: ['called'] }, 'on_events'],
  [{ timezone: 'Mars/Olympus' }, 'timezone'],
  [{ timezone: 'PST' }, 'timezone'],
  [{ timezone: '2030-01-31T09:00Z' }, 'timezone'],
  [{ join_fields: 'name' }, 'join_fields'],
  [{ webhook_secret: 'x'.repeat(257) }, 'webhook_secret'],
  [{ entry_tll: 5 }, 'entry_tll'],
])('an invalid setting is rejected by name (%#)', async (fields, name) => {
  const { path } = await createQueue(api);
  for (const reply of [
    await api.post('/v1/queues', { name: 'Q', ...fields }),
    await api.patch(path, fields),
  ]) {
    expect(await getErrorSummary(reply)).toBe('400 validation_error');
    expect(reply.body.error.message).toContain(name);
  }
});

test('a webhook URL must be HTTPS', async () => {
  const reply = api.post('/v1/queues', { name: 'Q', webhook_url: 'http://127.0.0.1:1/' });
  expect(await getErrorSummary(reply)).toBe('400 invalid_webhook_url');
});

test('staff can list queues, page by page, each with its length', async () => {
  const { secret, issueKey } = await createTenant(testApp.admin);
  for (const length of [2, 0, 1]) await (await createQueue(secret)).addEntries(length);
  const staff = await issueKey('staff');
  const first = await expectSuccess(staff.get('/v1/queues?limit=2'));
  const second = await expectSuccess(staff.get(`/v1/queues?limit=2&cursor=${first.next_cursor}`));
  const lengths = [...first.data, ...second.data].map((queue: Json) => queue.length);
  expect(lengths.sort()).toEqual([0, 1, 2]);
  expect(second.next_cursor).toBeNull();
});

test('a workspace can have 1,000 queues', async () => {
  const { secret, workspace } = await createTenant(testApp.admin);
  const row = { workspaceId: workspace.id, settings: {}, revisedMs: 0, createdMs: 0 };
  const rows = Array.from({ length: 998 }, () => ({ ...row, id: createId('q') }));
  await testApp.server.app.get(DatabaseService).write((sql) => sql.insert(WalkInQueueEntity, rows));
  const replies = [1, 2, 3, 4].map(() => secret.post('/v1/queues', { name: 'Q' }));
  const statuses = (await Promise.all(replies)).map(({ status }) => status);
  expect(statuses.sort()).toEqual([201, 201, 400, 400]);
});

test('an account-wide key names its workspace in a body or in the query', async () => {
  const account = await tenant.issueAccountKey();
  const workspace_id = tenant.workspace.id;
  expect(await getErrorSummary(account.post('/v1/queues', { name: 'Q' }))).toBe(
    '400 workspace_required',
  );
  const { path } = await createQueue(account, { workspace_id });
  await expectSuccess(account.post(`${path}/entries`, { workspace_id }));
  expect((await expectSuccess(account.get(`${path}?workspace_id=${workspace_id}`))).length).toBe(1);
  expect((await expectSuccess(account.post(`${path}/dequeue`, { workspace_id }))).number).toBe(1);
});

test("an entry cannot be reached through another queue's path", async () => {
  const [mine, other] = [await createQueue(api), await createQueue(api)];
  const entry = await mine.join();
  expect(await getErrorSummary(api.get(other.getEntryPath(entry)))).toBe('404 not_found');
  const call = api.post(`${other.path}/dequeue`, { entry_id: entry.id });
  expect(await getErrorSummary(call)).toBe('404 not_found');
});

test('deleting a queue leaves nothing of its entries', async () => {
  const queue = await createQueue(api, { confirmation_window: 60 });
  const entry = await queue.join({ phone: '1' });
  await queue.addEntries(2);
  await queue.removeEntry(entry);
  expect((await api.delete(queue.path)).status).toBe(204);
  expect(await getErrorSummary(api.get(queue.path))).toBe('404 not_found');
  expect(await getErrorSummary(testApp.anonymous.get(getTokenPath(entry)))).toBe('404 not_found');
  expect(await listRedisKeys(queue.id)).toEqual(['state']);
});

test('deleting a workspace deletes its queues', async () => {
  const { secret, workspace } = await createTenant(testApp.admin);
  const queue = await createQueue(secret);
  await queue.join({ phone: '1' });
  const unused = await createQueue(secret);
  await expectSuccess(testApp.anonymous.get(`${unused.publicPath}/board`));
  await expectSuccess(testApp.admin.delete(`/api/v1/admin/workspaces/${workspace.id}`));
  expect(await listRedisKeys(queue.id)).toEqual(['state']);
  expect(await getErrorSummary(testApp.anonymous.get(`${unused.publicPath}/board`))).toBe(
    '404 not_found',
  );
});

test('a queue works again, with its settings, after Redis has lost everything', async () => {
  const queue = await createQueue(api, { entry_ttl: 60 });
  await queue.addEntries(2);
  await testApp.sendToRedisMasters((client) => client.flushall());
  const entry = await queue.join();
  expect(entry.position).toBe(1);
  await testApp.advanceClock(60_000);
  expect((await queue.getEntry(entry)).state).toBe('expired');
});
