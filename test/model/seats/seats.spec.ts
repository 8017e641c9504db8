// Runs random calls against the real scripts, and compares the queue with the model after each.
// MODEL_RUNS and MODEL_SEED run more scenarios, or reproduce a failure.
import assert from 'node:assert/strict';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { RedisService } from '../../../src/infrastructure/redis/redis.service.js';
import { loadScript } from '../../../src/infrastructure/redis/script.js';
import { getShard } from '../../../src/infrastructure/redis/shards.js';
import { formatTicketId } from '../../../src/modules/seat-queue/tickets/ticket-keys.service.js';
import { expectSuccess } from '../../support/api.js';
import { useTestApp } from '../../support/test-app.js';
import { createFleet, SESSIONS_PATH } from '../../support/fleet.js';
import { startReceiver } from '../../support/receiver.js';
import {
  SeatQueueModel,
  FLEET_SETTINGS,
  type ObservedState,
  type JoinOptions,
  type Ticket,
  type Workspace,
} from './model.js';

const { MODEL_RUNS = 8, MODEL_SEED = 1 } = process.env;
const inspectScript = loadScript<object, ObservedState>(new URL('inspect.lua', import.meta.url));
const receiver = await startReceiver();
const notify = { url: receiver.createEndpoint().url };
const faults = { runTwice: false, mutation: undefined as [string, string] | undefined };

const testApp = useTestApp({
  // Aligned to the 100 ms buckets in which idle tickets are dropped.
  clock: Math.floor(Date.now() / 1000) * 1000,
  prepare(app) {
    const redis = app.get(RedisService);
    const runScript = redis.runScript.bind(redis);
    redis.runScript = async (script, shard, input) => {
      const source = faults.mutation ? script.source.replace(...faults.mutation) : script.source;
      if (source !== script.source) script = { name: `${script.name} ${faults.mutation}`, source };
      if ('drawSecret' in (input as object)) input = { ...input, drawSecret: `${MODEL_SEED}` };
      if (faults.runTwice && source.includes('Fleets.get')) await runScript(script, shard, input);
      return runScript(script, shard, input);
    };
  },
});
beforeAll(() => testApp.sendToRedisMasters((redis) => redis.config('SET', 'appendfsync', 'no')));
afterEach(() => void Object.assign(faults, { runTwice: false, mutation: undefined }));
afterAll(() => receiver.close());

const WEIGHTS = {
  ...{ join: 22, rejoin: 2, poll: 3, read: 3, claim: 6, cancel: 4, end: 6, wait: 6 },
  ...{
    putPod: 7,
    removePod: 1,
    pause: 2,
    drain: 1,
    setLimits: 4,
    completeTasks: 2,
    setPriority: 4,
  },
};
const ACTIONS = Object.entries(WEIGHTS).flatMap(([action, weight]) => Array(weight).fill(action));
/** Enough for a group of personas in which some share no pod. */
const PERSONAS = ['a', 'b', 'c', 'd', 'e'];
const DEFAULT_LIMITS = { max_seats: null, guaranteed_seats: 0, weight: 1, max_waiting: null };

const steps = fc.record({
  action: fc.constantFrom<keyof typeof WEIGHTS>(...ACTIONS),
  selector: fc.nat(999),
  workspaceIndex: fc.constantFrom(0, 0, 1, 1, 2),
  runTwice: fc.boolean(),
  request: fc.record({
    persona: fc.constantFrom(undefined, ...PERSONAS),
    subject: fc.constantFrom(undefined, undefined, undefined, 'user-1', 'user-2'),
    priority: fc.constantFrom(0, 0, 0, 0, 0, 1, 9),
    hasNotifyTarget: fc.constantFrom(false, false, false, true),
  }),
  pod: fc.record({
    seats: fc.constantFrom(0, 1, 1, 2, 2, 3),
    personas: fc.option(fc.subarray(PERSONAS, { minLength: 1, maxLength: 4 }), { freq: 6 }),
    draining: fc.constantFrom(false, false, false, false, false, true),
  }),
  limits: fc.record({
    max_seats: fc.constantFrom(null, null, null, 0, 1, 2, 3),
    guaranteed_seats: fc.constantFrom(0, 0, 2, 4),
    weight: fc.constantFrom(1, 1, 2, 5),
    max_waiting: fc.constantFrom(null, null, null, 3),
  }),
});
type Step = typeof steps extends fc.Arbitrary<infer T> ? T : never;
const scenarios = fc.noBias(fc.array(steps, { minLength: 150, maxLength: 150 }));

/** With `hasSchedule`, every tenth step follows a change of the opening or the rate. */
async function runScenario(scenario: Step[], hasSchedule: boolean) {
  const fields = { max_priority: 9, one_per_subject: true };
  const fleet = await createFleet(testApp.admin, {
    settings: FLEET_SETTINGS,
    pods: {},
    workspace: fields,
  });
  const tenants = [fleet, await fleet.addTenant(fields), await fleet.addTenant(fields)];
  const workspaces: Workspace[] = tenants.map(({ workspace }) => ({
    ...DEFAULT_LIMITS,
    id: workspace.id,
    turn: 0,
  }));
  const getTenant = (holder: { workspace: Workspace }) =>
    tenants[workspaces.indexOf(holder.workspace)];
  const model = new SeatQueueModel(testApp.nowMs, workspaces);
  const rejoinableIds = new Map<string, Workspace>();

  async function compareWithModel() {
    const input = { fleet: fleet.id, workspaces: workspaces.map(({ id }) => id) };
    const redis = testApp.server.app.get(RedisService);
    const { tickets, turns } = await redis.runScript(inspectScript, getShard(fleet.id), input);
    const entries = Object.entries(tickets).map(([key, state]) => [formatTicketId(key), state]);
    model.checkState({ tickets: Object.fromEntries(entries), turns });
  }

  async function pollTicket(ticket: Ticket, body: object, hasNotifyTarget: boolean) {
    const response = await getTenant(ticket).mint({
      ...body,
      notify: hasNotifyTarget ? notify : null,
    });
    assert.equal(response.status, ticket.host ? 'ready' : 'queued');
    if (ticket.host) {
      rejoinableIds.delete(ticket.id);
      return model.claimSeat(ticket, response.session_id, response.pod_host);
    }
    assert.equal(response.queue_ticket, ticket.id, 'subjects: a second ticket');
    Object.assign(ticket, { hasNotifyTarget, touchedMs: model.nowMs });
  }

  async function joinQueue(joinOptions: JoinOptions, queue_ticket?: string) {
    const { hasNotifyTarget, workspace, subject, persona, priority } = joinOptions;
    const tenant = getTenant(joinOptions);
    const isOwn = (holder: { workspace: Workspace; subject?: string }) =>
      subject && holder.subject === subject && holder.workspace === workspace;
    const [session, ticket] = [model.sessions.find(isOwn), model.queue.find(isOwn)];
    if (session)
      return assert.equal(
        (await tenant.mint({ subject })).session_id,
        session.id,
        'subjects: a second session',
      );
    if (ticket) return pollTicket(ticket, { subject }, hasNotifyTarget);

    const request = {
      subject,
      persona,
      priority,
      queue_ticket,
      notify: hasNotifyTarget ? notify : null,
    };
    const { body } = await tenant.secret.post(SESSIONS_PATH, request);
    const outcome = body.status ?? body.error.code;
    assert.equal(outcome, model.predictJoin(joinOptions), `seats: a join got ${outcome}`);
    if (outcome === 'ready') {
      rejoinableIds.delete(queue_ticket!);
      model.seatNewRequest(body.session_id, body.pod_host, joinOptions);
    } else if (outcome === 'queued') {
      rejoinableIds.set(body.queue_ticket, workspace);
      model.enqueueTicket(queue_ticket ?? body.queue_ticket, joinOptions);
    }
  }

  async function changeSchedule(selector: number) {
    if (selector % 2 === 0) {
      const rate = [null, 30, 60, 150, 600][selector % 5];
      model.schedule.admissionsPerMinute = rate;
      await fleet.patch({ admissions_per_minute: rate });
    } else {
      const delayMs = [null, -1000, 500, 2000, 3000][selector % 5];
      model.setOpeningTime(delayMs ? model.nowMs + delayMs : 0);
      await fleet.patch({ opens_at: delayMs && new Date(model.nowMs + delayMs).toISOString() });
    }
    await compareWithModel();
  }

  async function runStep({ action, selector, workspaceIndex, request, pod, limits }: Step) {
    const selectFrom = <T>(list: T[]): T | undefined => list[selector % list.length];
    const ticket = selectFrom(model.queue.filter(({ host }) => action !== 'claim' || host));
    const host = `pod-${selector % 4}`;
    const workspace = workspaces[workspaceIndex];
    switch (action) {
      case 'join':
        return joinQueue({ ...request, workspace });
      case 'rejoin': {
        const expiredIds = [...rejoinableIds.keys()].filter(
          (id) =>
            rejoinableIds.get(id) === workspace && model.queue.every((queued) => queued.id !== id),
        );
        return joinQueue({ ...request, workspace }, selectFrom(expiredIds));
      }
      case 'poll':
      case 'claim':
        return ticket && pollTicket(ticket, { queue_ticket: ticket.id }, request.hasNotifyTarget);
      case 'read':
        if (ticket) ticket.touchedMs = model.nowMs;
        return ticket && getTenant(ticket).getStatus(ticket.id);
      case 'setPriority': {
        if (!ticket) return;
        const { priority } = request;
        model.setPriority(ticket, priority);
        return expectSuccess(
          getTenant(ticket).secret.patch(`/api/v1/sessions/queue/${ticket.id}`, { priority }),
        );
      }
      case 'cancel':
        if (ticket) model.removeTicket(ticket);
        // Until its claim deadline, such a ticket cannot rejoin.
        if (ticket?.deadlineS) rejoinableIds.delete(ticket.id);
        return ticket && getTenant(ticket).cancel(ticket.id);
      case 'end': {
        const [session] = model.sessions.splice(selector % (model.sessions.length || 1), 1);
        return session && getTenant(session).endSession({ session_id: session.id });
      }
      case 'wait':
        for (
          const untilMs = model.nowMs + (selector % 40) * 100;
          model.nowMs < untilMs;
          await compareWithModel()
        ) {
          model.advanceTo(Math.min(untilMs, model.getNextDeadlineMs()));
          await testApp.advanceClock(model.nowMs - testApp.nowMs);
        }
        return;
      case 'completeTasks':
        return testApp.advanceClock(0);
      case 'putPod':
        model.pods.set(host, pod);
        return fleet.putPod(host, pod);
      case 'removePod':
        model.pods.delete(host);
        model.isOrderAmbiguous =
          model.sessions.filter((session) => session.host === host).length > 1;
        model.sessions = model.sessions.filter((session) => session.host !== host);
        return testApp.admin.delete(`${fleet.path}/pods/${host}`);
      case 'pause':
        model.paused = selector % 4 === 0;
        return fleet.patch({ paused: model.paused });
      case 'setLimits': {
        const changes = {
          ...limits,
          guaranteed_seats: Math.min(limits.guaranteed_seats, limits.max_seats ?? Infinity),
        };
        Object.assign(workspace, changes);
        return expectSuccess(
          testApp.admin.patch(`/api/v1/admin/workspaces/${workspace.id}`, changes),
        );
      }
      case 'drain': {
        const drained = model.queue.filter(
          (queued) => selector % 4 === 0 || queued.workspace === workspace,
        );
        for (const queued of drained) model.removeTicket(queued);
        model.isOrderAmbiguous = drained.filter((queued) => queued.host).length > 1;
        const body = selector % 4 === 0 ? {} : { workspace_id: workspace.id };
        return assert.deepEqual(await fleet.drain(body), { dropped: drained.length });
      }
    }
  }

  for (const [index, step] of scenario.entries()) {
    if (hasSchedule && index % 10 === 0) await changeSchedule(step.selector);
    faults.runTwice = step.runTwice && step.action !== 'wait' && step.action !== 'completeTasks';
    await runStep(step);
    faults.runTwice = false;
    await compareWithModel();
    assert.partialDeepStrictEqual(await fleet.getStats(), model.getFleetStats());
  }
  for (const workspace of workspaces) {
    const share = await expectSuccess(getTenant({ workspace }).secret.get('/api/v1/workspace'));
    expect(share).toMatchObject(model.getStats(workspace));
  }
  await fleet.drain();
}

const runScenarios = (numRuns: number, seed: number, hasSchedule = false, firstIndex = 0) =>
  fc.assert(
    fc.property(scenarios, (scenario) => runScenario(scenario, hasSchedule)),
    { seed, numRuns, path: String(firstIndex), endOnFailure: true },
  );

test(
  'seats go by cap, guarantee, priority, weight and turn; none is assigned twice or left free',
  () => runScenarios(Number(MODEL_RUNS), Number(MODEL_SEED)),
  Number(MODEL_RUNS) * 10_000,
);

test(
  'the same rules hold under an admission rate and an opening, which no seat exceeds or precedes',
  () => runScenarios(Math.ceil(Number(MODEL_RUNS) / 2), Number(MODEL_SEED), true),
  Number(MODEL_RUNS) * 10_000,
);

test.each([
  [
    'charges no token for a reservation',
    'AdmissionSchedule.recordAdmission(fleet)\n    ticket.host',
    'ticket.host',
    /^seats|free/,
  ],
  [
    'reveals the draw in a position',
    'local isConcealed = state.opensAtMs',
    'local isConcealed = false',
    /^position/,
  ],
])(
  'the model detects a schedule that %s',
  async (_, original, replacement, expectedError) => {
    faults.mutation = [original, replacement];
    await expect(runScenarios(20, 1, true)).rejects.toHaveProperty(
      'cause.message',
      expect.stringMatching(expectedError),
    );
  },
  120_000,
);

// The number is the index of the first scenario that detects the mutation. Later ones follow it.
test.each([
  [
    'ignores reservations in the free seat count',
    0,
    ' - pod.seated - pod.reserved',
    ' - pod.seated',
    /^seats|free/,
  ],
  [
    "does not reassign a cancelled ticket's seat",
    1,
    'if pod then Reservations.assignSeats(',
    'if nil then Reservations.assignSeats(',
    /^seats/,
  ],
  [
    'omits reservations from max_seats',
    0,
    ' - usage.sessions - usage.reserved',
    ' - usage.sessions',
    /^seats|demand/,
  ],
  ['ignores guarantees', 1, 'heldCount < usage.limits.guaranteedSeats', 'false', /^order/],
  ['ignores priority between workspaces', 1, ' + Tickets.getPriorityRank(order),', ',', /^order/],
  ['ignores weights', 1, ' / usage.limits.weight', '', /^order/],
  ['breaks ties by workspace id', 6, 'share, usage.turn)', 'share, 0)', /^order/],
  [
    'serves the later of two indexes',
    0,
    'ticket.order < firstTicket.order',
    'ticket.order > firstTicket.order',
    /^order/,
  ],
  [
    'reassigns a lapsed seat to the same ticket',
    1,
    "'lapsed')\n    Reservations.assignSeats(fleet)",
    "'lapsed')",
    /^order/,
  ],
  [
    'omits reserved tickets from a position',
    0,
    '1 + waitingAheadCount + reservedAheadCount',
    '1 + waitingAheadCount',
    /^position/,
  ],
  [
    'counts a whole persona group as competing',
    1,
    'if route.subtracted then\n      waiting',
    'if nil then\n      waiting',
    /^position/,
  ],
])(
  'the model detects a script that %s',
  async (_, firstIndex, original, replacement, expectedError) => {
    faults.mutation = [original, replacement];
    await expect(runScenarios(20, 1, false, firstIndex)).rejects.toHaveProperty(
      'cause.message',
      expect.stringMatching(expectedError),
    );
  },
  120_000,
);
