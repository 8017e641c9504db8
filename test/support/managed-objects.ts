import { type Api, expectSuccess } from './api.js';
import { createFleet } from './fleet.js';
import { createSigner } from './issuer.js';

/**
 * For each collection that a POST adds to: its client, a valid body,
 * and a text field that `search` matches.
 */
export async function describeCollections(admin: Api, webhookUrl: string) {
  const fleet = await createFleet(admin, { pods: {} });
  const { id: workspace_id, account_id } = fleet.workspace;
  const jwks = { keys: [(await createSigner()).jwk] };
  const define = (api: Api, body: object, textField = 'name') => ({
    api,
    body: { ...body, [textField]: 'First' },
    textField,
  });
  const collections: Record<string, ReturnType<typeof define>> = {
    '/api/v1/admin/accounts': define(admin, {}),
    '/api/v1/admin/workspaces': define(admin, {}),
    '/api/v1/admin/fleets': define(admin, {}),
    '/api/v1/admin/keys': define(admin, { kind: 'staff', workspace_id }),
    '/api/v1/admin/issuers': define(admin, { account_id, issuer: 'urn:test', jwks }, 'audience'),
    '/api/v1/keys': define(fleet.secret, { kind: 'staff' }),
    '/api/v1/webhook-endpoints': define(
      fleet.secret,
      { url: webhookUrl, events: ['*'] },
      'description',
    ),
    '/v1/queues': define(fleet.secret, {}),
  };
  return {
    fleet,
    collections,
    /** Creates an object in the collection at `path`. */
    createObject(path: string, changes: object = {}) {
      const { api, body } = collections[path]!;
      return expectSuccess(api.post(path, { ...body, ...changes }));
    },
  };
}
