import { SESSIONS_PATH } from '../../test/support/fleet.js';
import { MockEndpoint } from '../../test/support/receiver.js';
import { createEndpoint } from '../../test/support/webhooks.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { formatRequest } from '../harness/load.js';
import { formatRate } from '../harness/measurements.js';
import { populateQueue } from '../seats/queue-fixture.js';
import { connectAll } from '../seats/streams.js';
import { type Neighbour, repeatStep } from './neighbour.js';
import { startReceiver } from './webhooks.js';

const PERSONA_COUNT = 256;
const STREAM_COUNT = 10_000;

/** 20,000 waiting for a persona, and a pod that alternates between all 256 personas and half. */
export async function createPersonasNeighbour(
  environment: BenchmarkEnvironment,
): Promise<Neighbour> {
  const personas = Array.from({ length: PERSONA_COUNT }, (_, index) => `persona-${index}`);
  const body = { persona: personas[0] };
  const { fleet } = await populateQueue(environment, { seats: 0, waiting: 20_000, body });
  return countSteps('pod changes', (index) =>
    fleet.putPod('pod-b', {
      seats: 1,
      personas: personas.slice((index % 2) * (PERSONA_COUNT / 2)),
    }),
  );
}

/** 10,000 event streams, on a queue that moves ten times a second. */
export async function createStreamsNeighbour(
  environment: BenchmarkEnvironment,
): Promise<Neighbour> {
  const settings = { max_retry_after_s: 3 };
  const { fleet, key, tickets } = await populateQueue(environment, {
    waiting: STREAM_COUNT,
    settings,
  });
  const requests = tickets.map(({ ticket }) =>
    formatRequest('GET', `${SESSIONS_PATH}/queue/${ticket}/events`, key),
  );
  let byteCount = 0;
  for (const socket of await connectAll(environment, requests)) {
    socket.on('data', ({ length }) => (byteCount += length)).on('error', () => undefined);
  }
  return {
    start(signal) {
      byteCount = 0;
      return repeatStep(() => fleet.cancel(tickets.shift()?.ticket as string), 100, signal);
    },
    describeWork: (elapsedS) => `streamed bytes ${formatRate(byteCount / elapsedS)}`,
  };
}

/** 100,000 waiting, and alternating edits that each make Redis visit every one of them. */
export async function createEditsNeighbour(environment: BenchmarkEnvironment): Promise<Neighbour> {
  const { fleet } = await populateQueue(environment, { waiting: 100_000 });
  const hook = new MockEndpoint(await startReceiver(environment, 204));
  const endpoint = await createEndpoint(fleet.secret, hook, { events: ['session.ended'] });
  return countSteps('edits', (index) =>
    Promise.all([
      endpoint.patch({ events: [index % 2 === 0 ? 'queue.position' : 'session.ended'] }),
      fleet.patch({ idle_s: 3599 - index }),
    ]),
  );
}

function countSteps(name: string, runStep: (index: number) => Promise<unknown>): Neighbour {
  let stepCount = 0;
  return {
    start: (signal) => repeatStep(() => runStep(stepCount++), 0, signal),
    describeWork: () => `${stepCount} ${name}`,
  };
}
