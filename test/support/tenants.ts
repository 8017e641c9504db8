import type { KeyKind } from '../../src/modules/api-keys/api-key.entity.js';
import { type Api, type Json, expectSuccess } from './api.js';

/** Returns a client with a new key. `fields` sets the owner; `keyId` is the key's id. */
export async function createKey(admin: Api, kind: KeyKind, fields: object) {
  const { id, key } = await expectSuccess(admin.post('/api/v1/admin/keys', { kind, ...fields }));
  return Object.assign(admin.as(key), { keyId: id as string });
}

/** A new workspace with a secret key. Give `fleet_id` for it to mint. */
export async function createTenant(admin: Api, workspaceFields: object = {}) {
  const workspace: Json = await expectSuccess(
    admin.post('/api/v1/admin/workspaces', { name: 'Test workspace', ...workspaceFields }),
  );
  const issueKey = (kind: KeyKind, fields: object = {}) => {
    const owner =
      kind === 'fleet' ? { fleet_id: workspace.fleet_id } : { workspace_id: workspace.id };
    return createKey(admin, kind, { ...owner, ...fields });
  };
  const secret = await issueKey('secret');
  return {
    workspace,
    secret,
    issueKey,
    /** A secret key of the whole account, which must name the workspace. */
    issueAccountKey: (fields: object = {}) =>
      createKey(admin, 'secret', { account_id: workspace.account_id, ...fields }),
    createBrowserSession: async (fields: object = {}) =>
      admin.as((await expectSuccess(secret.post('/api/v1/browser-sessions', fields))).token),
  };
}

export type Tenant = Awaited<ReturnType<typeof createTenant>>;
