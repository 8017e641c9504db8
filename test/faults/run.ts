import { setTimeout as delay } from 'node:timers/promises';
import { inspect } from 'node:util';
import { listAllPages } from '../support/pages.js';
import { startReceiver } from '../support/receiver.js';
import { waitUntil } from '../support/wait-until.js';
import { checkHistory } from './checker/check.js';
import { IndexedHistory } from './checker/indexed-history.js';
import { listUsageDifferences } from './checker/usage.js';
import { Workload } from './workload/workload.js';
import { type WorkloadFixture, createWorkloadFixture } from './workload/fixture.js';
import { SeededRandom } from './seeded-random.js';
import type { History } from './history.js';
import { FAULTS } from './injections/registry.js';
import { createFaultContext, type FaultContext } from './injections/fault-context.js';
import { type Topology, startDeployment } from './deployment/test-deployment.js';

const WARM_UP_MS = 2000;
/** Exceeds the interval at which the server copies usage to SQL. */
const USAGE_TIMEOUT_MS = 25_000;
const USAGE_POLL_INTERVAL_MS = 250;
const DRAIN_TIMEOUT_MS = 90_000;

export interface FaultTestOptions {
  topology: Topology;
  seed: string;
  /** The names of the faults to choose from. */
  faults: string[];
  /** How many faults to inject. By default, each one that the deployment supports, once. */
  count?: number;
  windowS?: number;
  /** Replacements in the server's Lua, by original text, for testing the checker. */
  mutations?: Record<string, string>;
  report?(line: string): void;
}

/**
 * Runs the workload on a new deployment, injects faults, drains the queues, and checks the history.
 */
export async function runFaultTest(options: FaultTestOptions, cleanup: AsyncDisposableStack) {
  const random = new SeededRandom(`${options.seed} ${options.topology}`);
  const history: History = {
    windowS: options.windowS ?? 6,
    seatsByHost: {},
    seatCaps: [],
    clientRuns: [],
    receivedWebhooks: [],
    deliveryLog: [],
    remainingTransferEntries: [],
    usageByWorkspace: {},
    dataLosses: [],
  };
  const receiver = await startReceiver();
  cleanup.defer(receiver.close);
  const settings = {
    LOG_LEVEL: 'warn',
    WEBHOOK_RETRY_SCHEDULE_S: '1,1,1,2,2',
    LUA_MUTATIONS: JSON.stringify(options.mutations),
  };
  const usesVirtualDisk =
    options.topology === 'embedded' &&
    options.faults.some((name) => FAULTS[name].requires === 'disk');
  const deployment = await startDeployment(
    { topology: options.topology, settings, usesVirtualDisk },
    cleanup,
  );
  const fixture = await createWorkloadFixture(
    deployment.nodes,
    receiver,
    history,
    random.fork('receiver'),
  );
  const context = await createFaultContext(
    { deployment, fixture, history, receiver },
    random.fork('faults'),
  );
  const workload = new Workload(deployment.nodes, history, fixture, random);
  cleanup.defer(() => workload.stop());
  await delay(WARM_UP_MS);

  const injected = await injectFaults(options, context);
  try {
    await drainWorkload(workload, fixture, history);
    await readFinalUsage(fixture, history);
  } catch (error) {
    injected.violations.push(`drainWorkload: ${error}`);
  }

  const output = deployment.nodes.map((node) => node.getOutput()).join('\n');
  const checkResult = checkHistory(history);
  const crashViolations = deployment.nodes
    .filter(({ crashCount }) => crashCount > 0)
    .map(() => 'A node crashed.');
  return {
    ...checkResult,
    violations: [...crashViolations, ...injected.violations, ...checkResult.violations],
    faults: injected.timeline,
    history,
    output,
  };
}

async function injectFaults({ faults, count, report }: FaultTestOptions, context: FaultContext) {
  const applicableFaults = faults.filter(
    (name) => context.deployment[FAULTS[name].requires ?? 'nodes'],
  );
  const skippedFaults = faults.filter((name) => !applicableFaults.includes(name));
  if (skippedFaults.length > 0) report?.(`skipped on this deployment: ${skippedFaults.join(', ')}`);
  const timeline: { name: string; atMs: number }[] = [];
  const violations: string[] = [];
  const remainingFaults: string[] = [];
  while (applicableFaults.length > 0 && timeline.length < (count ?? applicableFaults.length)) {
    if (remainingFaults.length === 0)
      remainingFaults.push(...context.random.shuffle(applicableFaults));
    const [name, atMs] = [remainingFaults.pop()!, Date.now()];
    timeline.push({ name, atMs });
    try {
      await FAULTS[name].inject(context);
      await context.expectOperational();
    } catch (error) {
      // The deployment's state is unknown, so no further fault is injected.
      violations.push(`${name}: no recovery: ${inspect(error)}`);
      break;
    } finally {
      const faultViolations = context.violations.splice(0);
      violations.push(...faultViolations.map((text) => `${name}: ${text}`));
      report?.(
        [`${name}, ${((Date.now() - atMs) / 1000).toFixed(1)} s`, ...faultViolations].join('; '),
      );
    }
    await delay(context.random.nextFloat(0, 1000));
  }
  return { timeline, violations };
}

/** After the last fault, every client must finish and every delivery must reach a final status. */
async function drainWorkload(workload: Workload, { tenants }: WorkloadFixture, history: History) {
  const readLogs = async (filter?: string) =>
    (await Promise.all(tenants.map((tenant) => tenant.readLogs(filter)))).flat();
  workload.stopNewClients();
  await waitUntil(() => workload.activeClientCount === 0, DRAIN_TIMEOUT_MS);
  for (const tenant of tenants) await waitUntil(tenant.isEmpty, DRAIN_TIMEOUT_MS);
  await workload.stop();
  await workload.readFinalEntryStates();
  await workload.readRemainingTransferEntries();
  await waitUntil(async () => {
    const receivedCount = history.receivedWebhooks.length;
    await delay(1500);
    return (
      (await readLogs('&status=pending')).length === 0 &&
      receivedCount === history.receivedWebhooks.length
    );
  }, DRAIN_TIMEOUT_MS).finally(async () => (history.deliveryLog = await readLogs()));
}

/** Usage only grows, so it is read until no figure is too low, or until `USAGE_TIMEOUT_MS`. */
async function readFinalUsage({ tenants }: WorkloadFixture, history: History) {
  const indexedHistory = new IndexedHistory(history);
  const deadlineMs = Date.now() + USAGE_TIMEOUT_MS;
  await waitUntil(async () => {
    for (const { fleet } of tenants) {
      history.usageByWorkspace[fleet.workspace.id] = await listAllPages(
        fleet.secret,
        '/api/v1/usage?interval=minute',
      );
    }
    const isIncomplete = listUsageDifferences(indexedHistory).some(
      ({ actual, expected }) => actual < expected,
    );
    if (!isIncomplete || Date.now() > deadlineMs) return true;
    await delay(USAGE_POLL_INTERVAL_MS);
  }, DRAIN_TIMEOUT_MS);
}
