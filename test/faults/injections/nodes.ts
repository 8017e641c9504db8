import { setTimeout as delay } from 'node:timers/promises';
import type { Fault } from './fault-context.js';

export const NODE_FAULTS: Record<string, Fault> = {
  kill: {
    async inject({ deployment, random }) {
      const node = random.pick(deployment.nodes);
      await node.stop('SIGKILL');
      await node.start();
    },
  },

  'rolling-restart': {
    async inject({ deployment, terminateNode }) {
      for (const node of deployment.nodes) {
        await terminateNode(node);
        await node.start();
      }
    },
  },

  'all-down': {
    async inject({ deployment, random, history, terminateNode }) {
      await Promise.all(
        deployment.nodes.map((node) =>
          random.nextBoolean(0.5) ? node.stop('SIGKILL') : terminateNode(node),
        ),
      );
      await delay(history.windowS * 1000);
      await Promise.all(deployment.nodes.map((node) => node.start()));
    },
  },

  freeze: {
    async inject({ deployment, random, waitFaultDuration, expectOperational }) {
      const [node, ...otherNodes] = random.shuffle(deployment.nodes);
      node.sendSignal('SIGSTOP');
      await Promise.all([
        waitFaultDuration(),
        otherNodes.length > 0 && expectOperational(otherNodes),
      ]);
      node.sendSignal('SIGCONT');
    },
  },

  /** The skew persists through later faults, until the node's next restart. */
  'clock-skew': {
    async inject({ deployment, random, terminateNode }) {
      const node = random.pick(deployment.nodes);
      await terminateNode(node);
      await node.start({ skewMs: random.pick([-60_000, 60_000]) });
    },
  },
};
