import pLimit from 'p-limit';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { type Results, runInterleaved, formatRate, formatRatio } from '../harness/measurements.js';
import { runLoad } from '../harness/load.js';
import { populateQueue, createStatusWorkload } from './queue-fixture.js';

const LOAD_OPTIONS = { seconds: 1.5 };

/** Measures whether poll cost is constant at a million tickets, and across thousands of tenants. */
export async function measureScale(environment: BenchmarkEnvironment): Promise<Results> {
  const shortQueue = createStatusWorkload(
    environment,
    (await populateQueue(environment, { waiting: 1000 })).tickets,
  );
  const tenants = await pLimit(8).map(Array(2000).keys(), () =>
    populateQueue(environment, { seats: 1, waiting: 10 }),
  );
  const manyTenants = createStatusWorkload(
    environment,
    tenants.flatMap(({ tickets }) => tickets),
  );
  const longQueue = createStatusWorkload(
    environment,
    (await populateQueue(environment, { waiting: 1_000_000 })).tickets,
  );

  const rates = await runInterleaved(5, {
    few: () => runLoad(shortQueue, LOAD_OPTIONS),
    million: () => runLoad(longQueue, LOAD_OPTIONS),
    spread: () => runLoad(manyTenants, LOAD_OPTIONS),
  });
  return {
    'Status poll, 1,000 waiting': formatRate(rates.few),
    '1,000,000 waiting': formatRatio(rates.million, rates.few, 'that'),
    '2,000 workspaces and fleets, 10 waiting in each': formatRatio(rates.spread, rates.few, 'that'),
  };
}
