import { EXPECTED_SCOPES } from './access-table.js';
import { type Api, expectSuccess } from './api.js';
import { createFleet } from './fleet.js';
import { trustIssuer } from './issuer.js';
import type { Receiver } from './receiver.js';
import { waitUntil } from './wait-until.js';
import { createQueue } from './walk-in.js';
import { createKey } from './tenants.js';

/** A workspace with one of every object, and one of every credential in `EXPECTED_SCOPES`. */
export async function createAccessFixture(admin: Api, receiver: Receiver) {
  const fleet = await createFleet(admin);
  const { workspace, secret, issueKey } = fleet;
  const session = await fleet.mint();
  const ticket = await fleet.join();
  const trustedIssuer = await trustIssuer(admin, workspace.account_id);

  const credentials: Record<string, Api> = {
    secret,
    account: await fleet.issueAccountKey(),
    operator: admin,
    operatorKey: await createKey(admin, 'operator', {}),
    metricsKey: await createKey(admin, 'operator', { scopes: ['metrics:read'] }),
    browser: await fleet.createBrowserSession(),
    portal: admin.as((await expectSuccess(secret.post('/api/v1/portal-sessions'))).token),
    issuer: await trustedIssuer.signIn(),
    session: admin.as(session.session_token),
  };
  for (const kind of ['publishable', 'device', 'staff', 'fleet'] as const) {
    credentials[kind] = await issueKey(kind);
  }
  for (const name of Object.keys(EXPECTED_SCOPES).filter((name) => name.startsWith('only '))) {
    credentials[name] = await issueKey('secret', { scopes: [name.slice('only '.length)] });
  }

  const queue = await createQueue(secret, {
    self_join: true,
    webhook_url: receiver.createEndpoint().url,
  });
  const [dequeuedEntry, entry] = await queue.addEntries(2);
  await queue.dequeue({ entry_id: dequeuedEntry.id });
  const endpoints = '/api/v1/webhook-endpoints';
  const endpoint = await expectSuccess(
    secret.post(endpoints, { url: receiver.createEndpoint().url, events: ['*'] }),
  );
  await expectSuccess(secret.post(`${endpoints}/${endpoint.id}/test`));
  const waitForFirstDeliveryId = (owner: string) =>
    waitUntil(async () => (await expectSuccess(secret.get(`${owner}/deliveries`))).data[0]?.id);

  /** Resource ids, keyed by the path segment that precedes the id. */
  const ids: Record<string, string> = {
    accounts: workspace.account_id,
    workspaces: workspace.id,
    keys: (await issueKey('secret', { scopes: ['keys:manage'] })).keyId,
    issuers: trustedIssuer.issuer.id,
    fleets: fleet.id,
    pods: 'pod-a',
    sessions: session.session_id,
    queue: ticket,
    tickets: ticket,
    queues: queue.id,
    entries: entry.id,
    'webhook-endpoints': endpoint.id,
  };

  return {
    workspace,
    credentials,
    /** A secret key of another workspace, in the same account and on the same fleet. */
    siblingWorkspaceKey: (await fleet.addTenant({ account_id: workspace.account_id })).secret,
    /** Fills each `{}` of a path with the id of this fixture's resource. */
    async resolvePath(pattern: string) {
      const path = pattern.replace(/([\w-]+)\/{}/g, (part, name) =>
        ids[name] ? `${name}/${ids[name]}` : part,
      );
      const [owner, delivery] = path.split('/deliveries/');
      return delivery ? path.replace('{}', await waitForFirstDeliveryId(owner!)) : path;
    },
    /** The owner's view of the resources, to show that other tenants changed nothing. */
    takeSnapshot: async () => [
      await fleet.getStats(),
      await queue.listNumbers(),
      (await expectSuccess(secret.get(queue.path))).name,
      (await expectSuccess(secret.get(endpoints))).data.map(({ id, url, enabled }) => [
        id,
        url,
        enabled,
      ]),
      await expectSuccess(secret.get('/api/v1/keys')),
    ],
  };
}

export type AccessFixture = Awaited<ReturnType<typeof createAccessFixture>>;
