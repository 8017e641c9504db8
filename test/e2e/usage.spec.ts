import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { RedisService } from '../../src/infrastructure/redis/redis.service.js';
import { getShard } from '../../src/infrastructure/redis/shards.js';
import { UsageWriterService } from '../../src/modules/usage/metering/usage-writer.service.js';
import { UsageRepository } from '../../src/modules/usage/metering/usage.repository.js';
import { type Api, expectSuccess, getErrorSummary, type Json } from '../support/api.js';
import { createFleet } from '../support/fleet.js';
import { listAllPages } from '../support/pages.js';
import { useTestApp } from '../support/test-app.js';
import { copyToSql, disableUsageScheduler } from '../support/usage.js';
import { waitUntil } from '../support/wait-until.js';

const [MINUTE_MS, HOUR_MS, DAY_MS] = [60_000, 3_600_000, 86_400_000];

describe('with copying on demand', () => {
  const testApp = useTestApp({ prepare: disableUsageScheduler });
  const { admin } = testApp;
  beforeEach(() => testApp.advanceClock(DAY_MS - (testApp.nowMs % DAY_MS)));
  afterEach(() => void jest.restoreAllMocks());

  const listUsage = (api: Api, interval: string) =>
    listAllPages(api, `/api/v1/usage?interval=${interval}`);
  const listAdminUsage = (query: string) =>
    listAllPages(admin, `/api/v1/admin/usage?limit=1&${query}`);
  const listSeatSeconds = async (api: Api, interval: string) =>
    (await listUsage(api, interval)).map((row) => row.seat_seconds);

  async function advanceAndCopy(ms: number) {
    await testApp.advanceClock(ms);
    await copyToSql(testApp);
  }

  test('a minute has its counts, peaks and waits, and a live session accrues each minute', async () => {
    const fleet = await createFleet(admin);
    const start = new Date(testApp.nowMs).toISOString();
    const holder = await fleet.mint();
    const [claimed, cancelled] = [await fleet.join(), await fleet.join(), await fleet.join()];
    await testApp.advanceClock(10_000);
    await fleet.cancel(cancelled);
    await fleet.endSession(holder);
    await testApp.advanceClock(500);
    const session = await fleet.poll(claimed);
    await advanceAndCopy(139_500);

    const firstMinute = {
      start,
      workspace_id: fleet.workspace.id,
      joined: 4,
      sessions_started: 2,
      cancelled: 1,
      dropped: 1,
      seat_seconds: 59.5,
      peak_seats: 1,
      peak_waiting: 3,
      wait_p50_s: 0,
      wait_p95_s: 11,
    };
    expect(await listUsage(fleet.secret, 'minute')).toMatchObject([
      firstMinute,
      { joined: 0, seat_seconds: 60, peak_seats: 1, peak_waiting: 0, wait_p50_s: null },
      { seat_seconds: 30 },
    ]);
    await fleet.endSession(session);
    await advanceAndCopy(MINUTE_MS);
    for (const interval of ['hour', 'day']) {
      expect(await listUsage(fleet.secret, interval)).toEqual([
        { ...firstMinute, seat_seconds: 149.5 },
      ]);
    }
    const meterIds = await testApp.server.app
      .get(RedisService)
      .sendCommand((client) => client.hkeys(`${getShard(fleet.id)}usage:meters`));
    expect(meterIds).toEqual([]);
  });

  test('a session that expires during an outage is counted only up to its expiry', async () => {
    const fleet = await createFleet(admin, { settings: { max_session_s: 90 } });
    await fleet.mint();
    await advanceAndCopy(20_000);
    // The meter is read before the overdue timer fires.
    jest.spyOn(testApp, 'advanceClock').mockResolvedValueOnce();
    await testApp.simulateOutage(30 * DAY_MS);
    await copyToSql(testApp);
    await advanceAndCopy(20_000);
    expect(await listSeatSeconds(fleet.secret, 'minute')).toEqual([60, 30]);
  });

  test('a backlog of hours is copied completely', async () => {
    const fleet = await createFleet(admin, { settings: { max_session_s: 4 * 3600 + 1800 } });
    await fleet.mint();
    await advanceAndCopy(5 * HOUR_MS);
    expect(await listSeatSeconds(fleet.secret, 'hour')).toEqual([3600, 3600, 3600, 3600, 1800]);
  });

  test('totals are exact when copies fail, lose their reply, or are repeated late', async () => {
    const steps = fc.record({
      action: fc.constantFrom('start', 'start', 'end', 'copy', 'fail', 'loseReply', 'repeat'),
      delayMs: fc.nat(50_000),
    });
    const repository = testApp.server.app.get(UsageRepository);
    const saveMinutes = repository.saveMinutes.bind(repository);
    const save = jest.spyOn(repository, 'saveMinutes');
    const property = fc.property(
      fc.array(steps, { minLength: 40, maxLength: 40 }),
      async (scenario) => {
        const fleet = await createFleet(admin, {
          settings: { max_session_s: 7200 },
          pods: { 'pod-a': { seats: 40 } },
        });
        const sessions: Json[] = [];
        const expected = { sessionCount: 0, seatMs: 0 };
        for (const { action, delayMs } of scenario) {
          await testApp.advanceClock(delayMs);
          expected.seatMs += sessions.length * delayMs;
          if (action === 'start') {
            sessions.push(await fleet.mint());
            expected.sessionCount++;
          } else if (action === 'end') {
            if (sessions.length > 0) await fleet.endSession(sessions.shift());
          } else if (action === 'repeat') {
            for (const [usages] of save.mock.calls.slice(-3).reverse()) await saveMinutes(usages);
          } else {
            save.mockImplementation(async (usages) => {
              if (action !== 'fail') await saveMinutes(usages);
              if (action !== 'copy') throw new Error('SQL failed');
            });
            await copyToSql(testApp).catch((error) => expect(error.message).toBe('SQL failed'));
          }
        }
        for (const session of sessions) await fleet.endSession(session);
        save.mockImplementation(saveMinutes);
        await advanceAndCopy(MINUTE_MS);
        for (const interval of ['minute', 'hour', 'day']) {
          const rows = await listUsage(fleet.secret, interval);
          expect({
            sessionCount: rows.reduce((sum, row) => sum + row.sessions_started, 0),
            seatMs: rows.reduce((sum, row) => sum + Math.round(row.seat_seconds * 1000), 0),
          }).toEqual(expected);
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 4, endOnFailure: true });
  }, 60_000);

  test('a long SQL outage merges old minutes into hours and days, and keeps the totals', async () => {
    const fleet = await createFleet(admin, {
      settings: { max_session_s: 86_400 },
      pods: { 'pod-a': { seats: 2 } },
    });
    const repository = testApp.server.app.get(UsageRepository);
    const saveMinutes = repository.saveMinutes.bind(repository);
    // The first minutes reach SQL, but are not acknowledged.
    const save = jest.spyOn(repository, 'saveMinutes').mockImplementation(async (usages) => {
      await saveMinutes(usages);
      throw new Error('SQL failed');
    });
    async function countBucketsAfter(ms: number) {
      await testApp.advanceClock(ms);
      const [shard, writer] = [getShard(fleet.id), testApp.server.app.get(UsageWriterService)];
      // A failed batch postpones its meters, so that the next batch has other ones.
      while (await writer.copyBatch(shard).catch(() => true));
      const [count] = await testApp.sendToRedisMasters(async (redis) =>
        Promise.all(
          (await redis.keys(`*${fleet.id} ${fleet.workspace.id}`)).map((key) => redis.zcard(key)),
        ),
      );
      return count;
    }

    // For 30 hours, a session of 40 minutes starts every 30.
    let session: Json;
    for (let count = 0; count < 60; count++) {
      const previousSession = session;
      session = await fleet.mint();
      await testApp.advanceClock(10 * MINUTE_MS);
      if (previousSession) await fleet.endSession(previousSession);
      await countBucketsAfter(20 * MINUTE_MS);
    }
    await testApp.advanceClock(10 * MINUTE_MS);
    await fleet.endSession(session);
    // The 7 buckets of the first two hours were read, or share an hour with those that were.
    expect(await countBucketsAfter(7 * HOUR_MS)).toBe(7 + 29);
    expect(await countBucketsAfter(9 * DAY_MS)).toBe(7 + 22 + 1);

    save.mockRestore();
    await advanceAndCopy(MINUTE_MS);
    const fullHour = { sessions_started: 2, joined: 2, seat_seconds: 4800, peak_seats: 2 };
    const secondDay = { sessions_started: 12, joined: 12, seat_seconds: 12 * 2400 + 600 };
    expect(await listUsage(fleet.secret, 'hour')).toMatchObject([
      { ...fullHour, seat_seconds: 4200 },
      ...Array(23).fill(fullHour),
      secondDay,
    ]);
    expect(await listSeatSeconds(fleet.secret, 'day')).toEqual([
      48 * 2400 - 600,
      secondDay.seat_seconds,
    ]);
  });

  test("a workspace sees only its own rows, and a fleet's total has the true peak", async () => {
    const fleet = await createFleet(admin, { pods: { 'pod-a': { seats: 2 } } });
    const other = await fleet.addTenant();
    for (const [tenant, durationMs] of [
      [fleet, 1000],
      [other, 2000],
    ] as const) {
      const session = await tenant.mint();
      await testApp.advanceClock(durationMs);
      await tenant.endSession(session);
    }
    await expectSuccess(admin.delete(`/api/v1/admin/workspaces/${other.workspace.id}`));
    await advanceAndCopy(MINUTE_MS);

    expect(await listSeatSeconds(fleet.secret, 'hour')).toEqual([1]);
    expect(await listAdminUsage(`workspace_id=${other.workspace.id}`)).toMatchObject([
      { seat_seconds: 2 },
    ]);
    expect(await listAdminUsage(`fleet_id=${fleet.id}`)).toHaveLength(2);
    expect(await listAdminUsage(`fleet_id=${fleet.id}&group_by=fleet`)).toMatchObject([
      { fleet_id: fleet.id, seat_seconds: 3, peak_seats: 1, sessions_started: 2 },
    ]);
    expect(await getErrorSummary(fleet.secret.get('/api/v1/usage?group_by=fleet'))).toBe(
      '400 validation_error',
    );
  });

  test('a workspace that moves has one row per interval, also in the CSV of a date', async () => {
    const [fleet, target] = [await createFleet(admin), await createFleet(admin)];
    const { id } = fleet.workspace;
    const start = new Date(testApp.nowMs).toISOString();
    await fleet.endSession(await fleet.mint());
    await expectSuccess(admin.patch(`/api/v1/admin/workspaces/${id}`, { fleet_id: target.id }));
    await fleet.endSession(await fleet.mint());
    await advanceAndCopy(MINUTE_MS);

    const date = start.slice(0, 10);
    const { text } = await fleet.secret.get(`/api/v1/usage?format=csv&from=${date}&to=${date}`);
    expect(text.trim().split('\r\n')).toEqual([
      'start,workspace_id,joined,sessions_started,cancelled,dropped,seat_seconds,peak_seats,peak_waiting,wait_p50_s,wait_p95_s',
      `${start},${id},2,2,0,0,0,1,0,0,0`,
    ]);
    expect(await listAdminUsage(`workspace_id=${id}&fleet_id=${target.id}`)).toMatchObject([
      { joined: 1 },
    ]);
    expect(await listAdminUsage(`workspace_id=${id}&to=${start}`)).toEqual([]);
  });

  test('minutes are kept for 7 days, and hours and days for 400', async () => {
    const fleet = await createFleet(admin);
    await fleet.endSession(await fleet.mint());
    await copyToSql(testApp);
    const countRowsAfter = async (days: number) => {
      const writer = testApp.server.app.get(UsageWriterService);
      while (await writer.pruneBatch(testApp.nowMs + days * DAY_MS));
      return Promise.all(
        ['minute', 'hour', 'day'].map(async (name) => (await listUsage(fleet.secret, name)).length),
      );
    };
    expect(await countRowsAfter(7)).toEqual([1, 1, 1]);
    expect(await countRowsAfter(8)).toEqual([0, 1, 1]);
    expect(await countRowsAfter(400)).toEqual([0, 1, 1]);
    expect(await countRowsAfter(402)).toEqual([0, 0, 0]);
  });
});

describe('with the scheduler', () => {
  const testApp = useTestApp();

  test('history and usage are copied and pruned without any request', async () => {
    const fleet = await createFleet(testApp.admin);
    const countRows = async (path: string) =>
      (await listAllPages(fleet.secret, `/api/v1/${path}`)).length;
    const readCounts = async () => [
      await countRows('history?limit=9'),
      await countRows('usage?interval=minute'),
    ];
    await fleet.endSession(await fleet.mint());
    await waitUntil(async () => (await readCounts()).join() === '1,1');
    await testApp.advanceClock(61_000);
    await copyToSql(testApp);
    await testApp.advanceClock(31 * DAY_MS);
    await waitUntil(async () => (await readCounts()).join() === '0,0');
    expect(await countRows('usage?interval=day')).toBe(1);
  });
});
