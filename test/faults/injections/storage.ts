import { setTimeout as delay } from 'node:timers/promises';
import { getRedisPid } from '../deployment/test-deployment.js';
import type { Fault } from './fault-context.js';

export const STORAGE_FAULTS: Record<string, Fault> = {
  'postgres-down': {
    requires: 'postgres',
    async inject({ deployment, random, history, expectServiceDuring, terminateNode }) {
      await deployment.postgres!.stop();
      await expectServiceDuring(() => delay(history.windowS * 1000));
      const node = random.nextBoolean(0.3) && random.pick(deployment.nodes);
      if (node) await terminateNode(node);
      await deployment.postgres!.start();
      if (node) await node.start();
    },
  },

  'postgres-partition': {
    requires: 'postgres',
    async inject({ deployment, history, expectServiceDuring, expectUnavailable }) {
      deployment.postgres!.proxy.dropTraffic();
      await Promise.all([
        expectServiceDuring(() => delay(history.windowS * 1000)),
        ...deployment.nodes.map((node) => expectUnavailable(node)),
      ]);
      deployment.postgres!.proxy.restoreTraffic();
    },
  },

  /** The run records no data loss, so the checker requires every acknowledged write to survive. */
  'power-cut': {
    requires: 'disk',
    async inject({ deployment }) {
      const [node] = deployment.nodes;
      const redisPid = await getRedisPid(deployment.redisClients[0]);
      const nodeExit = node.stop('SIGKILL');
      process.kill(redisPid, 'SIGKILL');
      await nodeExit;
      deployment.disk!.discardUnsyncedWrites();
      await node.start();
    },
  },

  'disk-full': {
    requires: 'disk',
    async inject({ deployment, waitFaultDuration }) {
      deployment.disk!.fill();
      await waitFaultDuration();
      deployment.disk!.free();
    },
  },
};
