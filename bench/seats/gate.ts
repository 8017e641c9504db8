import { runConcurrently } from '../../test/support/fleet.js';
import { createGate } from '../../test/support/gate.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { hasStatus, runLoad, type Workload } from '../harness/load.js';
import { formatRate, formatRatio, type Results, runInterleaved } from '../harness/measurements.js';
import { createStatusWorkload, populateQueue } from './queue-fixture.js';

const VISITOR_COUNT = 2000;
const LOAD_OPTIONS = { seconds: 1.5 };

/** Measures `verify` over 2,000 sessions, against status polls of as many tickets. */
export async function measureGate(environment: BenchmarkEnvironment): Promise<Results> {
  const { admin, url } = environment.server;
  const { gatePath, createVisitor } = await createGate(admin, { seats: VISITOR_COUNT });
  const requests = await runConcurrently(VISITOR_COUNT, async (index) => {
    const visitor = await createVisitor({ 'x-forwarded-for': `127.0.0.${index % 250}` });
    await visitor.poll();
    const cookie = `${visitor.getCookieHeader().split('; ').at(-1)}`;
    return `GET ${gatePath}/verify HTTP/1.1\r\nHost: localhost\r\nCookie: ${cookie}\r\n\r\n`;
  });
  const verify: Workload = {
    url,
    buildRequest: (index) => requests[index % VISITOR_COUNT] as string,
    isCorrect: (response) => hasStatus(response, 204),
  };
  const { tickets } = await populateQueue(environment, { waiting: VISITOR_COUNT });
  const status = createStatusWorkload(environment, tickets);
  const rates = await runInterleaved(5, {
    status: () => runLoad(status, LOAD_OPTIONS),
    verify: () => runLoad(verify, LOAD_OPTIONS),
  });
  return {
    'Status poll': formatRate(rates.status),
    Verify: formatRatio(rates.verify, rates.status, 'a status poll'),
  };
}
