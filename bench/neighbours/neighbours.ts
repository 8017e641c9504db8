import { type BenchmarkEnvironment, withEnvironment } from '../harness/environment.js';
import { computeMedian, computeQuantile, formatMs, type Results } from '../harness/measurements.js';
import { runOpenLoop } from '../harness/open-loop.js';
import { readResourceUsage } from '../harness/resource-usage.js';
import { selectScenarios } from '../harness/select-scenarios.js';
import { createStatusWorkload, populateQueue } from '../seats/queue-fixture.js';
import { FLOODS } from './floods.js';
import type { NeighbourFactory } from './neighbour.js';
import { createEditsNeighbour, createPersonasNeighbour, createStreamsNeighbour } from './seats.js';
import { createEndpointsNeighbour, createWalkInNeighbour } from './webhooks.js';

const WAITER_COUNT = 10_000;
/** Every waiter polls at the shortest default interval, 3 s. */
const POLLS_PER_S = WAITER_COUNT / 3;
const BASELINE_S = 3;
const MEASURED_S = Number(process.env['NEIGHBOUR_SECONDS'] ?? 12);
const HEAP_LIMIT_FLAG = '--max-old-space-size=512';

/** One scenario for each kind of neighbour. `NEIGHBOURS=walk-in,endpoints` selects some. */
const SCENARIOS: Record<string, NeighbourFactory> = {
  endpoints: (environment) => createEndpointsNeighbour(environment, 204),
  'failing-endpoints': (environment) => createEndpointsNeighbour(environment, 500),
  'walk-in': createWalkInNeighbour,
  personas: createPersonasNeighbour,
  streams: createStreamsNeighbour,
  edits: createEditsNeighbour,
  ...FLOODS,
};

/** Measures one tenant's poll latency beside each neighbour, on a new server with a 512 MB heap. */
export async function measureNeighbours(): Promise<Results> {
  const results: Results = {};
  for (const [name, createNeighbour] of selectScenarios(SCENARIOS, 'NEIGHBOURS')) {
    const { alone, beside } = await withEnvironment(
      (environment) => measureScenario(environment, createNeighbour),
      [HEAP_LIMIT_FLAG],
    );
    results[`Polls before ${name} starts`] = alone;
    results[`Polls beside ${name}`] = beside;
  }
  return results;
}

async function measureScenario(
  environment: BenchmarkEnvironment,
  createNeighbour: NeighbourFactory,
): Promise<Record<'alone' | 'beside', string>> {
  const neighbour = await createNeighbour(environment);
  const { tickets } = await populateQueue(environment, { waiting: WAITER_COUNT });
  const workload = createStatusWorkload(environment, tickets);
  async function measurePolls(seconds: number): Promise<string> {
    const { latenciesMs, failedCount } = await runOpenLoop(workload, {
      ratePerS: POLLS_PER_S,
      seconds,
    });
    return `median ${formatMs(computeMedian(latenciesMs))}, p99 ${formatMs(computeQuantile(latenciesMs, 0.99))}, ${failedCount} failed`;
  }
  await measurePolls(BASELINE_S);
  const alone = await measurePolls(BASELINE_S);

  const signal = AbortSignal.timeout(MEASURED_S * 1000);
  const [polls] = await Promise.all([measurePolls(MEASURED_S), neighbour.start(signal)]);
  const work = await neighbour.describeWork(MEASURED_S);
  const { serverBytes } = await readResourceUsage(environment);
  return { alone, beside: `${polls}; ${work}; RSS ${Math.round(serverBytes / 2 ** 20)} MB` };
}
