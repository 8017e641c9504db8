import { setTimeout as delay } from 'node:timers/promises';
import { getShard } from '../../src/infrastructure/redis/shards.js';
import { createFleet } from '../../test/support/fleet.js';
import { ConnectionPool } from '../harness/connection-pool.js';
import { type BenchmarkEnvironment, withEnvironment } from '../harness/environment.js';
import { hasStatus } from '../harness/load.js';
import { computeQuantile, formatMs, formatRate, type Results } from '../harness/measurements.js';
import { runOpenLoop } from '../harness/open-loop.js';
import { measureCpuTime } from '../harness/resource-usage.js';
import { createJoinWorkload, populateQueue } from './queue-fixture.js';
import { WaiterCrowd } from './waiter-crowd.js';

const WAITER_COUNT = Number(process.env['WAITERS'] ?? 1_000_000);
const MEASURED_S = Number(process.env['WAITER_SECONDS'] ?? 90);
const BURST_JOIN_COUNT = Number(process.env['BURST_JOINS'] ?? 100_000);
const BURST_S = 10;
const SHORT_QUEUE_LENGTH = 500;
const SEAT_COUNT = 500;
const JOINS_PER_S = 4000;

/** Runs a short queue and then `WAITER_COUNT` waiters, on default settings but for `max_waiting`. */
export async function measureWaiters(environment: BenchmarkEnvironment): Promise<Results> {
  const shortQueue = await withEnvironment((other) => runCrowd(other, SHORT_QUEUE_LENGTH));
  const { seatUse, results } = await runCrowd(environment, WAITER_COUNT);
  const formatPercent = (ratio: number): string => `${(ratio * 100).toFixed(1)}%`;
  return {
    ...results,
    'Seat use': `${formatPercent(seatUse)}; ${formatPercent(shortQueue.seatUse)} with ${SHORT_QUEUE_LENGTH} waiting`,
  };
}

async function runCrowd(
  environment: BenchmarkEnvironment,
  waiterCount: number,
): Promise<{ seatUse: number; results: Results }> {
  const fleet = await createFleet(environment.server.admin, {
    settings: { max_waiting: 1_000_000 },
    pods: { 'pod-a': { seats: SEAT_COUNT } },
  });
  using pool = new ConnectionPool(environment.server.url);
  const crowd = new WaiterCrowd(pool, fleet.secret.credential as string, SEAT_COUNT + waiterCount);

  // A client cannot see a lapse, so this reads the outcomes of the last 256 reservations.
  const historyKey = `${getShard(fleet.id)}${fleet.id}:history:reservations`;
  let [maxLapseCount, maxSampleCount] = [0, 0];
  async function sampleLapses(): Promise<void> {
    const samples = await environment.redis.lrange(historyKey, 0, -1);
    const lapseCount = samples.filter((sample) => sample.includes('lapsed')).length;
    maxLapseCount = Math.max(maxLapseCount, lapseCount);
    maxSampleCount = Math.max(maxSampleCount, samples.length);
  }
  using timers = new DisposableStack();
  timers.use(setInterval(() => void sampleLapses(), 1000));

  crowd.scheduleJoins(JOINS_PER_S);
  timers.use(setInterval(() => crowd.runDueSteps(), 1));
  await delay((waiterCount / JOINS_PER_S + MEASURED_S / 2) * 1000);
  crowd.resetMeasurements();
  const cpu = await measureCpuTime(environment, () => delay(MEASURED_S * 1000));

  const { waiting, reserved } = (await fleet.getStats()) as Record<'waiting' | 'reserved', number>;
  const formatLatency = (percentile: number): string =>
    formatMs(crowd.latenciesUs.percentile(percentile) / 1000);
  const formatCores = (seconds: number): string => (seconds / cpu.elapsedS).toFixed(2);
  return {
    seatUse: crowd.seatedMs / (SEAT_COUNT * crowd.elapsedMs),
    results: {
      'Tickets at the end': (waiting + reserved).toLocaleString('en-US'),
      Polls: `${formatRate((crowd.latenciesUs.count * 1000) / crowd.elapsedMs)}, median ${formatLatency(50)}, p99 ${formatLatency(99)}`,
      Cores: `${formatCores(cpu.serverS)} in Node, ${formatCores(cpu.redisS)} in Redis`,
      'Dropped; told to retry': `${crowd.droppedCount}; ${crowd.rejectedCount}`,
      [`The most lapses among ${maxSampleCount} consecutive reservations`]: maxLapseCount,
    },
  };
}

/** Offers `BURST_JOIN_COUNT` joins within `BURST_S`, and compares the replies with the queue. */
export async function measureBurst(environment: BenchmarkEnvironment): Promise<Results> {
  const fixture = await populateQueue(environment, { waiting: 0 });
  const joins = createJoinWorkload(environment, fixture);
  const { latenciesMs, failedCount } = await runOpenLoop(
    {
      ...joins,
      isCorrect: (response, index) => joins.isCorrect(response, index) || hasStatus(response, 503),
    },
    { ratePerS: BURST_JOIN_COUNT / BURST_S, seconds: BURST_S, drainTimeoutMs: 60_000 },
  );
  const acceptedCount = fixture.tickets.length;
  const { waiting } = (await fixture.fleet.getStats()) as { waiting: number };
  return {
    [`Of ${BURST_JOIN_COUNT} joins in ${BURST_S} s: accepted; told to retry`]: `${acceptedCount}; ${BURST_JOIN_COUNT - acceptedCount - failedCount}`,
    'Unanswered or failed; accepted but not waiting': `${failedCount}; ${acceptedCount - waiting}`,
    'Join latency, p99': formatMs(computeQuantile(latenciesMs, 0.99)),
  };
}
