import { execFile } from 'node:child_process';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { ADMIN_KEY } from '../../support/environment.js';
import { SESSIONS_PATH } from '../../support/fleet.js';
import type { Fault } from './fault-context.js';

const SLOW_CLIENT_COUNT = 200;

/** Runs a generator in its own process, and returns its counters. */
async function runGenerator(fileName: string, ...args: string[]) {
  const path = fileURLToPath(new URL(fileName, import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [
    '--import',
    'tsx',
    path,
    ...args,
  ]);
  return JSON.parse(stdout) as Record<string, number>;
}

export const CLIENT_FAULTS: Record<string, Fault> = {
  overload: {
    async inject({ deployment, controlTenant, history, violations }) {
      const args = [controlTenant.secret.credential!, String(history.windowS * 1000 + 2000)];
      const generators = deployment.nodes.map(async ({ url }) => {
        const counters = await runGenerator('load-generator.ts', url!, ...args);
        if (counters.rejected === 0)
          violations.push(`no join was rejected with 503: ${JSON.stringify(counters)}`);
      });
      await Promise.all(generators);
    },
  },

  /** Other polls keep a pool of connections full, and the workload waits for longer than a window. */
  'proxy-overload': {
    async inject({ deployment, controlTenant, history, violations }) {
      await controlTenant.mint();
      const durationMs = String(history.windowS * 1000 + 3000);
      const args = [controlTenant.secret.credential!, durationMs, await controlTenant.join()];
      const generators = deployment.nodes.map(async (node) => {
        node.proxyBacklog = runGenerator('poll-generator.ts', node.url!, ...args);
        await node.proxyBacklog.finally(() => (node.proxyBacklog = undefined));
        const headers = { authorization: `Bearer ${ADMIN_KEY}` };
        const metrics = await (await fetch(`${node.url}/metrics`, { headers })).text();
        if (!/^anteroom_saturated_seconds_total\S* [1-9]/m.test(metrics))
          violations.push('anteroom_saturated_seconds_total is below 1');
        if (!node.getOutput().includes('is saturated')) violations.push('no saturation was logged');
      });
      await Promise.all(generators);
    },
  },

  /**
   * Clients stall in the headers or the body, half-close, or never read. Then the node gets
   * SIGTERM.
   */
  'slow-clients': {
    async inject({ deployment, random, controlTenant, expectServiceDuring, terminateNode }) {
      const node = random.pick(deployment.nodes);
      await controlTenant.mint();
      const { queue_ticket } = await controlTenant.mint();
      const buildHeaders = (requestLine: string) =>
        `${requestLine} HTTP/1.1\r\nhost: slow\r\nauthorization: Bearer ${controlTenant.secret.credential}\r\n`;
      const initialPayloads = [
        '',
        buildHeaders(`POST ${SESSIONS_PATH}`),
        `${buildHeaders(`POST ${SESSIONS_PATH}`)}content-length: 1000\r\n\r\n{`,
        `${buildHeaders(`GET ${SESSIONS_PATH}/queue/${queue_ticket}/events`)}\r\n`,
        `${buildHeaders(`GET ${SESSIONS_PATH}/queue/${queue_ticket}`)}\r\n`.repeat(10),
      ];
      const port = Number(new URL(node.url!).port);
      const sockets = Array.from({ length: SLOW_CLIENT_COUNT }, () => {
        const socket = connect({ port, host: '127.0.0.1', allowHalfOpen: true });
        socket.on('error', () => undefined).write(random.pick(initialPayloads));
        return random.nextBoolean(0.3) ? socket.end() : socket;
      });
      await expectServiceDuring(() => delay(4000));
      await terminateNode(node);
      for (const socket of sockets) socket.destroy();
      await node.start();
    },
  },
};
