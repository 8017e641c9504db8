import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { RedisService } from '../../../src/infrastructure/redis/redis.service.js';
import { getShard } from '../../../src/infrastructure/redis/shards.js';
import { type Api, type Json, expectSuccess, getErrorSummary } from '../../support/api.js';
import { createTenant } from '../../support/tenants.js';
import { useTestApp } from '../../support/test-app.js';
import { createQueue, createQueueOnOtherShard, getTokenPath } from '../../support/walk-in.js';

const testApp = useTestApp({
  clock: Date.parse('2030-01-01T09:00:00Z'),
  env: { WALK_IN_MAX_MIB: '1' },
});
const { anonymous } = testApp;
let api: Api;
beforeAll(async () => void (api = (await createTenant(testApp.admin)).secret));

const advanceTo = (time: string) => testApp.advanceClock(Date.parse(time) - testApp.nowMs);

test.each([
  [{ opening_hours: [] }, 'must be an object'],
  [{ opening_hours: { monday: [] } }, 'the day "monday"'],
  [{ opening_hours: { mon: ['09:00', '12:00'] } }, 'for mon must be an array'],
  [{ opening_hours: { tue: [['9am', '12:00']] } }, 'for tue has the time "9am"'],
  [{ opening_hours: { tue: [['09:00', '24:01']] } }, '"24:01"'],
  [{ opening_hours: { fri: [['22:00', '02:00']] } }, 'end at 24:00'],
  [
    {
      opening_hours: {
        sat: [
          ['11:00', '13:00'],
          ['09:00', '12:00'],
        ],
      },
    },
    'overlap at 11:00',
  ],
  [{ join_fields: ['name', { name: 'Name' }] }, '"Name" more than once'],
  [{ join_fields: [{ name: 'a', type: 'date' }] }, 'one of text, tel, email'],
  [{ join_fields: ['a', { name: 'b', requierd: true }] }, 'item 2 has the unknown key requierd'],
  [{ join_fields: [' '] }, 'must have a name'],
  [{ join_fields: [null] }, 'must be a name'],
  [{ number_prefix: 'A1' }, 'up to 3 letters'],
  [{ language: 'English' }, 'a language tag'],
])('the setting %j is rejected with its cause', async (settings, cause) => {
  const { body } = await api.post('/v1/queues', { name: 'Clinic', ...settings });
  expect(body.error).toMatchObject({
    message: expect.stringContaining(cause),
    details: { field: Object.keys(settings)[0] },
  });
});

describe('the join page', () => {
  test('typed fields are checked and normalised', async () => {
    const queue = await createQueue(api, {
      self_join: true,
      join_fields: [
        { name: 'name', label: 'Your name', required: true },
        { name: 'phone', type: 'tel' },
        { name: 'email', type: 'email' },
      ],
    });
    const join = (metadata: object) => anonymous.post(`${queue.publicPath}/entries`, { metadata });
    for (const [field, value] of Object.entries({ name: ' ', phone: 'none', email: 'ada@' })) {
      const { body } = await join({ name: 'Ada', [field]: value });
      expect(body.error.details.field).toBe(`metadata.${field}`);
    }
    await expectSuccess(join({ name: 'Ada', phone: '\u202a+٩٧١ (50) 123-4567\u202c' }));
    expect((await queue.dequeue()).metadata).toEqual({ name: 'Ada', phone: '+971 (50) 123-4567' });
  });

  test('one join_token yields one entry, with the last name', async () => {
    const queue = await createQueue(api, {
      self_join: true,
      join_fields: ['name'],
      joins_per_minute: 1,
    });
    const join = (name: string, join_token: string) =>
      anonymous.post(`${queue.publicPath}/entries`, { metadata: { name }, join_token });
    const token = randomUUID();
    const { status_url } = await expectSuccess(join('Ad', token));
    expect(await expectSuccess(join('Ada', token))).toMatchObject({ status_url });
    expect(await getErrorSummary(join('Ben', randomUUID()))).toBe('429 rate_limit');
    expect((await queue.dequeue()).metadata).toEqual({ name: 'Ada' });
  });

  test('it reports that the queue is full or closed, and when it opens', async () => {
    const opening_hours = { tue: [['09:00', '10:00']], thu: [['08:30', '12:00']] };
    const queue = await createQueue(api, { self_join: true, max_entries: 1, opening_hours });
    const entry = await queue.join();
    const readQueue = () => expectSuccess(anonymous.get(queue.publicPath));
    expect(await readQueue()).toMatchObject({ open: true, full: true, opens_at: null });

    await advanceTo('2030-01-01T10:00:00Z');
    const opens_at = '2030-01-03T08:30:00.000Z';
    expect(await readQueue()).toMatchObject({ open: false, opens_at });
    expect((await anonymous.get(getTokenPath(entry))).body).toMatchObject({
      queue_open: false,
      opens_at,
    });
    expect((await queue.dequeue()).id).toBe(entry.id);
    const { body } = await api.post(`${queue.path}/entries`);
    expect(body.error).toMatchObject({ code: 'queue_closed', details: { opens_at } });
    await queue.updateSettings({ opening_hours: null });
    await queue.join();
  });
});

test('a status link says who removed its entry, and why it is not found', async () => {
  const queue = await createQueue(api);
  const entry = await queue.join();
  const path = getTokenPath(entry);
  const getReason = async (url: string) => (await anonymous.get(url)).body.error.details.reason;
  await queue.removeEntry(entry);
  expect((await anonymous.get(path)).body).toMatchObject({ state: 'left', removed_by: 'staff' });
  expect(await getReason(path.slice(0, -1))).toBe('invalid_token');
  await testApp.advanceClock(86_400_000);
  expect(await getReason(path)).toBe('entry_deleted');
  await expectSuccess(api.delete(queue.path));
  expect(await getReason(path)).toBe('queue_deleted');
});

test("the board keeps each counter's label, and only today's calls", async () => {
  const queue = await createQueue(api, { timezone: 'Asia/Tokyo', number_prefix: 'D' });
  const other = await createQueue(api, { language: 'ar' });
  const readBoards = async () => {
    const path = `/v1/public/boards?queues=${queue.id},q_deleted,${other.id}`;
    return (await expectSuccess(anonymous.get(path))).queues;
  };
  await queue.addEntries(15);
  for (const counter of ['A', ...Array(13).fill('B')]) await queue.dequeue({ counter });
  await advanceTo('2030-01-02T14:59:59Z');
  const [board, otherBoard] = await readBoards();
  expect(board.counters.map(({ counter, label }: Json) => counter + label)).toEqual([
    'BD14',
    'AD1',
  ]);
  expect([board.next_labels, otherBoard.language]).toEqual([['D15'], 'ar']);
  await advanceTo('2030-01-02T15:00:00Z');
  expect((await readBoards())[0]).toMatchObject({ now_serving: [], counters: [] });
});

test("WALK_IN_MAX_MIB bounds a workspace's entries on all shards, until they are freed", async () => {
  const { secret } = await createTenant(testApp.admin);
  const first = await createQueue(secret);
  const second = await createQueueOnOtherShard(secret, first);
  // With its overhead, an entry takes 8 KiB.
  const metadata = 'x'.repeat(7 * 1024 - 2);
  const join = ({ path }: { path: string }) => secret.post(`${path}/entries`, { metadata });
  for (let count = 0; count < 128; count++) await expectSuccess(join(count % 2 ? first : second));
  const finished = await first.dequeue();
  expect(await getErrorSummary(join(second))).toBe('429 quota_exceeded');
  await (await createQueue(api)).join(metadata);

  for (const entry of [finished, await first.dequeue()]) {
    await expectSuccess(secret.delete(`${first.getEntryPath(entry)}?erase=true`));
  }
  await expectSuccess(join(second));
  expect(await getErrorSummary(join(second))).toBe('429 quota_exceeded');
  await expectSuccess(secret.delete(first.path));
  await expectSuccess(join(second));

  await testApp.advanceClock(37 * 3_600_000);
  const pattern = `*walk-in-bytes:${second.view.workspace_id}`;
  expect(await testApp.sendToRedisMasters((client) => client.keys(pattern))).toEqual([]);
});

test('an entry that release 0.1.0 stored frees only the bytes that it was charged', async () => {
  const { secret } = await createTenant(testApp.admin);
  const queue = await createQueue(secret, { entry_ttl: 2 * 86_400 });
  const shard = getShard(queue.id);
  const prefix = `${shard}walk-in:${queue.id}:`;
  const bytesKey = `${shard}walk-in-bytes:${queue.view.workspace_id}`;
  const redis = testApp.server.app.get(RedisService);
  const readByteCount = async () =>
    Number(await redis.sendCommand((client) => client.get(bytesKey)));
  const omitByteCount = (json: string | null) =>
    JSON.stringify({ ...JSON.parse(json!), byteCount: undefined });

  const [dequeued, erased] = await queue.addEntries(2);
  await redis.sendCommand(async (client) => {
    for (const { id } of [dequeued, erased]) {
      await client.hset(
        `${prefix}entries`,
        id,
        omitByteCount(await client.hget(`${prefix}entries`, id)),
      );
    }
    await client.set(`${prefix}state`, omitByteCount(await client.get(`${prefix}state`)));
    await client.del(bytesKey);
  });

  await queue.join({});
  const entryByteCount = await readByteCount();
  expect(entryByteCount).toBe(1026);
  await queue.dequeue();
  await expectSuccess(secret.delete(`${queue.getEntryPath(erased)}?erase=true`));
  await testApp.advanceClock(25 * 3_600_000);
  expect((await secret.get(queue.getEntryPath(dequeued))).status).toBe(404);
  expect(await readByteCount()).toBe(entryByteCount);
  await expectSuccess(secret.delete(queue.path));
  expect(await readByteCount()).toBe(0);
});
