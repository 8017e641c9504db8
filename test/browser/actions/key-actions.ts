import { type Api, expectSuccess } from '../../support/api.js';
import { createKey, createTenant } from '../../support/tenants.js';
import type { ActionTable } from './action-table.js';
import {
  ADMIN_PATH,
  createAdminResource,
  createName,
  createTarget,
  describeCreation,
  describeDeletion,
  describeEdit,
} from './fixtures.js';

const ADMIN_KEYS_PATH = `${ADMIN_PATH}/keys`;
const WORKSPACE_KEYS_PATH = '/api/v1/keys';
const CONCURRENT_CHANGE = { expires_at: '2099-01-01T00:00:00Z' };

function describeKeyCreation(api: Api, listPath: string, fields: Record<string, string>) {
  const name = createName();
  return {
    ...describeCreation(api, `keys?search=${name}`, listPath, name),
    open: 'New key',
    fields: { ...fields, Name: name },
    successText: 'Copy it now',
  };
}

async function createOperatorKeyTarget(admin: Api) {
  const name = createName();
  const { keyId } = await createKey(admin, 'operator', { name });
  return createTarget(
    admin,
    `keys?search=${name}`,
    `${ADMIN_KEYS_PATH}/${keyId}`,
    CONCURRENT_CHANGE,
  );
}

async function createStaffKeyTarget(admin: Api) {
  const { secret, issueKey } = await createTenant(admin);
  const { keyId } = await issueKey('staff', { name: 'Desk' });
  return createTarget(
    secret,
    'keys?search=desk',
    `${WORKSPACE_KEYS_PATH}/${keyId}`,
    CONCURRENT_CHANGE,
  );
}

export const KEY_ACTIONS: ActionTable = {
  async 'AdminKeys_create: creating a key for a workspace'({ admin }) {
    const workspace = await createAdminResource(admin, 'workspaces');
    return {
      ...describeKeyCreation(admin, ADMIN_KEYS_PATH, {
        Kind: 'Staff',
        For: `Workspace: ${workspace.name}`,
      }),
      changeConcurrently: () => admin.delete(`${ADMIN_PATH}/workspaces/${workspace.id}`),
      conflictText: /does not match any workspace/,
    };
  },
  'AdminKeys_create: creating an operator key': async ({ admin }) => ({
    ...describeKeyCreation(admin, ADMIN_KEYS_PATH, { Kind: 'Operator' }),
    changeConcurrently: () => createKey(admin, 'operator', {}),
  }),
  'AdminKeys_update: editing an operator key': async ({ admin }) => ({
    ...describeEdit(await createOperatorKeyTarget(admin), 'scopes', ['operator', 'metrics:read']),
    open: 'Edit',
    fields: { 'metrics:read': true },
  }),
  'AdminKeys_revoke: revoking an operator key': async ({ admin }) =>
    describeDeletion(await createOperatorKeyTarget(admin), 'Revoke'),

  async 'WorkspaceKeys_create: creating a key'({ admin }) {
    const { secret, issueKey } = await createTenant(admin);
    const signedInKey = await issueKey('secret');
    return {
      ...describeKeyCreation(secret, WORKSPACE_KEYS_PATH, { Kind: 'Staff' }),
      storage: { key: signedInKey.credential! },
      changeConcurrently: () =>
        expectSuccess(secret.delete(`${WORKSPACE_KEYS_PATH}/${signedInKey.keyId}`)),
      conflictText: 'This key was revoked',
    };
  },
  'WorkspaceKeys_update: editing a key': async ({ admin }) => ({
    ...describeEdit(await createStaffKeyTarget(admin), 'name', 'Mine'),
    open: 'Edit',
    fields: { Name: 'Mine' },
  }),
  'WorkspaceKeys_revoke: revoking a key': async ({ admin }) =>
    describeDeletion(await createStaffKeyTarget(admin), 'Revoke'),
};
