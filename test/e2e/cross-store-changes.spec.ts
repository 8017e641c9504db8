import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { Like } from 'typeorm';
import { DatabaseService } from '../../src/infrastructure/database/database.service.js';
import { PendingTaskEntity } from '../../src/infrastructure/pending-tasks/pending-task.entity.js';
import { PendingTasksService } from '../../src/infrastructure/pending-tasks/pending-tasks.service.js';
import { AccountEntity, createAccount } from '../../src/modules/accounts/account.entity.js';
import { FleetRepository } from '../../src/modules/fleet-config/fleet.repository.js';
import { FleetStateStore } from '../../src/modules/seat-queue/store/fleet-state.store.js';
import { type Api, expectSuccess } from '../support/api.js';
import { createFleet, type Fleet, getTicketStatuses } from '../support/fleet.js';
import { type Receiver, startReceiver } from '../support/receiver.js';
import { createFailureInjector } from '../support/store-failures.js';
import { createTenant } from '../support/tenants.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';
import { createQueue } from '../support/walk-in.js';

const { prepare, planFailure } = createFailureInjector();
const testApp = useTestApp({ prepare });
const { admin } = testApp;
let receiver: Receiver;

beforeAll(async () => void (receiver = await startReceiver()));
afterAll(() => receiver.close());

interface Scenario {
  request: [api: Api, method: string, path: string, body?: object];
  /** For each effect of the change, whether it has happened. It must not itself sync Redis. */
  readEffects: () => Promise<Record<string, boolean>>;
}

const isMissing = async (api: Api, path: string) => (await api.get(path)).status === 404;

/** The text of every Redis hash and string whose key contains `id`. */
async function dumpRedisValues(id: string) {
  const values = await testApp.sendToRedisMasters(async (redis) => {
    // Usage stays until it has been copied to SQL.
    const keys = (await redis.keys(`*${id}*`)).filter((key) => !key.includes(':usage:'));
    return Promise.all(
      keys.map(async (key) => {
        const type = await redis.type(key);
        return type === 'hash' ? redis.hgetall(key) : type === 'string' && redis.get(key);
      }),
    );
  });
  return JSON.stringify(values);
}

/** A deletion has a step for each fleet, so a fleet for each attempt would add steps without end. */
let sharedFleet: Fleet | undefined;

async function prepareTenantDeletion(collection: 'workspaces' | 'accounts'): Promise<Scenario> {
  sharedFleet ??= await createFleet(admin);
  const fleet = { ...sharedFleet, ...(await sharedFleet.addTenant()) };
  await fleet.mint();
  await fleet.join();
  const queue = await createQueue(fleet.secret);
  await queue.join({ name: 'customer-name' });
  const { id, account_id } = fleet.workspace;
  const path = `/api/v1/admin/${collection}/${collection === 'accounts' ? account_id : id}`;
  return {
    request: [admin, 'DELETE', path],
    async readEffects() {
      const { seated, waiting, reserved } = await fleet.getStats();
      return {
        isRowDeleted: await isMissing(admin, path),
        isKeyRevoked: (await fleet.secret.get('/api/v1/me')).status === 401,
        isSessionEnded: seated === 0,
        isTicketDropped: waiting + reserved === 0,
        isMetadataErased: !(await dumpRedisValues(queue.id)).includes('customer-name'),
      };
    },
  };
}

async function preparePodChange(method: string, body?: object): Promise<Scenario> {
  const fleet = await createFleet(admin);
  const path = `${fleet.path}/pods/pod-a`;
  return {
    request: [admin, method, path, body],
    async readEffects() {
      const [backup] = await testApp.server.app.get(FleetRepository).listPods(fleet.id);
      return {
        isChangedInSql: backup?.settings.seats !== 1,
        isChangedInRedis: (await admin.get(path)).body.seats !== 1,
      };
    },
  };
}

const SCENARIOS: Record<string, () => Promise<Scenario>> = {
  'deleting a workspace': () => prepareTenantDeletion('workspaces'),
  'deleting an account': () => prepareTenantDeletion('accounts'),
  'changing a pod': () => preparePodChange('PUT', { seats: 2 }),
  'removing a pod': () => preparePodChange('DELETE'),
  async 'moving a workspace'() {
    const fleet = await createFleet(admin, { pods: { 'pod-a': { seats: 0 } } });
    await fleet.join();
    const path = `/api/v1/admin/workspaces/${fleet.workspace.id}`;
    return {
      request: [admin, 'PATCH', path, { fleet_id: null }],
      readEffects: async () => ({
        isMoved: (await admin.get(path)).body.fleet_id === null,
        isTicketDropped: (await fleet.getStats()).waiting === 0,
      }),
    };
  },
  async 'unpausing a fleet'() {
    const fleet = await createFleet(admin, { settings: { paused: true } });
    await fleet.join();
    const { app } = testApp.server;
    const findFleet = async () => (await app.get(FleetRepository).find(fleet.id))!;
    const before = await findFleet();
    return {
      request: [admin, 'PATCH', fleet.path, { paused: false }],
      readEffects: async () => ({
        isUnpaused: !(await findFleet()).settings.paused,
        isSeatReserved: (await app.get(FleetStateStore).getStats(before)).reserved === 1,
      }),
    };
  },
  async 'deleting a fleet'() {
    const fleet = await createFleet(admin);
    const fleetKey = await fleet.issueKey('fleet');
    await expectSuccess(fleetKey.get('/api/v1/me'));
    await expectSuccess(
      admin.patch(`/api/v1/admin/workspaces/${fleet.workspace.id}`, { fleet_id: null }),
    );
    return {
      request: [admin, 'DELETE', fleet.path],
      readEffects: async () => ({
        areRedisKeysDeleted: (await dumpRedisValues(fleet.id)) === '[]',
        isRowDeleted: await isMissing(admin, fleet.path),
        isKeyRevoked: (await fleetKey.get('/api/v1/me')).status === 401,
      }),
    };
  },
  async 'changing a walk-in queue'() {
    const { secret } = await createTenant(admin);
    const queue = await createQueue(secret);
    await queue.join();
    return {
      request: [secret, 'PATCH', queue.path, { entry_ttl: 43_211 }],
      readEffects: async () => ({
        isChangedInRedis: /\D43211(000)?\D/.test(await dumpRedisValues(queue.id)),
        isChangedInSql: (await secret.get(queue.path)).body.entry_ttl === 43_211,
      }),
    };
  },
  async 'deleting a walk-in queue'() {
    const { secret } = await createTenant(admin);
    const queue = await createQueue(secret);
    await queue.join({ name: 'customer-name' });
    return {
      request: [secret, 'DELETE', queue.path],
      readEffects: async () => ({
        isMetadataErased: !(await dumpRedisValues(queue.id)).includes('customer-name'),
        isRowDeleted: (await secret.get('/v1/queues')).body.data.length === 0,
      }),
    };
  },
  async 'deleting the endpoint that subscribes to positions'() {
    const fleet = await createFleet(admin, { pods: { 'pod-a': { seats: 0 } } });
    const endpoints = '/api/v1/webhook-endpoints';
    const { id } = await expectSuccess(
      fleet.secret.post(endpoints, {
        url: receiver.createEndpoint().url,
        events: ['queue.position'],
      }),
    );
    await fleet.join();
    return {
      request: [fleet.secret, 'DELETE', `${endpoints}/${id}`],
      readEffects: async () => ({
        isUnsubscribed: !(await dumpRedisValues(fleet.id)).includes('wantsPositions'),
        isRowDeleted: await isMissing(fleet.secret, `${endpoints}/${id}`),
      }),
    };
  },
  async 'creating a key with an Idempotency-Key'() {
    const { secret, workspace } = await createTenant(admin);
    const body = { kind: 'staff', name: 'Desk' };
    const countRows = (entity: string, column: string) =>
      testApp.server.app
        .get(DatabaseService)
        .read((sql) => sql.countBy(entity, { [column]: Like(`${workspace.id}%`) }));
    return {
      request: [secret, 'POST', '/api/v1/keys', body],
      readEffects: async () => ({
        isKeyCreated: (await countRows('keys', 'workspaceId')) === 2,
        isReplyRecorded: (await countRows('idempotency_records', 'quotaGroup')) === 1,
      }),
    };
  },
};

describe('a change is made whole or not at all, whichever step fails', () => {
  test.each(Object.keys(SCENARIOS))(
    '%s',
    async (name) => {
      const pendingTasks = testApp.server.app.get(PendingTasksService);
      let scenario: Scenario | undefined;
      for (let step = 0, hasFailed = true; hasFailed; step++) {
        for (const isApplied of [false, true]) {
          scenario ??= await SCENARIOS[name]!();
          const { plan, headers } = planFailure(step, isApplied);
          const [api, method, path, body] = scenario.request;
          const { status } = await api.send(method, path, body, {
            ...headers,
            'idempotency-key': randomUUID(),
          });
          await pendingTasks.runDueTasks(Number.MAX_SAFE_INTEGER);
          hasFailed = plan.stepCount > step;

          const effects = await scenario.readEffects();
          const isMade = status < 300 || Object.values(effects).includes(true);
          const expectedEffects = Object.fromEntries(
            Object.keys(effects).map((effect) => [effect, isMade]),
          );
          expect({ step, isApplied, ...effects }).toEqual({ step, isApplied, ...expectedEffects });
          expect(status < 300 || (hasFailed && status === 503)).toBe(true);
          if (step === 0 && !isApplied) expect(isMade).toBe(false);
          if (isMade) scenario = undefined;
        }
      }
    },
    60_000,
  );
});

test('a task that failed is retried without any further request', async () => {
  const { request, readEffects } = await prepareTenantDeletion('workspaces');
  // The transaction and its nested inserts (two tasks and an audit entry) succeed.
  const { headers } = planFailure(4, false);
  expect((await admin.delete(request[2], headers)).status).toBe(204);
  expect(await readEffects()).toMatchObject({ isSessionEnded: false });
  const database = testApp.server.app.get(DatabaseService);
  await database.write((sql) => sql.updateAll(PendingTaskEntity, { dueMs: 0 }));
  await waitUntil(async () => (await database.read((sql) => sql.count(PendingTaskEntity))) === 0);
  expect(Object.values(await readEffects())).not.toContain(false);
});

test("a deleted workspace's seats pass on, also in a fleet that it has left", async () => {
  const fleet = await createFleet(admin, { pods: { 'pod-a': { seats: 2 } } });
  const other = await fleet.addTenant();
  const [, otherSession, ticket] = [await fleet.mint(), await other.mint(), await other.join()];
  const path = `/api/v1/admin/workspaces/${fleet.workspace.id}`;
  await expectSuccess(admin.patch(path, { fleet_id: null }));
  expect(await getTicketStatuses(other, ticket)).toEqual(['waiting 1']);
  await expectSuccess(admin.delete(path));
  expect(await getTicketStatuses(other, ticket)).toEqual(['claimable 1']);
  expect(await other.isLive(otherSession)).toBe(true);
});

test('a read does not see the writes of a transaction that is still open', async () => {
  const database = testApp.server.app.get(DatabaseService);
  const account = createAccount('Uncommitted');
  const rolledBack = database.write(async (sql) => {
    await sql.insert(AccountEntity, account);
    throw new Error(`Status ${(await admin.get(`/api/v1/admin/accounts/${account.id}`)).status}`);
  });
  await expect(rolledBack).rejects.toThrow('Status 404');
});

test("the change log has the operator's pod changes, and not a pod's own heartbeats", async () => {
  const fleet = await createFleet(admin);
  const fleetKey = await fleet.issueKey('fleet');
  const log = jest.spyOn(Logger.prototype, 'log');
  await expectSuccess(fleetKey.put(`${fleet.path}/pods/pod-a`, { sessions: [] }));
  await fleet.putPod('pod-a', { seats: 2 });
  await fleet.removePod('pod-a');
  const listPodLines = () => log.mock.calls.filter(([message]) => message.includes('/pods/'));
  await waitUntil(() => listPodLines().some(([message]) => message.startsWith('DELETE')));
  const details = expect.objectContaining({ caller: 'operator', id: fleet.id, host: 'pod-a' });
  expect(listPodLines()).toEqual(
    ['PUT', 'DELETE'].map((method) => [expect.stringContaining(method), details]),
  );
  log.mockRestore();
});
