import { Api, type Json, expectSuccess } from '../../support/api.js';
import { ADMIN_KEY } from '../../support/environment.js';
import { createFleet } from '../../support/fleet.js';
import { listAllPages } from '../../support/pages.js';
import type { Receiver } from '../../support/receiver.js';
import { createQueue, createQueueOnOtherShard } from '../../support/walk-in.js';
import type { SeededRandom } from '../seeded-random.js';
import type { History } from '../history.js';
import type { ServerNode } from '../deployment/server-node.js';

const TENANT_COUNT = 3;
/** Of its fleet's 8 seats. */
const CAPPED_TENANT_MAX_SEATS = 4;
/** Bounds how long a seat stays in use after a claim whose response was lost. */
const MAX_SESSION_S = 8;

/**
 * Tenants that each have a fleet, an endpoint, a walk-in queue and two queues for transfers. Their
 * receiver randomly fails or delays.
 */
export async function createWorkloadFixture(
  nodes: ServerNode[],
  receiver: Receiver,
  history: History,
  random: SeededRandom,
) {
  const admin = new Api(() => nodes.find(({ url }) => url)!.url!, ADMIN_KEY);
  const { windowS } = history;
  const webhookEndpoint = receiver.createEndpoint((response, { headers, text }) => {
    const isAccepted = !random.nextBoolean(0.02);
    const id = String(headers['webhook-id'] ?? headers['x-linie-delivery-id']);
    history.receivedWebhooks.push({ id, text, isAccepted });
    webhookEndpoint.received.length = 0;
    const delayMs = random.nextBoolean(0.1) ? random.nextFloat(0, 400) : 0;
    setTimeout(() => response.writeHead(isAccepted ? 200 : 500).end(), delayMs);
  });

  async function createTenant(index: number) {
    const [wildcardHost, personaHost, ttlPodHost] = ['wildcard', 'persona', 'ttl'].map(
      (name) => `${name}-${index}`,
    );
    Object.assign(history.seatsByHost, { [wildcardHost]: 4, [personaHost]: 2, [ttlPodHost]: 2 });
    const maxSeats = index === 0 ? CAPPED_TENANT_MAX_SEATS : undefined;
    if (maxSeats)
      history.seatCaps.push({ hosts: [wildcardHost, personaHost, ttlPodHost], maxSeats });
    const fleet = await createFleet(admin, {
      settings: {
        idle_s: windowS,
        claim_window_s: windowS,
        max_lapses: 1,
        retry_after_s: 1,
        position_throttle_s: 2,
        max_session_s: MAX_SESSION_S,
      },
      pods: { [wildcardHost]: { seats: 4 }, [personaHost]: { seats: 2, personas: ['mei'] } },
      workspace: { max_priority: 1, max_seats: maxSeats },
    });
    const endpoint = await expectSuccess(
      fleet.secret.post('/api/v1/webhook-endpoints', { url: webhookEndpoint.url, events: ['*'] }),
    );
    const queue = await createQueue(fleet.secret, {
      webhook_url: webhookEndpoint.url,
      heartbeat_timeout: windowS,
      confirmation_window: windowS,
      position_events_within: 2,
    });
    const transferQueue = await createQueue(fleet.secret);
    const transferQueues = [
      transferQueue,
      await createQueueOnOtherShard(fleet.secret, transferQueue),
    ];
    const logOwnerPaths = [`/api/v1/webhook-endpoints/${endpoint.id}`, queue.path];

    return {
      fleet,
      queue,
      transferQueues,
      ttlPodHost,
      async isEmpty() {
        const { seated, reserved, waiting } = await fleet.getStats();
        return seated + reserved + waiting + (await queue.listNumbers()).length === 0;
      },
      async readLogs(filter = '') {
        const rows: Json[] = [];
        for (const path of logOwnerPaths)
          rows.push(...(await listAllPages(fleet.secret, `${path}/deliveries?limit=200${filter}`)));
        return rows;
      },
    };
  }

  const tenants = [];
  while (tenants.length < TENANT_COUNT) tenants.push(await createTenant(tenants.length));
  return { admin, tenants };
}

export type WorkloadFixture = Awaited<ReturnType<typeof createWorkloadFixture>>;
export type Tenant = WorkloadFixture['tenants'][number];
