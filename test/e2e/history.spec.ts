import { afterEach, expect, jest, test } from '@jest/globals';
import { DatabaseService } from '../../src/infrastructure/database/database.service.js';
import { RedisService } from '../../src/infrastructure/redis/redis.service.js';
import { getShard } from '../../src/infrastructure/redis/shards.js';
import { HistoryWriterService } from '../../src/modules/usage/history/history-writer.service.js';
import { HistoryLogEntity } from '../../src/modules/usage/history/history.entity.js';
import { HistoryRepository } from '../../src/modules/usage/history/history.repository.js';
import { type Api, expectSuccess, getErrorSummary } from '../support/api.js';
import { createFleet, type Fleet } from '../support/fleet.js';
import { listAllPages } from '../support/pages.js';
import { useTestApp } from '../support/test-app.js';
import { copyToSql, disableUsageScheduler } from '../support/usage.js';

const testApp = useTestApp({ prepare: disableUsageScheduler });
const { admin } = testApp;
const HISTORY = '/api/v1/history';
afterEach(() => void jest.restoreAllMocks());

const listSubjects = async (api: Api, path = `${HISTORY}?limit=2`) =>
  (await listAllPages(api, path)).map(({ subject }) => subject);
const listAdminSubjects = (query: string) => listSubjects(admin, `/api/v1/admin/history?${query}`);

async function finishSessions(tenant: Pick<Fleet, 'mint' | 'endSession'>, ...subjects: string[]) {
  for (const subject of subjects) await tenant.endSession(await tenant.mint({ subject }));
}

test('each finished wait or session is one row, newest first', async () => {
  const fleet = await createFleet(admin, { settings: { max_session_s: 60 } });
  const startMs = testApp.nowMs;
  const formatTime = (offsetS: number) => new Date(startMs + offsetS * 1000).toISOString();
  const direct = await fleet.mint({ subject: 'direct' });
  const claimed = await fleet.join({ subject: 'claimed', persona: 'mei' });
  const [cancelled, removed] = [await fleet.join(), await fleet.join()];
  await testApp.advanceClock(2000);
  await fleet.cancel(cancelled);
  await expectSuccess(admin.delete(`${fleet.path}/tickets/${removed}`));
  await fleet.endSession(direct);
  const { session_id, expires_at } = await fleet.poll(claimed);
  const idle = await fleet.join();
  await testApp.advanceClock(70_000);
  await copyToSql(testApp);

  expect(await listAllPages(fleet.secret, `${HISTORY}?limit=2`)).toMatchObject([
    {
      outcome: 'max_duration',
      ticket: claimed,
      session_id,
      subject: 'claimed',
      persona: 'mei',
      joined_at: formatTime(0),
      seated_at: formatTime(2),
      ended_at: new Date(expires_at * 1000).toISOString(),
    },
    { outcome: 'idle', ticket: idle, session_id: null, seated_at: null, subject: null },
    { outcome: 'released', ticket: null, session_id: direct.session_id, joined_at: formatTime(0) },
    { outcome: 'drained', ticket: removed },
    { outcome: 'cancelled', ticket: cancelled, ended_at: formatTime(2) },
  ]);
  const countRows = async (query: string) =>
    (await listSubjects(fleet.secret, `${HISTORY}?${query}`)).length;
  expect(await countRows(`ticket=${claimed.toUpperCase()}`)).toBe(1);
  expect(await countRows(`from=${formatTime(2)}&to=${formatTime(3)}`)).toBe(3);
  expect(await countRows(`to=${formatTime(2)}`)).toBe(0);
  expect(await countRows(`from=${formatTime(3).replace('Z', '+00:00')}`)).toBe(2);
});

test('a workspace reads and erases only its own rows, including those not yet in SQL', async () => {
  const fleet = await createFleet(admin);
  const other = await fleet.addTenant();
  const ticket = await fleet.mint().then(async (holder) => {
    const ticket = await other.join({ subject: 'erased' });
    await other.cancel(ticket);
    await fleet.endSession(holder);
    return ticket;
  });
  await finishSessions(fleet, 'erased', 'kept');
  await copyToSql(testApp);
  expect(await listSubjects(fleet.secret, `${HISTORY}?subject=erased`)).toEqual(['erased']);
  expect(await listSubjects(fleet.secret, `${HISTORY}?ticket=${ticket}`)).toEqual([]);
  expect(await listAdminSubjects(`fleet_id=${fleet.id}`)).toHaveLength(4);

  await finishSessions(fleet, 'erased');
  await expectSuccess(fleet.secret.delete(`${HISTORY}?subject=erased`));
  await copyToSql(testApp);
  expect(await listSubjects(fleet.secret)).toEqual(['kept', null]);
  expect(await listAdminSubjects(`workspace_id=${other.workspace.id}`)).toEqual(['erased']);

  await finishSessions(other, 'erased');
  await expectSuccess(admin.delete('/api/v1/admin/history?subject=erased'));
  await copyToSql(testApp);
  expect(await listAdminSubjects('subject=erased')).toEqual([]);
  expect(await getErrorSummary(fleet.secret.delete(HISTORY))).toBe('400 validation_error');
});

test('a batch that is stored twice neither doubles a row nor restores an erased one', async () => {
  const fleet = await createFleet(admin);
  const repository = testApp.server.app.get(HistoryRepository);
  await finishSessions(fleet, 'erased', 'kept');
  const append = jest.spyOn(Object.getPrototypeOf(repository) as typeof repository, 'append');
  await expectSuccess(fleet.secret.delete(`${HISTORY}?subject=erased`));
  await repository.append(...append.mock.calls[0]!);
  expect(await listSubjects(fleet.secret)).toEqual(['kept']);
});

test('rows stay in Redis while SQL fails, and leave it once stored', async () => {
  const fleet = await createFleet(admin);
  const { app } = testApp.server;
  const countStreams = () =>
    app
      .get(RedisService)
      .sendCommand((client) => client.exists(`${getShard(fleet.id)}visits:${fleet.workspace.id}`));
  await finishSessions(fleet, 'ann');
  jest.spyOn(app.get(HistoryRepository), 'append').mockRejectedValueOnce(new Error('SQL failed'));
  await expect(copyToSql(testApp)).rejects.toThrow('SQL failed');
  expect(await countStreams()).toBe(1);
  await copyToSql(testApp);
  expect([await listSubjects(fleet.secret), await countStreams()]).toEqual([['ann'], 0]);
});

test("past 100,000 rows, a workspace's oldest are deleted", async () => {
  const fleet = await createFleet(admin);
  await finishSessions(fleet, 'a', 'b', 'c');
  await copyToSql(testApp);
  await testApp.server.app
    .get(DatabaseService)
    .write((sql) =>
      sql.increment(HistoryLogEntity, { workspaceId: fleet.workspace.id }, 'rowCount', 99_996),
    );
  await finishSessions(fleet, 'd', 'e', 'f');
  await copyToSql(testApp);
  expect(await listSubjects(fleet.secret)).toEqual(['f', 'e', 'd', 'c']);
});

test('rows are deleted after 30 days, and with their workspace', async () => {
  const fleet = await createFleet(admin);
  const deleted = await fleet.addTenant();
  const pruneAfter = async (days: number) => {
    const writer = testApp.server.app.get(HistoryWriterService);
    while (await writer.pruneBatch(testApp.nowMs + days * 86_400_000));
    return listAdminSubjects(`fleet_id=${fleet.id}`);
  };
  await finishSessions(fleet, 'kept');
  await finishSessions(deleted, 'deleted');
  await copyToSql(testApp);
  await expectSuccess(admin.delete(`/api/v1/admin/workspaces/${deleted.workspace.id}`));
  expect(await pruneAfter(30)).toEqual(['kept']);
  expect(await pruneAfter(30.01)).toEqual([]);
});
