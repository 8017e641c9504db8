import { SESSIONS_PATH } from '../../test/support/fleet.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { type Results, formatMs, formatRate, measureMs } from '../harness/measurements.js';
import { hasStatus, formatRequest, runLoad } from '../harness/load.js';
import { populateQueue, createMintWorkload } from './queue-fixture.js';

const SEAT_COUNT = 20_000;
const WAITING_COUNT = 100_000;
const SESSION_ID_PATTERN = /"session_id":"(\w+)"/;

/**
 * Measures the operations that advance a long queue: new seats, claims, session ends and a drain.
 */
export async function measureOperations(environment: BenchmarkEnvironment): Promise<Results> {
  const { fleet, key, tickets } = await populateQueue(environment, {
    seats: 0,
    waiting: SEAT_COUNT,
  });
  const joinRequest = formatRequest('POST', SESSIONS_PATH, key, {});
  const { url } = environment.server;
  await runLoad(
    { url, buildRequest: () => joinRequest, isCorrect: () => true },
    { count: WAITING_COUNT },
  );
  const reserveMs = await measureMs(() => fleet.putPod('pod-a', { seats: SEAT_COUNT }));

  const sessionIds: string[] = [];
  const isSeated = (response: string): boolean =>
    sessionIds.push(SESSION_ID_PATTERN.exec(response)?.[1] ?? '') > 0 && hasStatus(response, 201);
  const claimRate = await runLoad(
    { ...createMintWorkload(environment, tickets), isCorrect: isSeated },
    { count: SEAT_COUNT },
  );
  const endRate = await runLoad(
    {
      url,
      buildRequest: (index) =>
        formatRequest('DELETE', `${SESSIONS_PATH}/${sessionIds[index]}`, key),
      isCorrect: (response) => hasStatus(response, 204),
    },
    { count: SEAT_COUNT },
  );
  const statsMs = await measureMs(() => fleet.getStats());
  const drainMs = await measureMs(() => fleet.drain());

  return {
    'Reserving 20,000 new seats': formatMs(reserveMs),
    Claims: formatRate(claimRate),
    'Ended sessions, each reassigning its seat': formatRate(endRate),
    "Reading the fleet's stats": formatMs(statsMs),
    'Draining 100,000 tickets': formatMs(drainMs),
  };
}
