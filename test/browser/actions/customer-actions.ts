import type { Api } from '../../support/api.js';
import { createTenant } from '../../support/tenants.js';
import { createQueue } from '../../support/walk-in.js';
import type { ActionTable } from './action-table.js';

async function describeJoin(admin: Api, query: string, successText: string) {
  const { secret } = await createTenant(admin);
  const queue = await createQueue(secret, { self_join: true, join_fields: ['name'] });
  return {
    url: queue.view.join_url + query,
    isPublic: true,
    fields: { Name: 'Ann' },
    submit: 'Join the line',
    recovery: 'resubmit' as const,
    successText,
    changeConcurrently: () => queue.updateSettings({ open: false }),
    conflictText: 'The line is closed for now.',
    countEffects: async () => (await queue.listNumbers()).length,
  };
}

/** The status page of an entry that must confirm. Staff call it first. */
async function createStatusPage(admin: Api) {
  const { secret } = await createTenant(admin);
  const queue = await createQueue(secret, { confirmation_window: 600 });
  const entry = await queue.join();
  return {
    getState: async () => (await queue.getEntry(entry)).state,
    page: {
      url: entry.status_url,
      isPublic: true,
      recovery: 'refetch' as const,
      changeConcurrently: () => queue.dequeue({ counter: 'Desk 2' }),
      conflictText: 'Please go to Desk 2.',
    },
  };
}

export const CUSTOMER_ACTIONS: ActionTable = {
  // Only the status page has this text, so the navigation to it has finished.
  'Public_join: joining by phone': ({ admin }) => describeJoin(admin, '', 'Leave the line'),
  'Public_join: joining at a kiosk': ({ admin }) => describeJoin(admin, '?kiosk', 'You’re next'),
  async 'Public_confirm: confirming'({ admin }) {
    const { page, getState } = await createStatusPage(admin);
    return {
      ...page,
      submit: 'Confirm',
      successText: 'You’re confirmed',
      countEffects: async () => (await getState()) === 'confirmed',
    };
  },
  async 'Public_leave: leaving'({ admin }) {
    const { page, getState } = await createStatusPage(admin);
    return {
      ...page,
      submit: 'Leave the line',
      successText: 'You have left the line',
      countEffects: async () => (await getState()) === 'left',
    };
  },
};
