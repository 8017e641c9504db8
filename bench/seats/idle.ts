import { setTimeout as delay } from 'node:timers/promises';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { type Results, formatMs } from '../harness/measurements.js';
import { measureCoreUsage, readResourceUsage } from '../harness/resource-usage.js';

/** Skips the first 40 s, in which V8 collects the garbage of start-up. */
export async function measureIdle(environment: BenchmarkEnvironment): Promise<Results> {
  await delay(40_000);
  const cores = await measureCoreUsage(environment, () => delay(30_000));
  const { serverBytes, redisBytes } = await readResourceUsage(environment);
  return {
    'From launch to serving': formatMs(environment.startupMs),
    'Idle memory, with Redis': `${Math.round((serverBytes + redisBytes) / 1e6)} MB`,
    'Idle CPU, with Redis': `${(cores * 100).toFixed(1)}% of a core`,
  };
}
