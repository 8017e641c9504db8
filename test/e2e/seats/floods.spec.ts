import { afterEach, expect, jest, test } from '@jest/globals';
import { ConcurrencyLimiter } from '../../../src/modules/rate-limit/concurrency-limiter.js';
import { LIMITS_BY_REQUEST_CLASS } from '../../../src/modules/rate-limit/workspace-limiter.service.js';
import { RedisService } from '../../../src/infrastructure/redis/redis.service.js';
import { PollBatcherService } from '../../../src/modules/seat-queue/store/poll-batcher.service.js';
import { createFleet, SESSIONS_PATH } from '../../support/fleet.js';
import { getErrorSummary } from '../../support/api.js';
import { createTenant } from '../../support/tenants.js';
import { createQueue } from '../../support/walk-in.js';
import { useTestApp } from '../../support/test-app.js';
import { waitUntil } from '../../support/wait-until.js';

const testApp = useTestApp({ isSingleNode: true });
afterEach(() => void jest.restoreAllMocks());

test("a flood's joins and repeated polls are shed, but not its waiters or another workspace", async () => {
  const fleet = await createFleet(testApp.admin, { pods: {} });
  const neighbour = await fleet.addTenant();
  const { maxRunning } = LIMITS_BY_REQUEST_CLASS.poll;
  const flooder = fleet.secret;
  const [floodedTicket, obedientTicket] = [await fleet.join(), await fleet.join()];
  const readStatus = (ticket: string) => flooder.get(`${SESSIONS_PATH}/queue/${ticket}`);

  // Holds the flood's script calls, as a saturated Redis would.
  const { promise: released, resolve: release }: PromiseWithResolvers<void> =
    Promise.withResolvers();
  const batcher = testApp.server.app.get(PollBatcherService);
  const runPoll = batcher.enqueuePoll.bind(batcher);
  let heldCount = 0;
  jest.spyOn(batcher, 'enqueuePoll').mockImplementation(async (entity, poll, ticketKey) => {
    if (poll.workspace === fleet.workspace.id) {
      heldCount++;
      await released;
    }
    return runPoll(entity, poll, ticketKey);
  });
  const runningPolls = Array.from({ length: maxRunning }, () => readStatus(floodedTicket));
  await waitUntil(() => heldCount === maxRunning);

  expect((await neighbour.secret.post(SESSIONS_PATH, {})).status).toBe(202);
  const obedientPoll = readStatus(obedientTicket);
  const repeatedPolls = Array.from({ length: 20 }, () => readStatus(floodedTicket));
  expect(await getErrorSummary(flooder.post(SESSIONS_PATH, {}))).toBe('503 unavailable');
  expect(await getErrorSummary(Promise.race(repeatedPolls))).toBe('503 unavailable');

  release();
  expect((await obedientPoll).status).toBe(200);
  await Promise.all([...runningPolls, ...repeatedPolls]);
  expect((await flooder.post(SESSIONS_PATH, {})).status).toBe(202);
  expect(await fleet.getStats()).toMatchObject({ waiting: 4 });
});

test.each([
  ['management', (queue) => `${queue.path}/entries`],
  ['user', (queue) => queue.publicPath],
])('a flood of %s requests waits or is shed, and delays no other tenant', async (name, getPath) => {
  const { minBacklogToShed } = LIMITS_BY_REQUEST_CLASS[name];
  const [flooder, neighbour] = [
    await createTenant(testApp.admin),
    await createTenant(testApp.admin),
  ];
  const [floodedQueue, otherQueue] = [
    await createQueue(flooder.secret, { self_join: true }),
    await createQueue(neighbour.secret, { self_join: true }),
  ];

  const { promise: released, resolve: release }: PromiseWithResolvers<void> =
    Promise.withResolvers();
  const redis = testApp.server.app.get(RedisService);
  const runScript = redis.runScript.bind(redis);
  jest.spyOn(redis, 'runScript').mockImplementation(async (script, shard, input) => {
    if (JSON.stringify(input).includes(floodedQueue.id)) await released;
    return runScript(script, shard, input);
  });
  // Without sweeps, every request joins the backlog before any starts above the limit.
  const sweep = jest.spyOn(ConcurrencyLimiter.prototype, 'sweepBacklogs').mockReturnValue();
  const runRequest = jest.spyOn(ConcurrencyLimiter.prototype, 'runRequest');
  const requestCount = minBacklogToShed + 50;
  const replies = Array.from({ length: requestCount }, () =>
    flooder.secret.get(getPath(floodedQueue)),
  );
  await waitUntil(() => runRequest.mock.calls.length === requestCount);

  expect((await neighbour.secret.get(getPath(otherQueue))).status).toBe(200);
  sweep.mockRestore();
  expect(await getErrorSummary(Promise.race(replies))).toBe('503 unavailable');
  release();
  const statuses = (await Promise.all(replies)).map(({ status }) => status);
  expect(statuses.filter((status) => status === 200).length).toBeGreaterThan(minBacklogToShed);
});
