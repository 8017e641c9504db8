import { createFleet, type Fleet, SESSIONS_PATH } from '../../test/support/fleet.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { hasStatus, formatRequest, runLoad, type Workload } from '../harness/load.js';

/** Timeouts long enough that no ticket expires in one queue while another is being measured. */
export const LONG_TIMEOUT_SETTINGS = { idle_s: 3600, notify_idle_s: 3600, max_waiting: 1_000_000 };
const TICKET_PATTERN = /"queue_ticket":"([\w-]+)"/;
/** A prime stride through the tickets, so that consecutive polls are far apart in the queue. */
const STRIDE = 7919;

export interface QueuedTicket {
  key: string;
  ticket: string;
}

export interface QueueFixture {
  fleet: Fleet;
  key: string;
  tickets: QueuedTicket[];
}

interface QueueOptions {
  seats?: number;
  waiting: number;
  body?: object;
  settings?: object;
}

/** Creates a fleet with every seat occupied and `waiting` tickets queued. */
export async function populateQueue(
  environment: BenchmarkEnvironment,
  options: QueueOptions,
): Promise<QueueFixture> {
  const { seats = 200, waiting, body = {}, settings } = options;
  const fleetOptions = {
    settings: { ...LONG_TIMEOUT_SETTINGS, ...settings },
    pods: { 'pod-a': { seats } },
  };
  const fleet = await createFleet(environment.server.admin, fleetOptions);
  const fixture: QueueFixture = { fleet, key: fleet.secret.credential as string, tickets: [] };
  const count = seats + waiting;
  await runLoad(createJoinWorkload(environment, fixture, body), {
    count,
    connections: Math.min(64, count),
  });
  if (fixture.tickets.length !== waiting)
    throw new Error(`Expected ${waiting} queued tickets, got ${fixture.tickets.length}.`);
  return fixture;
}

/** A join workload. Each new ticket is appended to the fixture's `tickets`. */
export function createJoinWorkload(
  { server }: BenchmarkEnvironment,
  { key, tickets }: QueueFixture,
  body: object = {},
): Workload {
  const request = formatRequest('POST', SESSIONS_PATH, key, body);
  return {
    url: server.url,
    buildRequest: () => request,
    isCorrect(response) {
      const ticket = TICKET_PATTERN.exec(response)?.[1];
      // Copies the id, because a sliced string would retain the whole response.
      return (
        ticket !== undefined && tickets.push({ key, ticket: Buffer.from(ticket).toString() }) > 0
      );
    },
  };
}

function createPollWorkload(
  environment: BenchmarkEnvironment,
  tickets: QueuedTicket[],
  status: number,
  buildPoll: (ticket: QueuedTicket) => string,
): Workload {
  // Requests are built in advance, because the load generator shares the CPU with the server.
  const requests = tickets.map((_, index) =>
    Buffer.from(buildPoll(tickets[(index * STRIDE) % tickets.length] as QueuedTicket)).toString(),
  );
  return {
    url: environment.server.url,
    buildRequest: (index) => requests[index % requests.length] as string,
    isCorrect: (response) => hasStatus(response, status) && response.includes('"state":"waiting"'),
  };
}

export function createStatusWorkload(
  environment: BenchmarkEnvironment,
  tickets: QueuedTicket[],
): Workload {
  return createPollWorkload(environment, tickets, 200, ({ key, ticket }) =>
    formatRequest('GET', `${SESSIONS_PATH}/queue/${ticket}`, key),
  );
}

export function createMintWorkload(
  environment: BenchmarkEnvironment,
  tickets: QueuedTicket[],
  body: object = {},
): Workload {
  const placeholder = 'x'.repeat(36);
  const request = formatRequest('POST', SESSIONS_PATH, tickets[0]?.key, {
    queue_ticket: placeholder,
    ...body,
  });
  const [before, after] = request.split(placeholder);
  return createPollWorkload(
    environment,
    tickets,
    202,
    ({ ticket }) => `${before}${ticket}${after}`,
  );
}
