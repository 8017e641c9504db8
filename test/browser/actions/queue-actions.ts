import type { Api } from '../../support/api.js';
import { createTenant } from '../../support/tenants.js';
import { createQueue } from '../../support/walk-in.js';
import type { ActionTable } from './action-table.js';
import { createTarget, describeCreation, describeDeletion, describeEdit } from './fixtures.js';

async function createQueueTarget(admin: Api, settings?: object) {
  const { secret } = await createTenant(admin);
  const { id, path } = await createQueue(secret, settings);
  return createTarget(secret, `queues/${id}`, path);
}

export const QUEUE_ACTIONS: ActionTable = {
  async 'Queues_create: creating a queue'({ admin }) {
    const { secret } = await createTenant(admin);
    return {
      ...describeCreation(secret, 'queues', '/v1/queues', 'Mine'),
      open: 'New queue',
      fields: { Name: 'Mine' },
      successText: '0 in line',
      changeConcurrently: () => createQueue(secret),
    };
  },
  'Queues_update: editing a queue': async ({ admin }) => ({
    ...describeEdit(await createQueueTarget(admin), 'number_prefix', 'X'),
    open: 'Settings',
    fields: { 'Number prefix': 'X' },
  }),
  'Queues_update: closing a queue': async ({ admin }) => ({
    ...describeEdit(await createQueueTarget(admin), 'open', false),
    submit: 'Close to newcomers',
    successText: /^Closed$/,
  }),
  'Queues_update: opening a queue': async ({ admin }) => ({
    ...describeEdit(await createQueueTarget(admin, { open: false }), 'open', true),
    submit: 'Open',
    successText: 'Close to newcomers',
  }),
  'Queues_delete: deleting a queue': async ({ admin }) =>
    describeDeletion(await createQueueTarget(admin)),
};
