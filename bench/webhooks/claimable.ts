import { setTimeout as delay } from 'node:timers/promises';
import { createFleet, runConcurrently } from '../../test/support/fleet.js';
import { MockEndpoint } from '../../test/support/receiver.js';
import { createEndpoint } from '../../test/support/webhooks.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import {
  type Results,
  runInterleaved,
  computeMedian,
  formatMs,
  computeQuantile,
} from '../harness/measurements.js';
import { measureDeliveryMs } from './latency.js';

const CLAIMABLE = { event: 'queue.claimable' };
const WARM_UP_ROUNDS = 300;
const HANGING = { receiverCount: 100, backlogSize: 100 };
/** Longer than an attempt's timeout, so that timeouts are included. */
const SAMPLE_MS = 6000;

/**
 * Returns a function that releases a fleet's only seat and measures the latency of the next
 * ticket's `queue.claimable`.
 */
async function createLatencyProbe({
  server,
  receiver,
}: BenchmarkEnvironment): Promise<() => Promise<number>> {
  const fleet = await createFleet(server.admin);
  const endpoint = receiver.createEndpoint();
  let session: unknown = await fleet.mint();
  async function measureLatency(): Promise<number> {
    const ticket = await fleet.join({ notify: { url: endpoint.url, secret: 'secret' } });
    const latencyMs = await measureDeliveryMs(endpoint, CLAIMABLE, () => fleet.endSession(session));
    session = await fleet.poll(ticket);
    return latencyMs;
  }
  for (let round = 0; round < WARM_UP_ROUNDS; round++) await measureLatency();
  return measureLatency;
}

/** The latency from releasing a seat to receiving the webhook, interleaved with a bare relay. */
export async function measureClaimable(environment: BenchmarkEnvironment): Promise<Results> {
  const measureLatency = await createLatencyProbe(environment);
  const relay = await environment.forkServer(new URL('bare-relay.ts', import.meta.url));
  const endpoint = environment.receiver.createEndpoint();
  const measureRelayLatency = (): Promise<number> =>
    measureDeliveryMs(endpoint, CLAIMABLE, () => relay.delete(`/?url=${endpoint.url}`));
  for (let round = 0; round < WARM_UP_ROUNDS; round++) await measureRelayLatency();

  const { anteroom, bare } = await runInterleaved(1000, {
    anteroom: measureLatency,
    bare: measureRelayLatency,
  });
  return {
    'A bare server that turns a request into an HTTPS POST': formatMs(bare),
    'Seat freed to queue.claimable received': `${formatMs(anteroom)}, ${(anteroom / bare).toFixed(2)} times that`,
  };
}

/**
 * The same latency on an idle server, and while other workspaces' receivers hang with a backlog.
 */
export async function measureIsolation(environment: BenchmarkEnvironment): Promise<Results> {
  const { admin } = environment.server;
  const measureLatency = await createLatencyProbe(environment);
  async function sampleLatency(): Promise<string> {
    const samples: number[] = [];
    for (const untilMs = Date.now() + SAMPLE_MS; Date.now() < untilMs; await delay(5)) {
      samples.push(await measureLatency());
    }
    return `median ${formatMs(computeMedian(samples))}, p99 ${formatMs(computeQuantile(samples, 0.99))}`;
  }

  const backlogFleet = await createFleet(admin, { pods: {}, settings: { idle_s: 3600 } });
  const hanging = await environment.forkServer(new URL('hanging-receiver.ts', import.meta.url));
  for (let index = 0; index < HANGING.receiverCount; index++) {
    const tenant = await backlogFleet.addTenant();
    const endpoint = new MockEndpoint(`${hanging.baseUrl().replace('http', 'https')}/${index}`);
    await createEndpoint(tenant.secret, endpoint, { events: ['queue.dropped'] });
    await runConcurrently(HANGING.backlogSize, () => tenant.join());
  }
  const idleLatency = await sampleLatency();
  await backlogFleet.drain();
  const loadedLatency = await sampleLatency();
  const { text } = await admin.get('/metrics');
  return {
    'queue.claimable on an idle server': idleLatency,
    'While 100 receivers of other workspaces hang': loadedLatency,
    'Deliveries still waiting on those': Number(/_deliveries_waiting (\d+)/.exec(text)?.[1]),
  };
}
