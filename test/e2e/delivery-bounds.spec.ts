import { afterAll, expect, test } from '@jest/globals';
import { getMinIdAt } from '../../src/modules/webhooks/delivery/delivery.js';
import { toAttemptResponse } from '../../src/modules/webhooks/delivery/dto/delivery.dto.js';
import { LogMaintenanceQueue } from '../../src/modules/webhooks/delivery/log/log-maintenance.queue.js';
import {
  DeliveryMetadataEntity,
  DeliveryEntity,
} from '../../src/modules/webhooks/delivery/log/delivery.entity.js';
import {
  type LogRecord,
  writeRecords,
} from '../../src/modules/webhooks/delivery/log/write-records.js';
import { DatabaseService } from '../../src/infrastructure/database/database.service.js';
import { useTestApp } from '../support/test-app.js';
import { createFleet } from '../support/fleet.js';
import { startReceiver } from '../support/receiver.js';
import { waitUntil } from '../support/wait-until.js';
import { createEndpoint } from '../support/webhooks.js';

const ATTEMPT = JSON.stringify(
  toAttemptResponse({ failure: 'timeout', message: 'Late.' }, Date.now()),
);

const testApp = useTestApp();
const receiver = await startReceiver();
afterAll(() => receiver.close());

const DAY_MS = 86_400_000;
const runRetentionSweep = () =>
  testApp.server.app.get(LogMaintenanceQueue).add({ name: 'sweep', afterId: '' });

const FIRST_ID_SUFFIX = 1_000_000;
const MAX_DISTINCT_RECORDS = 10;

/**
 * An endpoint whose log is written directly: sending this many would take minutes. Rows past
 * `MAX_DISTINCT_RECORDS` are copies of the last record, which the database makes.
 */
async function createEndpointWithLog(
  count: number,
  getFields: (index: number) => Partial<LogRecord>,
) {
  const fleet = await createFleet(testApp.admin);
  const endpoint = await createEndpoint(fleet.secret, receiver.createEndpoint());
  const database = testApp.server.app.get(DatabaseService);
  const destinationId = endpoint.id;
  const idPrefix = getMinIdAt(Date.now() - DAY_MS) + destinationId;
  const getDeliveryId = (index: number) => idPrefix + (FIRST_ID_SUFFIX + index);
  const records = Array.from({ length: Math.min(count, MAX_DISTINCT_RECORDS) }, (_, index) => ({
    ...{ id: getDeliveryId(index), destinationId, workspaceId: fleet.workspace.id, subject: 's' },
    ...{ type: 'queue.dropped', body: '{}', attachment: null, attempts: `${ATTEMPT}\n` },
    status: 'succeeded' as const,
    ...getFields(index),
  }));
  const columns = '"destinationId", "workspaceId", type, subject, body, status, attempts';
  await database.write(async (sql) => {
    await writeRecords(sql, records);
    if (count === records.length) return;
    await sql.query(
      `WITH RECURSIVE suffixes (suffix) AS (
         SELECT ${FIRST_ID_SUFFIX + records.length}
         UNION ALL SELECT suffix + 1 FROM suffixes WHERE suffix < ${FIRST_ID_SUFFIX + count - 1})
       INSERT INTO deliveries (id, ${columns})
       SELECT '${idPrefix}' || suffix, ${columns} FROM deliveries, suffixes
       WHERE "destinationId" = '${destinationId}' AND id = '${records.at(-1)!.id}'`,
    );
  });
  return {
    ...endpoint,
    fleet,
    getDeliveryId,
    trim: () => testApp.server.app.get(LogMaintenanceQueue).add({ name: 'trim', destinationId }),
    count: (where = {}) =>
      database.read((sql) => sql.countBy(DeliveryEntity, { destinationId, ...where })),
    attachments: () =>
      database.read((sql) => sql.countBy(DeliveryMetadataEntity, { destinationId })),
  };
}

test('a log keeps 7 days', async () => {
  const ids = [7.01, 6.99].map((days) => getMinIdAt(Math.round(Date.now() - days * DAY_MS)));
  const log = await createEndpointWithLog(2, (index) => ({ id: ids[index] }));
  await runRetentionSweep();
  await waitUntil(async () => (await log.count()) < 2);
  expect(await log.listDeliveries()).toMatchObject([{ id: ids[1] }]);
});

test("a deleted workspace's log is removed", async () => {
  const log = await createEndpointWithLog(3, () => ({ attachment: '{"name":"Ann"}' }));
  expect([await log.count(), await log.attachments()]).toEqual([3, 1]);
  await testApp.admin.delete(`/api/v1/admin/workspaces/${log.fleet.workspace.id}`);
  await runRetentionSweep();
  await waitUntil(async () => (await log.count()) + (await log.attachments()) === 0);
});

test('past 10,000 retries, only the newest position of each subject is left', async () => {
  const log = await createEndpointWithLog(10_001, (index) => ({
    status: 'pending',
    ...(index < 6 && { type: 'queue.position', subject: `t${index % 2}` }),
  }));
  await log.trim();
  const superseded = await log.waitForDeliveries('superseded');
  expect(superseded.map(({ id }) => id)).toEqual([3, 2, 1, 0].map(log.getDeliveryId));
});

test('past 100,000 retries, the oldest are logged as failed', async () => {
  const log = await createEndpointWithLog(100_002, () => ({ status: 'pending' }));
  await log.trim();
  expect((await log.waitForDeliveries('failed')).map(({ id }) => id)).toEqual(
    [1, 0].map(log.getDeliveryId),
  );
});

test('a log keeps its newest 100,000', async () => {
  const log = await createEndpointWithLog(100_002, () => ({}));
  await log.trim();
  await waitUntil(async () => (await log.count({ id: log.getDeliveryId(1) })) === 0);
  expect([await log.count(), await log.count({ id: log.getDeliveryId(2) })]).toEqual([100_000, 1]);
});
