import { expect, jest, test } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { DatabaseService } from '../../src/infrastructure/database/database.service.js';
import { DeliveryEntity } from '../../src/modules/webhooks/delivery/log/delivery.entity.js';
import { LogMaintenanceQueue } from '../../src/modules/webhooks/delivery/log/log-maintenance.queue.js';
import type { LogRecord } from '../../src/modules/webhooks/delivery/log/write-records.js';
import { createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';
import { createQueue } from '../support/walk-in.js';

const testApp = useTestApp();

test("a row that the database rejects does not cost another tenant's rows in its batch", async () => {
  jest.spyOn(Logger.prototype, 'error').mockReturnValue();
  async function createRecord(id: string, body: string | null) {
    const { workspace, secret } = await createTenant(testApp.admin);
    const owner = { workspaceId: workspace.id, destinationId: (await createQueue(secret)).id };
    const content = { type: 'dequeued', subject: 'entry', body, attachment: null };
    return { ...owner, ...content, id, status: 'succeeded', attempts: '' } as LogRecord;
  }
  const records = [await createRecord('rejected', null), await createRecord('valid', '{}')];
  const { app } = testApp.server;
  await app.get(LogMaintenanceQueue).add({ name: 'write', records });

  const readRows = () => app.get(DatabaseService).read((sql) => sql.find(DeliveryEntity));
  await waitUntil(async () => (await readRows()).length > 0);
  expect(await readRows()).toMatchObject([{ id: 'valid' }]);
});
