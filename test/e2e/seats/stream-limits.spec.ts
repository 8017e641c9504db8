import { expect, jest, test } from '@jest/globals';
import { QueueStatusService } from '../../../src/modules/seat-queue/queue-status/queue-status.service.js';
import { Api } from '../../support/api.js';
import { openEventStream } from '../../support/event-stream.js';
import { createFleet, runConcurrently, SESSIONS_PATH } from '../../support/fleet.js';
import { useTestApp } from '../../support/test-app.js';
import { waitUntil } from '../../support/wait-until.js';

const testApp = useTestApp();

async function createTicket() {
  const fleet = await createFleet(testApp.admin, { pods: {} });
  const ticket = await fleet.join();
  // The stream limit applies to each node.
  const api = new Api(() => testApp.server.url, fleet.api.credential);
  return { fleet, ticket, api, path: `${SESSIONS_PATH}/queue/${ticket}/events` };
}

test('a ticket has at most 10 streams, and one read serves all of them', async () => {
  const { fleet, ticket, api, path } = await createTicket();
  const responses = await runConcurrently(15, () => openEventStream(api, path));
  const streams = responses.filter(({ status }) => status === 200);
  expect([streams.length, responses.filter(({ status }) => status === 429).length]).toEqual([
    10, 5,
  ]);

  streams.pop()!.close();
  await waitUntil(async () => (await fetchHead(api, path)).status === 200);

  const getStatus = jest.spyOn(testApp.server.app.get(QueueStatusService), 'getStatus');
  await fleet.cancel(ticket);
  await Promise.all(streams.map((stream) => stream.waitForEnd()));
  const statuses = await Promise.all(getStatus.mock.results.map(({ value }) => value));
  const expiredReads = statuses.filter(
    (status) => (status as { state: string }).state === 'expired',
  );
  // A periodic read may coincide with the one that the cancel causes.
  expect(expiredReads.length).toBeLessThanOrEqual(2);
  expect(streams.map(({ events }) => events.at(-1).state)).toEqual(Array(9).fill('expired'));
});

test('a stream forbids transformation, and its HEAD is answered at once', async () => {
  const { api, path } = await createTicket();
  for (const streamPath of [path, '/api/v1/webhook-listener']) {
    const { status, headers } = await fetchHead(api, streamPath);
    expect([status, headers.get('cache-control')]).toEqual([200, 'no-store, no-transform']);
  }
});

function fetchHead(api: Api, path: string) {
  const headers = { authorization: `Bearer ${api.credential}` };
  return fetch(api.baseUrl() + path, { method: 'HEAD', headers });
}
