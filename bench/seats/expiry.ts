import { setTimeout as delay } from 'node:timers/promises';
import { SHARDS } from '../../src/infrastructure/redis/shards.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { type Results, formatMs, computeQuantile, measureMs } from '../harness/measurements.js';
import { populateQueue } from './queue-fixture.js';

const WAITING_COUNT = 100_000;
const IDLE_S = 12;

/**
 * Makes 100,000 tickets reach their idle deadline in the same millisecond, as after an outage, and
 * measures how fast they expire while a ticket behind them polls its position.
 */
export async function measureExpiry(environment: BenchmarkEnvironment): Promise<Results> {
  // A constant poll interval gives every ticket the same idle window.
  const settings = { max_retry_after_s: 3 };
  const { fleet } = await populateQueue(environment, { waiting: WAITING_COUNT, settings });
  const ticket = await fleet.join();
  const idleSinceMs = Date.now();
  // `excusedMs` is the stored name of `lastDegradedMs`, from which idle time restarts.
  for (const shard of SHARDS)
    await environment.redis.hset(`${shard}uptime`, 'excusedMs', idleSinceMs);
  await fleet.patch({ idle_s: IDLE_S });

  const dueMs = idleSinceMs + IDLE_S * 1000;
  await delay(dueMs - Date.now() - 1000);
  const pollLatenciesMs: number[] = [];
  let [position, latenessMs] = [Infinity, NaN];
  while (position > 1) {
    const poll = async (): Promise<unknown> =>
      ({ position } = (await fleet.getStatus(ticket)) as { position: number });
    const latencyMs = await measureMs(poll);
    if (Date.now() > dueMs) pollLatenciesMs.push(latencyMs);
    if (position <= WAITING_COUNT / 100) latenessMs ||= Date.now() - dueMs;
    await delay(5);
  }
  return {
    '100,000 tickets expiring at once: p99 lateness': formatMs(latenessMs),
    'A concurrent poll: p99': formatMs(computeQuantile(pollLatenciesMs, 0.99)),
  };
}
