import type { Api } from '../../support/api.js';
import { createSigner, trustIssuer } from '../../support/issuer.js';
import type { ActionTable } from './action-table.js';
import {
  ADMIN_PATH,
  createAdminResource,
  createAdminTarget,
  createName,
  createTarget,
  describeAdminCreation,
  describeCreation,
  describeDeletion,
  describeEdit,
} from './fixtures.js';

const GATE = { title: 'Sale', session_idle_s: 300 };

async function createIssuerTarget(admin: Api) {
  const { issuer, path } = await trustIssuer(
    admin,
    (await createAdminResource(admin, 'accounts')).id,
  );
  return createTarget(admin, `issuers/${issuer.id}`, path, { joins_per_minute: 7 });
}

/** Only a workspace with a fleet has a Gate panel. */
async function createGateTarget(admin: Api, gate?: object) {
  const { id } = await createAdminResource(admin, 'fleets');
  return createAdminTarget(admin, 'workspaces', { fleet_id: id, gate });
}

export const TENANT_ACTIONS: ActionTable = {
  'Accounts_create: creating an account': async ({ admin }) =>
    describeAdminCreation(admin, 'accounts', 'New account'),
  'Accounts_update: renaming an account': async ({ admin }) => ({
    ...describeEdit(await createAdminTarget(admin, 'accounts'), 'name', 'Mine'),
    open: 'Rename',
    fields: { Name: 'Mine' },
  }),
  'Accounts_delete: deleting an account': async ({ admin }) =>
    describeDeletion(await createAdminTarget(admin, 'accounts')),

  'Workspaces_create: creating a workspace': async ({ admin }) =>
    describeAdminCreation(admin, 'workspaces', 'New workspace'),
  async 'Workspaces_update: moving a workspace'({ admin }) {
    const fleet = await createAdminResource(admin, 'fleets');
    return {
      ...describeEdit(await createAdminTarget(admin, 'workspaces'), 'fleet_id', fleet.id),
      open: 'Settings',
      fields: { Fleet: fleet.name },
      review: 'Save',
      submit: 'Move',
    };
  },
  'Workspaces_update: setting up a gate': async ({ admin }) => ({
    ...describeEdit(await createGateTarget(admin), 'gate', GATE),
    open: 'Set up gate',
    fields: { Title: GATE.title },
  }),
  'Workspaces_update: turning a gate off': async ({ admin }) => ({
    ...describeEdit(await createGateTarget(admin, GATE), 'gate', null),
    open: 'Turn off',
    submit: 'Turn off',
    successText: 'The gate is off',
  }),
  'Workspaces_delete: deleting a workspace': async ({ admin }) =>
    describeDeletion(await createAdminTarget(admin, 'workspaces')),

  async 'Issuers_create: creating an issuer'({ admin }) {
    const [account, name] = [await createAdminResource(admin, 'accounts'), createName()];
    return {
      ...describeCreation(admin, 'issuers', `${ADMIN_PATH}/issuers`, name),
      open: 'New issuer',
      fields: {
        Account: account.name,
        Issuer: `urn:${name}`,
        Audience: 'app',
        'Signing keys': 'Pasted',
        'Key set (JWKS)': JSON.stringify({ keys: [(await createSigner()).jwk] }),
      },
      successText: '← Issuers',
      changeConcurrently: () => admin.delete(`${ADMIN_PATH}/accounts/${account.id}`),
      conflictText: /^Account .* does not match any account/,
    };
  },
  'Issuers_update: editing an issuer': async ({ admin }) => ({
    ...describeEdit(await createIssuerTarget(admin), 'audience', 'mine'),
    open: 'Edit',
    fields: { Audience: 'mine' },
  }),
  'Issuers_delete: deleting an issuer': async ({ admin }) =>
    describeDeletion(await createIssuerTarget(admin)),
};
