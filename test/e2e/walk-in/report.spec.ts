import { afterEach, beforeAll, expect, jest, test } from '@jest/globals';
import { StoreUnavailableError } from '../../../src/common/errors/store-unavailable-error.js';
import { VisitRetentionService } from '../../../src/modules/walk-in/reports/visit-retention.service.js';
import { VisitRepository } from '../../../src/modules/walk-in/reports/visit.repository.js';
import { type Api, type Json, expectSuccess, getErrorSummary } from '../../support/api.js';
import { runConcurrently } from '../../support/fleet.js';
import { createTenant } from '../../support/tenants.js';
import { useTestApp } from '../../support/test-app.js';
import { createQueue, type WalkInQueue } from '../../support/walk-in.js';

const testApp = useTestApp({ clock: Date.parse('2030-01-01T08:50:00Z') });
let api: Api;
beforeAll(async () => void (api = (await createTenant(testApp.admin)).secret));
afterEach(() => void jest.restoreAllMocks());

const advanceMinutes = (minutes: number) => testApp.advanceClock(minutes * 60_000);
const getReport = (queue: WalkInQueue, query = '') =>
  expectSuccess(api.get(`${queue.path}/report?${query}`));

test('the report and its CSV agree with what happened', async () => {
  const queue = await createQueue(api, {
    timezone: 'Europe/Paris',
    entry_ttl: 3600,
    number_prefix: 'É',
  });
  const pharmacy = await createQueue(api);
  const [, noShow, transferred, left] = await queue.addEntries(4);
  await advanceMinutes(5);
  await queue.dequeue({ counter: '=1+1' });
  await queue.dequeue({ counter: 'B;=2' });
  await advanceMinutes(10);
  await queue.complete(noShow, 'no_show');
  await queue.dequeue({ counter: '=1+1' });
  await queue.removeEntry(left);
  await queue.join({ name: 'Ada' });
  await advanceMinutes(4);
  await expectSuccess(
    api.post(`${queue.getEntryPath(transferred)}/transfer`, { queue_id: pharmacy.id }),
  );
  await advanceMinutes(60);

  expect(await getReport(queue)).toMatchObject({
    from: '2029-12-31T23:00:00.000Z',
    to: '2030-01-01T23:00:00.000Z',
    ...{ joined: 5, called: 3, served: 1, no_show: 1, expired: 1, left: 1, transferred: 1 },
    ...{ wait_p50_s: 300, wait_p95_s: 900, service_p50_s: 240 },
    by_hour: [
      { hour: 9, joined: 4, called: 3 },
      { hour: 10, joined: 1, expired: 1, wait_p50_s: null },
    ],
    by_counter: [
      { counter: '=1+1', called: 2, served: 1, transferred: 1 },
      { counter: 'B;=2', called: 1, no_show: 1, service_p50_s: null },
    ],
  });
  expect((await getReport(pharmacy)).joined).toBe(1);
  expect((await getReport(queue, 'from=2030-01-01T10:00:00+01:00')).joined).toBe(1);

  const response = await fetch(`${testApp.server.url}${queue.path}/report?format=csv`, {
    headers: { authorization: `Bearer ${api.credential}` },
  });
  const lines = Buffer.from(await response.arrayBuffer())
    .toString()
    .split('\r\n');
  expect(response.headers.get('content-type')).toBe('text/csv; charset=utf-8');
  expect(lines[0]).toMatch(/^\uFEFFentry_id,label,/);
  expect(
    lines
      .slice(1)
      .map((line) => line.replace(/^e_\w+,/, ''))
      .sort(),
  ).toEqual([
    '',
    "É1,0,dequeued,served,,'=1+1,2030-01-01 09:50:00,2030-01-01 09:55:00,2030-01-01 10:05:00,300,600,0,,",
    'É2,0,dequeued,no_show,,"B;=2",2030-01-01 09:50:00,2030-01-01 09:55:00,2030-01-01 10:05:00,300,,0,,',
    `É3,0,transferred,,,'=1+1,2030-01-01 09:50:00,2030-01-01 10:05:00,2030-01-01 10:09:00,900,240,0,,${pharmacy.id}`,
    'É4,0,left,,staff,,2030-01-01 09:50:00,,2030-01-01 10:05:00,,,0,,',
    'É5,0,expired,,ttl,,2030-01-01 10:05:00,,2030-01-01 11:05:00,,,0,,',
  ]);
});

test('a malformed or reversed range names its field', async () => {
  const { path } = await createQueue(api);
  for (const query of [
    'from=monday',
    'from=2030-02-30',
    'from=2030-01-01T09:00',
    'from=2030-01-03&to=2030-01-01',
  ]) {
    const { body } = await api.get(`${path}/report?${query}`);
    expect(body.error.details.field).toBe('from');
  }
});

test('counts stay exact if a write fails after its commit, or runs concurrently', async () => {
  const queue = await createQueue(api, { max_entries: 2000 });
  await runConcurrently(1100, async () => void (await queue.join()));
  const { upsert } = VisitRepository.prototype;
  jest.spyOn(VisitRepository.prototype, 'upsert').mockImplementationOnce(async function (
    this: VisitRepository,
    rows,
  ) {
    await upsert.call(this, rows);
    throw new StoreUnavailableError('The database', new Error('injected'));
  });
  expect(await getErrorSummary(api.get(`${queue.path}/report`))).toBe('503 unavailable');
  await queue.dequeue();
  const reports: Json[] = await Promise.all([getReport(queue), getReport(queue)]);
  expect(reports).toMatchObject(Array(2).fill({ joined: 1100, called: 1 }));
  await expectSuccess(api.delete(queue.path));
});

test("rows outlive their entries, for 400 days and up to the workspace's limit", async () => {
  api = (await createTenant(testApp.admin)).secret;
  const queue = await createQueue(api);
  const countRows = async () =>
    (await Array.fromAsync(testApp.server.app.get(VisitRepository).readRange(queue.id, 0, 2 ** 50)))
      .length;
  const retention = testApp.server.app.get(VisitRetentionService);
  for (let day = 0; day < 3; day++) {
    await queue.join();
    await advanceMinutes(1440);
  }
  await advanceMinutes(396 * 1440);
  await retention.pruneVisits();
  expect(await getReport(queue, 'from=2030-01-01')).toMatchObject({ joined: 3, expired: 3 });
  await advanceMinutes(1441);
  await retention.pruneVisits();
  expect(await countRows()).toBe(2);
  await retention.pruneVisits(1);
  expect(await countRows()).toBe(1);
});
