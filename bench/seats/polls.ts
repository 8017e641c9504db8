import type { BenchmarkEnvironment } from '../harness/environment.js';
import { type Results, runInterleaved, formatRate, formatRatio } from '../harness/measurements.js';
import { startBaselineServer } from '../harness/baseline.js';
import { runLoad } from '../harness/load.js';
import { measureCpuTime, readResourceUsage } from '../harness/resource-usage.js';
import {
  populateQueue,
  createJoinWorkload,
  createMintWorkload,
  createStatusWorkload,
} from './queue-fixture.js';

const WAITING_COUNT = 100_000;
const LOAD_OPTIONS = { seconds: 1.5 };

/** Measures polls and joins with 100,000 waiting and 200 seats occupied, against a bare server. */
export async function measurePolls(environment: BenchmarkEnvironment): Promise<Results> {
  const before = await readResourceUsage(environment);
  const pollFixture = await populateQueue(environment, { waiting: WAITING_COUNT });
  const bytesPerTicket =
    ((await readResourceUsage(environment)).redisBytes - before.redisBytes) / WAITING_COUNT;
  const body = {
    notify: { url: environment.receiver.createEndpoint().url, secret: 'whsec_benchmark' },
  };
  const notifyFixture = await populateQueue(environment, { waiting: WAITING_COUNT, body });
  const joinFixture = await populateQueue(environment, { waiting: WAITING_COUNT });

  const baseline = await startBaselineServer();
  const status = createStatusWorkload(environment, pollFixture.tickets);
  const mint = createMintWorkload(environment, pollFixture.tickets);
  const notifyMint = createMintWorkload(environment, notifyFixture.tickets, body);
  const rates = await runInterleaved(5, {
    baseline: () => runLoad(baseline, LOAD_OPTIONS),
    status: () => runLoad(status, LOAD_OPTIONS),
    mint: () => runLoad(mint, LOAD_OPTIONS),
    notifyMint: () => runLoad(notifyMint, LOAD_OPTIONS),
    join: () => runLoad(createJoinWorkload(environment, joinFixture), LOAD_OPTIONS),
  });
  baseline.stop();
  const cpu = await measureCpuTime(environment, () => runLoad(status, { count: WAITING_COUNT }));
  const formatPerPoll = (seconds: number): string =>
    `${Math.round((seconds * 1e6) / WAITING_COUNT)} µs`;

  return {
    'Baseline: a bare node:http server': formatRate(rates.baseline),
    'Status poll': formatRatio(rates.status, rates.baseline, 'the baseline'),
    'Mint poll': formatRatio(rates.mint, rates.baseline, 'the baseline'),
    'Mint poll with notify': formatRatio(rates.notifyMint, rates.baseline, 'the baseline'),
    Join: formatRatio(rates.join, rates.baseline, 'the baseline'),
    'CPU time for a status poll': `${formatPerPoll(cpu.serverS)} in Node, ${formatPerPoll(cpu.redisS)} in Redis`,
    'Redis memory per ticket without notify': `${Math.round(bytesPerTicket)} bytes`,
  };
}
