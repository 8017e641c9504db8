import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { SESSIONS_PATH } from '../../support/fleet.js';
import type { Fault } from './fault-context.js';

export const REDIS_FAULTS: Record<string, Fault> = {
  'redis-kill': {
    requires: 'standaloneRedis',
    async inject({ deployment, waitFaultDuration }) {
      // With `everysec`, Redis buffers writes in memory during an fsync.
      await deployment.redisClients[0].config('SET', 'appendfsync', 'always');
      await delay(200);
      await deployment.standaloneRedis!.restart(waitFaultDuration);
    },
  },

  'redis-empty': {
    requires: 'standaloneRedis',
    async inject({ deployment, history }) {
      const fromMs = Date.now();
      await deployment.standaloneRedis!.restart((directory) =>
        rmSync(join(directory, 'appendonlydir'), { recursive: true }),
      );
      history.dataLosses.push({ fromMs, toMs: Date.now() });
    },
  },

  'redis-freeze': {
    async inject({ deployment, waitFaultDuration, expectUnavailable, suspendRedisDuring }) {
      await suspendRedisDuring(() =>
        Promise.all([
          waitFaultDuration(),
          ...deployment.nodes.map((node) => expectUnavailable(node)),
        ]),
      );
    },
  },

  'sigterm-without-redis': {
    requires: 'redisProxies',
    async inject({ deployment, random, terminateNode }) {
      const index = random.pick([0, 1]);
      deployment.redisProxies![index].dropTraffic();
      await delay(random.nextFloat(0, 4000));
      await terminateNode(deployment.nodes[index]);
      deployment.redisProxies![index].restoreTraffic();
      await deployment.nodes[index].start();
    },
  },

  'script-flush': {
    async inject({ deployment, random }) {
      for (let count = 0; count < 10; count++) {
        await Promise.all(deployment.redisClients.map((redis) => redis.script('FLUSH')));
        await delay(random.nextFloat(0, 300));
      }
    },
  },

  'out-of-memory': {
    async inject({ deployment, waitFaultDuration, expectUnavailable }) {
      const setMaxMemory = (bytes: number) =>
        Promise.all(
          deployment.redisClients.map((redis) => redis.config('SET', 'maxmemory', bytes)),
        );
      await setMaxMemory(1);
      await Promise.all([
        waitFaultDuration(),
        ...deployment.nodes.map((node) => expectUnavailable(node, 'POST', SESSIONS_PATH)),
      ]);
      await setMaxMemory(0);
    },
  },

  'lost-replies': {
    requires: 'redisProxies',
    async inject({ deployment, random, waitFaultDuration }) {
      const replyRandom = random.fork('replies');
      for (const proxy of deployment.redisProxies!)
        proxy.dropReplies(() => replyRandom.nextBoolean(0.02));
      await waitFaultDuration();
      for (const proxy of deployment.redisProxies!) proxy.dropReplies();
    },
  },

  'redis-partition': {
    requires: 'redisProxies',
    async inject({ deployment, random, waitFaultDuration, expectUnavailable }) {
      const partitionedIndexes = random.pick([[0], [1], [0, 1]]);
      for (const index of partitionedIndexes) deployment.redisProxies![index].dropTraffic();
      await Promise.all([
        waitFaultDuration(),
        ...partitionedIndexes.map((index) => expectUnavailable(deployment.nodes[index])),
      ]);
      for (const proxy of deployment.redisProxies!) proxy.restoreTraffic();
    },
  },
};
