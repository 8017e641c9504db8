import { type Api, expectSuccess } from '../test/support/api.js';
import { createEndpoint } from '../test/support/webhooks.js';
import type { BenchmarkEnvironment } from './harness/environment.js';
import { type Results, runInterleaved, formatMs, measureMs } from './harness/measurements.js';
import { hasStatus, formatRequest, runLoad } from './harness/load.js';
import { populateQueue } from './seats/queue-fixture.js';
import { drainAndAwaitDelivery } from './webhooks/throughput.js';

const ROW_COUNT = 100_000;
const ACCOUNTS_PATH = '/api/v1/admin/accounts';

type Page = { data: unknown[]; next_cursor: string | null };

/** Pages through a list, then measures the latency of its first and last pages. */
export async function measurePagination(api: Api, path: string): Promise<string> {
  const getPage = (cursor: string): Promise<Page> =>
    expectSuccess(api.get(`${path}?limit=200&cursor=${cursor}`));
  let [lastCursor, rowCount] = ['', 0];
  for (let next: string | null = ''; next !== null;) {
    const { data, next_cursor } = await getPage((lastCursor = next));
    [rowCount, next] = [rowCount + data.length, next_cursor];
  }
  const { first, last } = await runInterleaved(31, {
    first: () => measureMs(() => getPage('')),
    last: () => measureMs(() => getPage(lastCursor)),
  });
  return `first ${formatMs(first)}, last ${formatMs(last)}, of ${rowCount.toLocaleString('en-US')} rows`;
}

export async function measureLists(environment: BenchmarkEnvironment): Promise<Results> {
  const { url, admin } = environment.server;
  const request = formatRequest('POST', ACCOUNTS_PATH, admin.credential, { name: 'An account' });
  const isCorrect = (response: string): boolean => hasStatus(response, 201);
  await runLoad({ url, buildRequest: () => request, isCorrect }, { count: ROW_COUNT - 1 });

  const fixture = await populateQueue(environment, { seats: 0, waiting: ROW_COUNT });
  const endpoint = await createEndpoint(
    fixture.fleet.secret,
    environment.receiver.createEndpoint(),
  );
  await drainAndAwaitDelivery(endpoint, fixture);

  return {
    'A page of accounts': await measurePagination(admin, ACCOUNTS_PATH),
    'A page of the delivery log': await measurePagination(
      fixture.fleet.secret,
      `${endpoint.path}/deliveries`,
    ),
  };
}
