import { fork } from 'node:child_process';
import { once } from 'node:events';
import { SESSIONS_PATH } from '../../test/support/fleet.js';
import { createQueue } from '../../test/support/walk-in.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { formatRequest } from '../harness/load.js';
import { formatRate } from '../harness/measurements.js';
import { populateQueue, type QueueFixture } from '../seats/queue-fixture.js';
import type { FloodOptions, FloodResult } from './flood-client.js';
import type { Neighbour, NeighbourFactory } from './neighbour.js';

type RequestBuilder = (fixture: QueueFixture) => string | Promise<string>;
type FloodShape = Omit<FloodOptions, 'port' | 'request'>;

const MANY_CONNECTIONS: FloodShape = { connectionCount: 1000, pipelineDepth: 1 };

const buildPoll: RequestBuilder = ({ key, tickets }) =>
  formatRequest('GET', `${SESSIONS_PATH}/queue/${tickets[0]?.ticket}`, key);

/** Tenants that ignore `retry_after`, and repeat one request as fast as it is answered. */
export const FLOODS: Record<string, NeighbourFactory> = {
  'poll-flood': defineFlood(buildPoll),
  pipelining: defineFlood(buildPoll, { connectionCount: 32, pipelineDepth: 128 }),
  'connection-flood': defineFlood(buildPoll, { ...MANY_CONNECTIONS, reconnects: true }),
  'join-flood': defineFlood(({ key }) => formatRequest('POST', SESSIONS_PATH, key, {})),
  'list-flood': defineFlood(({ key }) =>
    formatRequest('GET', `${SESSIONS_PATH}/queue?limit=200`, key),
  ),
  'edit-flood': defineFlood(async ({ fleet, key }) => {
    const { path } = await createQueue(fleet.secret);
    return formatRequest('PATCH', path, key, { name: 'Edited' });
  }),
  'walk-in-flood': defineFlood(async ({ fleet, key }) => {
    const { path } = await createQueue(fleet.secret, { max_entries: 10_000 });
    return formatRequest('POST', `${path}/entries`, key, {});
  }),
};

function defineFlood(buildRequest: RequestBuilder, shape = MANY_CONNECTIONS): NeighbourFactory {
  return async (environment: BenchmarkEnvironment): Promise<Neighbour> => {
    const request = await buildRequest(await populateQueue(environment, { waiting: 1000 }));
    const port = Number(new URL(environment.server.url).port);
    const child = fork(new URL('flood-client.ts', import.meta.url), {
      execArgv: ['--import', 'tsx'],
    });
    return {
      start: () => void child.send({ port, request, ...shape } satisfies FloodOptions),
      async describeWork(elapsedS) {
        child.send('stop');
        const [counts] = (await once(child, 'message')) as [FloodResult];
        return Object.entries(counts)
          .map(([status, count]) => `status ${status} ${formatRate(count / elapsedS)}`)
          .join(', ');
      },
    };
  };
}
