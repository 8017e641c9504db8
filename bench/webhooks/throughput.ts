import { waitUntil } from '../../test/support/wait-until.js';
import { createEndpoint } from '../../test/support/webhooks.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { type Results, runInterleaved, formatRate, measureMs } from '../harness/measurements.js';
import { type QueueFixture, populateQueue } from '../seats/queue-fixture.js';
import { measureDeliveryMs } from './latency.js';

const DELIVERY_COUNT = 20_000;
const event = 'queue.dropped';

type Endpoint = Awaited<ReturnType<typeof createEndpoint>>;

/** Drains a queue, and waits until every delivery is received and none is pending in the log. */
export async function drainAndAwaitDelivery(
  { hook, listDeliveries }: Endpoint,
  { fleet, tickets }: QueueFixture,
): Promise<void> {
  await measureDeliveryMs(hook, { event, count: tickets.length }, () => fleet.drain());
  await waitUntil(async () => (await listDeliveries('pending')).length === 0);
}

/**
 * Measures deliveries per second to one endpoint, against a sender with one BullMQ job per
 * delivery.
 */
export async function measureThroughput(environment: BenchmarkEnvironment): Promise<Results> {
  const hook = environment.receiver.createEndpoint();
  const sender = await environment.forkServer(new URL('plain-sender.ts', import.meta.url));

  async function measureAnteroom(): Promise<number> {
    const fixture = await populateQueue(environment, { seats: 0, waiting: DELIVERY_COUNT });
    const endpoint = await createEndpoint(fixture.fleet.secret, hook, { events: [event] });
    return (
      (DELIVERY_COUNT * 1000) / (await measureMs(() => drainAndAwaitDelivery(endpoint, fixture)))
    );
  }

  async function measurePlainSender(count: number, isLogged: boolean): Promise<number> {
    const send = (): Promise<unknown> =>
      sender.post(`/?url=${hook.url}&count=${count}&log=${isLogged}`);
    return (count * 1000) / (await measureDeliveryMs(hook, { event, count }, send));
  }

  const rates = await runInterleaved(5, {
    anteroom: measureAnteroom,
    // It syncs to disk for each row, so a smaller count is enough to measure its rate.
    logged: () => measurePlainSender(DELIVERY_COUNT / 10, true),
    unlogged: () => measurePlainSender(DELIVERY_COUNT, false),
  });
  const formatComparison = (rate: number): string =>
    `${formatRate(rate)}; Anteroom is ${(rates.anteroom / rate).toFixed(2)} times that`;
  return {
    'Endpoint deliveries, signed and logged': formatRate(rates.anteroom),
    'A sender with a job and a log row for each': formatComparison(rates.logged),
    'The same with no log': formatComparison(rates.unlogged),
  };
}
