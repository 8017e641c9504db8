import pLimit from 'p-limit';
import { createFleet, SESSIONS_PATH } from '../../test/support/fleet.js';
import type { BenchmarkEnvironment } from '../harness/environment.js';
import { formatRequest, hasStatus, runLoad } from '../harness/load.js';
import {
  formatMs,
  formatRate,
  formatRatio,
  type Results,
  runInterleaved,
} from '../harness/measurements.js';
import { readResourceUsage } from '../harness/resource-usage.js';
import { createStatusWorkload, type QueuedTicket } from './queue-fixture.js';

const WAITING_COUNT = 10_000;
const ROUND_COUNT = 7;
const GRANTS_PER_ROUND = 500;
const LOAD_OPTIONS = { seconds: 0.5 };
const SETTINGS = { idle_s: 3600, claim_window_s: 3600, max_waiting: 1_000_000 };

interface Scenario {
  workspaceCount: number;
  /** The `personas` of each pod. The seats are divided between them. */
  podPersonas: (string[] | undefined)[];
}

type Operations = Record<'poll' | 'join' | 'grant', () => Promise<number>>;

const listPersonas = (count: number, offset = 0): string[] =>
  Array.from({ length: count }, (_, index) => `persona-${offset + index}`);

/** Three of 50 personas, from a fixed sequence that covers thousands of combinations. */
const choosePersonas = (podIndex: number): string[] =>
  [podIndex, Math.floor(podIndex / 50) + 1, Math.floor(podIndex / 7) + 2].map(
    (value) => `persona-${value % 50}`,
  );

/** Fills the fleet's seats and its queue, in turn over all workspaces and personas. */
async function createScenario(
  environment: BenchmarkEnvironment,
  { workspaceCount, podPersonas }: Scenario,
): Promise<Operations & { bytesPerTicket: number }> {
  const { url, admin } = environment.server;
  const fleet = await createFleet(admin, { settings: SETTINGS, pods: {} });
  const seats = Math.ceil(((ROUND_COUNT + 1) * GRANTS_PER_ROUND) / podPersonas.length);
  // With `ttl_s`, as pods' agents send it, a pod needs no SQL row.
  await pLimit(16).map(podPersonas, (personas, index) =>
    fleet.putPod(`pod-${index}`, { seats, personas, ttl_s: 3600 }),
  );
  const tenants = await pLimit(8).map(Array(workspaceCount).keys(), () => fleet.addTenant());
  const keys = tenants.map(({ secret }) => secret.credential as string);
  const personas = [...new Set(podPersonas.flat())];

  const [sessions, tickets]: [string[], QueuedTicket[]] = [[], []];
  const buildJoin = (index: number): string =>
    formatRequest('POST', SESSIONS_PATH, keys[index % keys.length], {
      persona: personas[index % personas.length],
    });
  const fleetKey = (await fleet.issueKey('fleet')).credential;
  const recordJoin = (response: string, index: number): boolean => {
    const [, field, id = ''] = /"(session_id|queue_ticket)":"([\w-]+)"/.exec(response) ?? [];
    if (field === 'session_id') sessions.push(id);
    if (field === 'queue_ticket')
      tickets.push({ key: keys[index % keys.length] as string, ticket: id });
    return field !== undefined;
  };
  const fill = { url, buildRequest: buildJoin, isCorrect: recordJoin };
  await runLoad(fill, { count: seats * podPersonas.length });
  const before = await readResourceUsage(environment);
  await runLoad(fill, { count: WAITING_COUNT });
  const bytesPerTicket =
    ((await readResourceUsage(environment)).redisBytes - before.redisBytes) / WAITING_COUNT;

  const poll = createStatusWorkload(environment, tickets);
  const join = {
    url,
    buildRequest: buildJoin,
    isCorrect: (response: string) => hasStatus(response, 202),
  };
  const grant = {
    url,
    buildRequest: (index: number) =>
      formatRequest('DELETE', `${SESSIONS_PATH}/${sessions[index]}`, fleetKey),
    isCorrect: (response: string) => hasStatus(response, 204),
  };
  return {
    bytesPerTicket,
    poll: () => runLoad(poll, LOAD_OPTIONS),
    join: () => runLoad(join, LOAD_OPTIONS),
    grant: () => runLoad(grant, { count: GRANTS_PER_ROUND }),
  };
}

/** Compares each scenario's polls, joins and grants with the first scenario's. */
async function compareScenarios(
  environment: BenchmarkEnvironment,
  scenarios: Record<string, Scenario>,
): Promise<Results> {
  await environment.redis.config(
    'SET',
    'slowlog-log-slower-than',
    2000,
    'slowlog-max-len',
    100_000,
  );
  const results: Results = {};
  const fixtures: [string, Operations][] = [];
  for (const [name, scenario] of Object.entries(scenarios)) {
    const { bytesPerTicket, ...operations } = await createScenario(environment, scenario);
    fixtures.push([name, operations]);
    results[`${name}: Redis memory per ticket`] = `${Math.round(bytesPerTicket)} bytes`;
  }
  for (const operation of ['poll', 'join', 'grant'] as const) {
    const variants = Object.fromEntries(
      fixtures.map(([name, operations]) => [name, operations[operation]]),
    );
    const rates = Object.entries(await runInterleaved(ROUND_COUNT, variants));
    const [baselineName, baselineRate] = rates[0] as [string, number];
    for (const [name, rate] of rates) {
      results[`${name}: ${operation}s`] =
        name === baselineName ? formatRate(rate) : formatRatio(rate, baselineRate, 'the first');
    }
  }
  const slowLog = (await environment.redis.slowlog('GET', -1)) as [number, number, number][];
  const durationsMs = slowLog.map(([, , durationUs]) => durationUs / 1000);
  results['Slowest script, including the set-up'] = formatMs(Math.max(0, ...durationsMs));
  results['Scripts that took 20 ms or more'] = durationsMs.filter(
    (durationMs) => durationMs >= 20,
  ).length;
  return results;
}

export function measureWorkspaces(environment: BenchmarkEnvironment): Promise<Results> {
  return compareScenarios(environment, {
    '1 workspace': { workspaceCount: 1, podPersonas: [undefined] },
    '2,000 workspaces': { workspaceCount: 2000, podPersonas: [undefined] },
  });
}

export function measurePersonas(environment: BenchmarkEnvironment): Promise<Results> {
  return compareScenarios(environment, {
    '1 persona': { workspaceCount: 1, podPersonas: [listPersonas(1)] },
    '256 personas on one pod': { workspaceCount: 1, podPersonas: [listPersonas(256)] },
    '4 groups of 64 personas': {
      workspaceCount: 1,
      podPersonas: [0, 64, 128, 192].map((offset) => listPersonas(64, offset)),
    },
    '5,000 pods with 3 of 50 personas': {
      workspaceCount: 1,
      podPersonas: Array.from({ length: 5000 }, (_, index) => choosePersonas(index)),
    },
  });
}
