import { setTimeout as delay } from 'node:timers/promises';
import { createFleet } from '../../test/support/fleet.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { runLoad } from '../harness/load.js';
import { formatMs, formatRate, measureMs, type Results } from '../harness/measurements.js';
import { createJoinWorkload, LONG_TIMEOUT_SETTINGS, type QueueFixture } from './queue-fixture.js';

const WAITING_COUNT = 200_000;
const SEAT_COUNT = 2000;
const OPENING_DELAY_MS = 3000;
const MEASURED_MS = 5000;

/** Opens a fleet with 200,000 in its pre-queue. It has no rate, so that all seats are due at once. */
export async function measureLaunch(environment: BenchmarkEnvironment): Promise<Results> {
  const { server, redis } = environment;
  const fleet = await createFleet(server.admin, {
    settings: { ...LONG_TIMEOUT_SETTINGS, opens_at: new Date(Date.now() + 3_600_000) },
    pods: { 'pod-a': { seats: SEAT_COUNT } },
  });
  const fixture: QueueFixture = { fleet, key: fleet.secret.credential as string, tickets: [] };
  const joinMs = await measureMs(() =>
    runLoad(createJoinWorkload(environment, fixture), { count: WAITING_COUNT, connections: 64 }),
  );

  const opensAtMs = Date.now() + OPENING_DELAY_MS;
  await fleet.patch({ opens_at: new Date(opensAtMs) });
  await delay(opensAtMs - Date.now() - 500);
  await redis.config('SET', 'slowlog-log-slower-than', 200, 'slowlog-max-len', 100_000);
  await redis.slowlog('RESET');
  let [firstMs, lastMs] = [NaN, NaN];
  while (Date.now() < opensAtMs + MEASURED_MS && !lastMs) {
    const { reserved } = (await fleet.getStats()) as { reserved: number };
    if (reserved > 0) firstMs ||= Date.now() - opensAtMs;
    if (reserved === SEAT_COUNT) lastMs = Date.now() - opensAtMs;
    await delay(5);
  }
  const slowLog = (await redis.slowlog('GET', -1)) as [number, number, number][];
  return {
    'Joins before the opening': formatRate((fixture.tickets.length * 1000) / joinMs),
    '200,000 waiting: slowest script at the opening': formatMs(
      Math.max(0, ...slowLog.map(([, , durationUs]) => durationUs / 1000)),
    ),
    'From opens_at to the first reservation': formatMs(firstMs),
    'From opens_at to the 2,000th': formatMs(lastMs),
  };
}
