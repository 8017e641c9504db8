// The migration of Redis from the released build's layout. MIGRATION_TICKETS sets the queue's length.
import { rmSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { formatRequest, runLoad } from '../../bench/harness/load.js';
import { getShard, SHARDS } from '../../src/infrastructure/redis/shards.js';
import { Api } from '../support/api.js';
import { withoutContractChecks } from '../support/contract.js';
import { ADMIN_KEY, createTestEnvironment } from '../support/environment.js';
import { createFleet, getTicketStatuses, SESSIONS_PATH } from '../support/fleet.js';
import { launch, type ServerProcess, startProcess } from '../support/process.js';
import { type RedisServer, startRedis } from '../support/redis.js';
import { buildRelease } from '../support/released-build.js';
import { describeWithRelease } from './describe-with-release.js';

const TICKET_COUNT = Number(process.env.MIGRATION_TICKETS ?? 20_000);
const SAMPLE_COUNT = 10;
const TIMEOUT_MS = 120_000 + TICKET_COUNT;
const PERSONAS = [...'abcd'];

describeWithRelease('the migration of Redis', () => {
  const cleanup = new AsyncDisposableStack();
  let env: Record<string, string | undefined>;
  let redis: RedisServer;
  let server: ServerProcess;
  let queue: Awaited<ReturnType<typeof createQueue>>;

  /** Two workspaces: one with a session, a reservation and most tickets; one that uses personas. */
  async function createQueue() {
    const fleet = await createFleet(new Api(() => server.url, ADMIN_KEY), {
      settings: { idle_s: 3600, claim_window_s: 3600, max_waiting: 1_000_000 },
      pods: { 'pod-a': { seats: 2 }, 'pod-idle': { seats: 1, personas: ['x'] } },
    });
    const neighbour = await fleet.addTenant();
    const [session, endedSession] = [await fleet.mint(), await fleet.mint()];
    const reservedTicket = await fleet.join();
    await fleet.endSession(endedSession);
    await fleet.putPod('pod-personas', { seats: 0, personas: PERSONAS });

    const request = formatRequest('POST', SESSIONS_PATH, fleet.secret.credential, {});
    const workload = { url: server.url, buildRequest: () => request, isCorrect: () => true };
    const [tickets, neighbourTickets]: string[][] = [[], []];
    for (let index = 0; index < SAMPLE_COUNT; index++) {
      await runLoad(workload, { count: TICKET_COUNT / SAMPLE_COUNT - 2 });
      tickets.push(await fleet.join());
      neighbourTickets.push(await neighbour.join({ persona: PERSONAS[index % PERSONAS.length] }));
    }
    await fleet.patch({ paused: true });
    await fleet.putPod('pod-personas', { seats: 1 });
    return { fleet, neighbour, session, reservedTicket, tickets, neighbourTickets };
  }

  async function expectStartToFail(message: RegExp) {
    // A node with its own DATA_DIR and database, as the released build locks the directory.
    const nodeEnv: typeof env = { ...(await createTestEnvironment()), REDIS_URL: redis.url };
    cleanup.defer(() => rmSync(nodeEnv.DATA_DIR!, { recursive: true, force: true }));
    const node = cleanup.adopt(
      launch(nodeEnv),
      async (launched) => void (await launched.stop('SIGKILL')),
    );
    expect(await node.exited).toBe(1);
    expect(node.output()).toMatch(message);
  }

  beforeAll(async () => {
    redis = cleanup.adopt(await startRedis(), (started) => started.remove());
    env = { ...(await createTestEnvironment()), REDIS_URL: redis.url, LOG_LEVEL: 'warn' };
    cleanup.defer(() => rmSync(env.DATA_DIR!, { recursive: true, force: true }));
    server = await startProcess(env, { mainPath: await buildRelease() });
    cleanup.defer(async () => void (await server.stop()));
    await withoutContractChecks(async () => void (queue = await createQueue()));
  }, TIMEOUT_MS);
  afterAll(() => cleanup.disposeAsync());

  test('is refused while an older node runs, which keeps serving', async () => {
    await expectStartToFail(/older release is using this Redis.*Stop every older node/);
    await withoutContractChecks(async () => {
      expect(await getTicketStatuses(queue.fleet, queue.reservedTicket)).toEqual(['claimable 1']);
    });
  }, 60_000);

  test(
    "keeps each workspace's order, reservation and session, although it is killed halfway",
    async () => {
      const { fleet, neighbour, session, reservedTicket, tickets, neighbourTickets } = queue;
      const countUnmigrated = () =>
        redis.client.zcard(`${getShard(fleet.id)}${fleet.id}:waiting:plain`);
      await server.stop();
      const initialCount = await countUnmigrated();
      const killedNode = launch(env);
      while ((await countUnmigrated()) === initialCount)
        expect(killedNode.child.exitCode).toBeNull();
      await killedNode.stop('SIGKILL');
      expect(await countUnmigrated()).toBeGreaterThan(0);

      server = await startProcess(env);
      if (process.env.MIGRATION_TICKETS) console.info(server.output());
      expect(await fleet.getStats()).toMatchObject({
        seated: 1,
        reserved: 1,
        waiting: TICKET_COUNT,
      });
      expect(await getTicketStatuses(fleet, reservedTicket, ...tickets)).toEqual([
        'claimable 1',
        ...tickets.map(
          (_, index) => `waiting ${1 + (index + 1) * (TICKET_COUNT / SAMPLE_COUNT - 1)}`,
        ),
      ]);
      const neighbourStatuses = neighbourTickets.map((_, index) => `waiting ${index + 1}`);
      expect(await getTicketStatuses(neighbour, ...neighbourTickets)).toEqual(neighbourStatuses);
      expect(await fleet.isLive(session)).toBe(true);
      expect(await fleet.poll(reservedTicket)).toMatchObject({ status: 'ready' });

      // Without a pod for any persona, positions and seats come from the migrated persona indexes.
      await fleet.putPod('pod-a', { draining: true });
      expect(await getTicketStatuses(neighbour, ...neighbourTickets)).toEqual(neighbourStatuses);
      await fleet.patch({ paused: false });
      expect(await neighbour.poll(neighbourTickets[0])).toMatchObject({ pod_host: 'pod-personas' });
      expect(await neighbour.mint({ persona: 'x' })).toMatchObject({ pod_host: 'pod-idle' });
    },
    TIMEOUT_MS,
  );

  test('a build refuses a format that is newer than it knows', async () => {
    await server.stop();
    await redis.client.set(`${SHARDS[0]}format`, 3);
    await expectStartToFail(/data format 3, and this build supports up to 2/);
  }, 60_000);
});
