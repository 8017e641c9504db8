import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { type Api, expectSuccess, type Reply } from '../support/api.js';
import { openEventStream } from '../support/event-stream.js';
import { createFleet, SESSIONS_PATH } from '../support/fleet.js';
import { trustIssuer } from '../support/issuer.js';
import { neverRespond, type Receiver, resetConnection } from '../support/receiver.js';
import { createQueue, getTokenPath } from '../support/walk-in.js';
import { createEndpoint } from '../support/webhooks.js';

/** Short, so that abandoned tickets and sessions end within seconds. */
const TIMEOUTS = {
  ...{ idle_s: 4, notify_idle_s: 4, retry_after_s: 1, claim_window_s: 2 },
  ...{ position_throttle_s: 1, max_session_s: 3, session_idle_s: 2 },
};
const PERSONAS = [undefined, 'ada', 'bo'];

/**
 * Randomized seat and walk-in clients, some of which stop without cancelling or ending their
 * session.
 */
export function createWorkloads(admin: Api, receiver: Receiver, random: () => number) {
  const pick = <T>(...choices: T[]) => choices[Math.floor(random() * choices.length)]!;
  const endpoints = [200, 200, 200, 500, 410, resetConnection, neverRespond].map((response) =>
    receiver.createEndpoint(response),
  );
  const statusCounts = new Map<number, number>();

  /**
   * Counts the status, and returns the body of a success. Errors are expected: a ticket may have
   * lapsed, or its tenant been deleted.
   */
  async function recordResponse(pending: Promise<Reply>) {
    const { status, body } = await pending;
    statusCounts.set(status, (statusCounts.get(status) ?? 0) + 1);
    return status < 300 ? body : undefined;
  }

  async function createTenantFixture(endpoint = pick(...endpoints)) {
    const pods = { 'pod-a': { seats: 3 }, 'pod-b': { seats: 2, personas: ['ada'] } };
    const fleet = await createFleet(admin, { settings: TIMEOUTS, pods });
    await createEndpoint(fleet.secret, endpoint);
    const queue = await createQueue(fleet.secret, {
      ...{ webhook_url: endpoint.url, webhook_secret: 'soak', self_join: true },
      ...{ confirmation_window: 2, heartbeat_timeout: 4, entry_ttl: 8 },
    });
    const trusted = await trustIssuer(admin, fleet.workspace.account_id);
    return { fleet, queue, trusted };
  }
  type TenantFixture = Awaited<ReturnType<typeof createTenantFixture>>;

  async function runSeatClient({ fleet, trusted }: TenantFixture) {
    const subject = randomUUID();
    const signIn = pick(
      async () => fleet.secret,
      () => fleet.createBrowserSession({ subject, ttl_s: 60 }),
      () => trusted.signIn({ sub: subject }),
    );
    const api = await signIn();
    const notify =
      api === fleet.secret ? { url: `${pick(...endpoints).url}/${subject}` } : undefined;
    const options = { workspace_id: fleet.workspace.id, persona: pick(...PERSONAS), notify };
    let reply = await recordResponse(
      api.post(SESSIONS_PATH, options, { 'idempotency-key': subject }),
    );
    const path = `${SESSIONS_PATH}/queue/${reply?.queue_ticket}`;
    const query = `?workspace_id=${fleet.workspace.id}`;
    const stream = random() < 0.4 && (await openEventStream(api, `${path}/events${query}`));
    while (reply?.status === 'queued' && random() < 0.8) {
      await delay(500);
      reply = await recordResponse(
        api.post(SESSIONS_PATH, { ...options, queue_ticket: reply.queue_ticket }),
      );
    }
    if (stream) stream.close();
    if (random() < 0.5) return;
    if (reply?.status !== 'ready') return recordResponse(api.delete(path + query));
    const sessionApi = api.as(reply.session_token);
    await recordResponse(sessionApi.post(`${SESSIONS_PATH}/${reply.session_id}/heartbeat`));
    if (random() < 0.7)
      await recordResponse(sessionApi.delete(`${SESSIONS_PATH}/${reply.session_id}`));
  }

  async function runWalkInClient({ fleet: { secret }, queue }: TenantFixture) {
    const headers = { 'idempotency-key': randomUUID() };
    const entry = await pick(
      () =>
        recordResponse(
          secret.post(`${queue.path}/entries`, { metadata: { ref: randomUUID() } }, headers),
        ),
      () => recordResponse(secret.as().post(`${queue.publicPath}/entries`)),
    )();
    while (entry && random() < 0.7) {
      await delay(500);
      await pick(
        () => recordResponse(secret.post(`${getTokenPath(entry)}/${pick('heartbeat', 'confirm')}`)),
        () => recordResponse(secret.delete(getTokenPath(entry))),
        () =>
          recordResponse(
            secret.post(`${queue.path}/dequeue`, {}, { 'idempotency-key': randomUUID() }),
          ),
        () =>
          entry.id &&
          recordResponse(secret.post(`${queue.getEntryPath(entry)}/requeue`, { to: 'front' })),
      )();
    }
  }

  /** Creates a tenant, and deletes it while it has waiting clients and pending deliveries. */
  async function runShortLivedTenant() {
    const tenant = await createTenantFixture();
    const { fleet, queue } = tenant;
    await fleet.putPod('pod-c', { seats: 1, ttl_s: 1 });
    await Promise.all(
      [runSeatClient, runSeatClient, runWalkInClient].map((runClient) => runClient(tenant)),
    );
    const tickets = PERSONAS.flatMap((persona) => [1, 2, 3].map(() => ({ persona })));
    await Promise.all(tickets.map((body) => recordResponse(fleet.api.post(SESSIONS_PATH, body))));
    await Promise.all([1, 2, 3].map(() => recordResponse(fleet.api.post(`${queue.path}/entries`))));
    if (random() < 0.3) await expectSuccess(fleet.secret.delete(queue.path));
    await expectSuccess(admin.delete(`/api/v1/admin/accounts/${fleet.workspace.account_id}`));
    await expectSuccess(admin.delete(fleet.path));
  }

  return {
    /** The number of responses, by status. */
    statusCounts,
    endpoints,
    createTenantFixture,
    runClient(tenants: TenantFixture[]) {
      if (random() < 0.04) return runShortLivedTenant();
      return pick(runSeatClient, runSeatClient, runWalkInClient)(pick(...tenants));
    },
  };
}
