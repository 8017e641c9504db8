import { type Api, expectSuccess } from '../../support/api.js';
import { createTenant } from '../../support/tenants.js';
import { createQueue } from '../../support/walk-in.js';
import type { ActionTable } from './action-table.js';
import { getConsoleLocation } from './fixtures.js';

/** A desk whose queue has the entries D1, D2 and D3. */
async function createDesk(admin: Api, settings: object = {}) {
  const { secret } = await createTenant(admin);
  const queue = await createQueue(secret, { number_prefix: 'D', ...settings });
  const [first, second] = await queue.addEntries(3);
  const page = getConsoleLocation(secret, `queues/${queue.id}`);
  return { secret, queue, first, second, page };
}

/** A desk that is serving D1. Another desk puts D1 back. */
async function createServingDesk(admin: Api) {
  const { page, ...desk } = await createDesk(admin);
  const { version } = await desk.queue.dequeue({ counter: 'Desk 1' });
  return {
    ...desk,
    getChangeCount: async () => (await desk.queue.getEntry(desk.first)).version - version,
    page: {
      ...page,
      changeConcurrently: () => desk.queue.requeue(desk.first, 'front'),
      conflictText: 'Number D1 was changed meanwhile, and is in line at place 1.',
    },
  };
}

async function describeOutcome(admin: Api, submit: string, outcome: string) {
  const { queue, first, page } = await createServingDesk(admin);
  return {
    ...page,
    submit,
    successText: `Number D1: ${submit}.`,
    countEffects: async () => (await queue.getEntry(first)).outcome === outcome,
  };
}

export const DESK_ACTIONS: ActionTable = {
  async 'Entries_join: adding a person'({ admin }) {
    const { queue, page } = await createDesk(admin);
    return {
      ...page,
      open: 'Add a person',
      fields: { Name: 'Cy', Priority: 'Priority 5' },
      submit: 'Add',
      successText: 'Their number is D4.',
      changeConcurrently: () => queue.updateSettings({ open: false }),
      conflictText: 'The line is closed to newcomers.',
      countEffects: async () => (await queue.listNumbers()).indexOf(1),
    };
  },
  async 'Entries_dequeue: calling the next'({ admin }) {
    const { secret, queue, page } = await createDesk(admin);
    return {
      ...page,
      submit: 'Call next',
      successText: /^Front desk · \d/,
      changeConcurrently: () => queue.dequeue({ counter: 'Desk 2' }),
      async countEffects() {
        const { data } = await expectSuccess(secret.get(`${queue.path}/entries?state=dequeued`));
        return data.filter(({ counter }: { counter: string }) => counter === 'Desk 1').length;
      },
    };
  },
  async 'Entries_dequeue: calling out of turn'({ admin }) {
    const { queue, second, page } = await createDesk(admin);
    return {
      ...page,
      open: 'Call number D2',
      submit: 'Call',
      successText: /^Front desk · \d/,
      changeConcurrently: () => queue.dequeue({ entry_id: second.id, counter: 'Desk 2' }),
      conflictText: 'Number D2 was called to "Desk 2" meanwhile.',
      countEffects: async () => (await queue.getEntry(second)).counter === 'Desk 1',
    };
  },
  async 'Entries_recall: a recall'({ admin }) {
    const { queue, first, page, getChangeCount } = await createServingDesk(admin);
    return {
      ...page,
      submit: 'Recall',
      successText: 'Number D1 was called again.',
      countEffects: async () => 'recalled_at' in (await queue.getEntry(first)) && getChangeCount(),
    };
  },
  'Entries_complete: marking as served': ({ admin }) => describeOutcome(admin, 'Served', 'served'),
  'Entries_complete: marking as a no-show': ({ admin }) =>
    describeOutcome(admin, 'No-show', 'no_show'),
  async 'Entries_transfer: a transfer'({ admin }) {
    const { secret, page } = await createServingDesk(admin);
    const lab = await createQueue(secret, { name: 'Lab' });
    return {
      ...page,
      submit: 'Transfer',
      successText: 'Number D1 was sent on to Lab.',
      countEffects: async () => (await lab.listNumbers()).length,
    };
  },
  async 'Entries_requeue: putting back'({ admin }) {
    const { queue, first, page } = await createServingDesk(admin);
    return {
      ...page,
      open: 'Put back number D1',
      submit: 'Put back',
      successText: 'Number D1 was put back.',
      changeConcurrently: () =>
        queue.requeue(first, 'front').then(() => queue.dequeue({ counter: 'Desk 2' })),
      conflictText: 'Number D1 was called to "Desk 2" meanwhile.',
      countEffects: async () => (await queue.listNumbers()).includes(1),
    };
  },
  async 'Entries_remove: removing and erasing'({ admin }) {
    const { queue, page } = await createDesk(admin);
    const entry = await queue.join({ name: 'Di' });
    return {
      ...page,
      open: 'Remove number D4',
      fields: { 'Erase their details': true },
      submit: 'Remove',
      successText: 'Removed number D4.',
      changeConcurrently: () => queue.dequeue({ entry_id: entry.id }),
      conflictText: 'Number D4 was called meanwhile.',
      countEffects: async () => (await queue.getEntry(entry)).metadata.name === undefined,
    };
  },
  async 'Entries_confirm: confirming for a customer'({ admin }) {
    const { queue, first, page } = await createDesk(admin, { confirmation_window: 600 });
    return {
      ...page,
      submit: 'Confirm number D1',
      successText: /^Confirmed$/,
      changeConcurrently: () => queue.removeEntry(first),
      conflictText: 'Number D1 was removed meanwhile.',
      countEffects: async () => (await queue.listNumbers('confirmed')).length,
    };
  },
};
