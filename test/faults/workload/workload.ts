import { setTimeout as delay } from 'node:timers/promises';
import { expectSuccess } from '../../support/api.js';
import { runConcurrently } from '../../support/fleet.js';
import type { SeededRandom } from '../seeded-random.js';
import type { History, ClientRun } from '../history.js';
import type { ServerNode } from '../deployment/server-node.js';
import { RecordingClient } from './recording-client.js';
import type { WorkloadFixture, Tenant } from './fixture.js';
import { runSeatClient } from './seat-client.js';
import { runTransferClient } from './transfer-client.js';
import { runWalkInClient } from './walk-in-client.js';

/** Concurrent clients of each kind, per tenant. */
const [SEAT_CLIENT_COUNT, WALK_IN_CLIENT_COUNT, DEQUEUE_CLIENT_COUNT] = [36, 14, 2];
const TRANSFER_CLIENT_COUNT = 2;
const MAX_POLL_BACKOFF_MS = 1000;

type RunAttributes = Pick<ClientRun, 'kind' | 'queueKey'> & Partial<ClientRun>;

/**
 * A closed-loop workload: a fixed number of clients, each starting a new run when its last one
 * ends.
 */
export class Workload {
  /** The seat, walk-in and transfer clients whose loop has not ended. */
  activeClientCount = 0;
  private drainStartMs = Infinity;
  private readonly stopController = new AbortController();
  private readonly clientLoops: Promise<void>[] = [];

  constructor(
    private readonly nodes: ServerNode[],
    private readonly history: History,
    private readonly fixture: WorkloadFixture,
    private readonly random: SeededRandom,
  ) {
    fixture.tenants.forEach((tenant, index) => {
      const startClients = (
        prefix: string,
        count: number,
        runOnce: typeof this.runSeatIteration,
      ) => {
        for (let clientIndex = 0; clientIndex < count; clientIndex++)
          this.startClientLoop(`${prefix}-${index}-${clientIndex}`, tenant, runOnce);
      };
      startClients('seat', SEAT_CLIENT_COUNT, this.runSeatIteration);
      startClients('walk-in', WALK_IN_CLIENT_COUNT, this.runWalkInIteration);
      startClients('dequeue', DEQUEUE_CLIENT_COUNT, this.runDequeueIteration);
      startClients('transfer', TRANSFER_CLIENT_COUNT, this.runTransferIteration);
      startClients('pod', 1, this.runPodHeartbeats);
    });
  }

  /** No seat, walk-in or transfer run starts after this. Dequeues and pod heartbeats continue. */
  stopNewClients() {
    this.drainStartMs = Date.now();
  }

  /**
   * On a busy machine the polls saturate the nodes, which suspends the timeouts that end abandoned
   * and stalled runs. So polls slow down as the drain goes on.
   */
  private getPollBackoffMs() {
    return Math.min(MAX_POLL_BACKOFF_MS, Math.max(0, Date.now() - this.drainStartMs) / 20);
  }

  async stop() {
    this.stopController.abort();
    await Promise.all(this.clientLoops);
  }

  /** Records the final state of each walk-in entry. */
  async readFinalEntryStates() {
    const entries = this.history.clientRuns.filter(({ kind }) => kind === 'entry');
    await runConcurrently(entries.length, async (index) => {
      const { queueKey, requests } = entries[index];
      const id = requests.find(({ status }) => status === 201)?.body.id;
      const { fleet, queue } = this.fixture.tenants.find(({ queue }) => queue.id === queueKey)!;
      const sentMs = Date.now();
      const { status, body } = await fleet.secret.get(queue.getEntryPath({ id }));
      requests.push({ action: 'finalRead', sentMs, doneMs: Date.now(), status, body });
    });
  }

  async readRemainingTransferEntries() {
    for (const { fleet, transferQueues } of this.fixture.tenants) {
      for (const { path } of transferQueues) {
        const { data } = await expectSuccess(fleet.secret.get(`${path}/entries?limit=200`));
        for (const { id, metadata } of data) {
          this.history.remainingTransferEntries.push({ id, clientRun: metadata.clientRun });
        }
      }
    }
  }

  private startClientLoop(name: string, tenant: Tenant, runOnce: typeof this.runSeatIteration) {
    const isQueueClient = runOnce !== this.runDequeueIteration && runOnce !== this.runPodHeartbeats;
    const runLoop = async () => {
      for (let count = 0; !isQueueClient || Date.now() < this.drainStartMs; count++) {
        await runOnce.call(this, tenant, `${name}-${count}`, this.random.fork(`${name}-${count}`));
      }
      this.activeClientCount--;
    };
    if (isQueueClient) this.activeClientCount++;
    this.clientLoops.push(
      runLoop().catch((error) =>
        error === this.stopController.signal.reason ? undefined : Promise.reject(error),
      ),
    );
  }

  private runSeatIteration({ fleet }: Tenant, id: string, random: SeededRandom): Promise<void> {
    const persona = random.nextBoolean(0.4) ? 'mei' : undefined;
    const attributes = {
      queueKey: `${fleet.id} ${persona}`,
      priority: +random.nextBoolean(0.1),
      behavior: pickBehavior(random),
    };
    return runSeatClient(
      this.createClient(id, { kind: 'ticket', ...attributes }, fleet.secret, random),
      random,
      persona,
    );
  }

  private runWalkInIteration({ fleet, queue }: Tenant, id: string, random: SeededRandom) {
    const attributes: RunAttributes = {
      kind: 'entry',
      queueKey: queue.id,
      behavior: pickBehavior(random),
    };
    return runWalkInClient(
      this.createClient(id, attributes, fleet.secret, random),
      random,
      queue.path,
    );
  }

  private runTransferIteration(
    { fleet, transferQueues }: Tenant,
    id: string,
    random: SeededRandom,
  ) {
    const queueIds = transferQueues.map((queue) => queue.id);
    const attributes: RunAttributes = { kind: 'transfer', queueKey: queueIds.join() };
    return runTransferClient(
      this.createClient(id, attributes, fleet.secret, random),
      random,
      queueIds,
    );
  }

  /**
   * `counter` is the run's id, so that the `dequeued` event identifies the request that caused it.
   */
  private async runDequeueIteration({ fleet, queue }: Tenant, id: string, random: SeededRandom) {
    await delay(
      random.nextBoolean(0.02) ? 8000 * random.nextFloat(0, 1) : random.nextFloat(100, 600),
    );
    const client = this.createClient(
      id,
      { kind: 'dequeue', queueKey: queue.id },
      fleet.secret,
      random,
    );
    const path = `${queue.path}/dequeue`;
    await client.retryUntilResponse('dequeue', {
      method: 'POST',
      path,
      body: { counter: id },
      isIdempotent: true,
    });
  }

  private async runPodHeartbeats({ fleet, ttlPodHost }: Tenant, id: string, random: SeededRandom) {
    const client = this.createClient(
      id,
      { kind: 'pod', queueKey: ttlPodHost },
      this.fixture.admin,
      random,
    );
    const body = { seats: this.history.seatsByHost[ttlPodHost], ttl_s: this.history.windowS };
    for (; ; await delay(300)) {
      await client.retryUntilResponse('heartbeat', {
        method: 'PUT',
        path: `${fleet.path}/pods/${ttlPodHost}`,
        body,
      });
    }
  }

  private createClient(
    id: string,
    attributes: RunAttributes,
    { credential }: { credential?: string },
    random: SeededRandom,
  ) {
    const clientRun: ClientRun = {
      id,
      priority: 0,
      behavior: 'complete',
      requests: [],
      ...attributes,
    };
    this.history.clientRuns.push(clientRun);
    const nodeIndex = Math.floor(random.nextFloat(0, this.nodes.length));
    return new RecordingClient(
      clientRun,
      credential!,
      this.nodes,
      nodeIndex,
      this.stopController.signal,
      () => this.getPollBackoffMs(),
    );
  }
}

function pickBehavior(random: SeededRandom): ClientRun['behavior'] {
  const percentile = random.nextFloat(0, 100);
  return percentile < 1
    ? 'stall'
    : percentile < 4
      ? 'abandon'
      : percentile < 15
        ? 'cancel'
        : 'complete';
}
