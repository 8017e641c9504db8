import { setTimeout as delay } from 'node:timers/promises';
import { Api } from '../../support/api.js';
import { createFleet } from '../../support/fleet.js';
import type { Receiver } from '../../support/receiver.js';
import { waitUntil } from '../../support/wait-until.js';
import { createQueue } from '../../support/walk-in.js';
import type { WorkloadFixture } from '../workload/fixture.js';
import type { SeededRandom } from '../seeded-random.js';
import type { History } from '../history.js';
import type { ServerNode } from '../deployment/server-node.js';
import { getRedisPid, type TestDeployment } from '../deployment/test-deployment.js';

const RECOVERY_TIMEOUT_MS = 30_000;

export interface Fault {
  /** The component that the deployment must have. */
  requires?: keyof TestDeployment;
  /** Injects the fault, and reverts it. */
  inject(context: FaultContext): Promise<void>;
}

/** The resources that a fault acts on, and the assertions that it can make while it lasts. */
export async function createFaultContext(
  resources: {
    deployment: TestDeployment;
    fixture: WorkloadFixture;
    history: History;
    receiver: Receiver;
  },
  random: SeededRandom,
) {
  const { deployment, fixture, history, receiver } = resources;
  const violations: string[] = [];
  const controlTenant = await createFleet(fixture.admin, {
    settings: { idle_s: 4, max_waiting: 1e6 },
  });
  const webhookEndpoint = receiver.createEndpoint();
  const probeQueue = await createQueue(controlTenant.secret, {
    entry_ttl: 1,
    webhook_url: webhookEndpoint.url,
  });
  const createApi = (node: ServerNode) => new Api(() => node.url!, controlTenant.secret.credential);

  return {
    ...resources,
    random,
    violations,
    /** A tenant that the workload does not use. */
    controlTenant,

    /** Waits for either 300 to 3,000 ms, or longer than `history.windowS`. */
    waitFaultDuration: () =>
      delay(random.nextBoolean(0.5) ? random.nextFloat(300, 3000) : history.windowS * 1000 + 1500),

    async terminateNode(node: ServerNode) {
      const { code, elapsedMs } = await node.stop('SIGTERM');
      if (code !== 0 || elapsedMs > 5000)
        violations.push(`SIGTERM: exit ${code} after ${elapsedMs} ms`);
    },

    async suspendRedisDuring(action: () => Promise<unknown>) {
      const pids = await Promise.all(deployment.redisClients.map(getRedisPid));
      for (const pid of pids) process.kill(pid, 'SIGSTOP');
      await action().finally(() => {
        for (const pid of pids) process.kill(pid, 'SIGCONT');
      });
    },

    /** The node must respond with 503 within 2 s. */
    async expectUnavailable(node: ServerNode, method = 'GET', path = '/readyz') {
      const sentMs = Date.now();
      const { status } = await createApi(node).send(method, path);
      const elapsedMs = Date.now() - sentMs;
      if (status !== 503 || elapsedMs > 2000)
        violations.push(`${path}: ${status} after ${elapsedMs} ms`);
    },

    /**
     * During `action`, every status read of the workload must succeed, and a seat must be claimed.
     */
    async expectServiceDuring(action: () => Promise<unknown>) {
      const fromMs = Date.now();
      await action();
      const requests = history.clientRuns.flatMap(({ requests }) =>
        requests.at(-1)?.doneMs > fromMs ? requests.filter(({ sentMs }) => sentMs > fromMs) : [],
      );
      const polls = requests.filter(({ action, doneMs }) => action === 'read' && doneMs < Infinity);
      const failedCount = polls.filter(({ status }) => status !== 200).length;
      if (failedCount > 0)
        violations.push(`${failedCount} of ${polls.length} polls were not served`);
      if (!requests.some(({ body }) => body?.session_id)) violations.push('no seat was claimed');
    },

    /** `nodes` must become ready, enforce a deadline without a request, and deliver its event. */
    async expectOperational(nodes = deployment.nodes) {
      const createReadinessCheck = (node: ServerNode) => async () =>
        (await createApi(node).get('/readyz')).status === 200;
      for (const node of nodes) await waitUntil(createReadinessCheck(node), RECOVERY_TIMEOUT_MS);
      const joinProbeQueue = async () =>
        (await createApi(nodes[0]).post(`${probeQueue.path}/entries`)).body.id;
      const id = await waitUntil(joinProbeQueue, RECOVERY_TIMEOUT_MS);
      const hasExpired = () =>
        webhookEndpoint.filterByEvent('expired').some(({ body }) => body.entry_id === id);
      await waitUntil(hasExpired, RECOVERY_TIMEOUT_MS);
    },
  };
}

export type FaultContext = Awaited<ReturnType<typeof createFaultContext>>;
