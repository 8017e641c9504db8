import type { Api } from '../../support/api.js';
import { createFleet } from '../../support/fleet.js';
import type { ActionTable } from './action-table.js';
import {
  CHANGED_TEXT,
  createAdminTarget,
  createTarget,
  describeAdminCreation,
  describeDeletion,
  describeEdit,
  getConsoleLocation,
} from './fixtures.js';

async function createPodTarget(admin: Api) {
  const fleet = await createFleet(admin);
  return {
    ...createTarget(admin, `fleets/${fleet.id}`, `${fleet.path}/pods/pod-a`),
    changeConcurrently: () => fleet.putPod('pod-a', { draining: true }),
  };
}

export const FLEET_ACTIONS: ActionTable = {
  'Fleets_create: creating a fleet': async ({ admin }) =>
    describeAdminCreation(admin, 'fleets', 'New fleet'),
  'Fleets_update: editing a fleet': async ({ admin }) => ({
    ...describeEdit(await createAdminTarget(admin, 'fleets'), 'claim_window_s', 44),
    open: 'Settings',
    fields: { 'Claim window (s)': '44' },
  }),
  'Fleets_update: setting a launch': async ({ admin }) => ({
    ...describeEdit(await createAdminTarget(admin, 'fleets'), 'admissions_per_minute', 44),
    open: 'Launch',
    fields: { 'Admissions a minute': '44' },
  }),
  'Fleets_update: pausing a fleet': async ({ admin }) => ({
    ...describeEdit(await createAdminTarget(admin, 'fleets'), 'paused', true),
    submit: 'Pause',
    successText: 'Paused',
  }),
  'Fleets_update: resuming a fleet': async ({ admin }) => ({
    ...describeEdit(await createAdminTarget(admin, 'fleets', { paused: true }), 'paused', false),
    submit: 'Resume',
    successText: /^No seats$/,
  }),
  async 'Fleets_drain: draining a fleet'({ admin }) {
    const fleet = await createFleet(admin, { settings: { paused: true } });
    await fleet.join();
    return {
      ...createTarget(admin, `fleets/${fleet.id}`, fleet.path),
      open: 'Drain line',
      submit: 'Drain',
      successText: 'Dropped 1 ticket.',
      conflictText: CHANGED_TEXT,
      countEffects: async () => 1 - (await fleet.getStats()).waiting,
    };
  },
  'Fleets_delete: deleting a fleet': async ({ admin }) =>
    describeDeletion(await createAdminTarget(admin, 'fleets')),

  async 'Pods_put: adding a pod with a fleet key'({ admin }) {
    const fleet = await createFleet(admin, { pods: {} });
    return {
      ...getConsoleLocation(await fleet.issueKey('fleet'), 'pods'),
      open: 'Add pod',
      fields: { Host: 'gpu', Seats: '4' },
      submit: 'Add',
      successText: 'Added gpu.',
      countEffects: async () => (await fleet.getStats()).seats === 4,
      changeConcurrently: () => fleet.putPod('gpu', { seats: 9 }),
      conflictText: 'already has a pod with this host',
    };
  },
  'Pods_put: editing a pod': async ({ admin }) => ({
    ...describeEdit(await createPodTarget(admin), 'seats', 5),
    open: 'Edit',
    fields: { Seats: '5' },
  }),
  'Pods_remove: removing a pod': async ({ admin }) =>
    describeDeletion(await createPodTarget(admin), 'Remove'),
};
