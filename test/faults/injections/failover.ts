import { setTimeout as delay } from 'node:timers/promises';
import type { RedisServer } from '../../support/redis.js';
import { waitUntil } from '../../support/wait-until.js';
import type { Fault, FaultContext } from './fault-context.js';

export const FAILOVER_FAULTS: Record<string, Fault> = {
  /** The replica has every write, so nothing may be lost. The master is killed or suspended. */
  failover: {
    requires: 'cluster',
    async inject(context) {
      const { master, replica } = await pickReplicationPair(context);
      await master.client.call('CLIENT', 'PAUSE', 60_000, 'WRITE');
      const offset = Number(await getReplicationField(master, 'master_repl_offset'));
      await waitUntil(
        async () => Number(await getReplicationField(replica, 'master_repl_offset')) >= offset,
      );
      if (context.random.nextBoolean(0.5)) await master.stop();
      else master.child().kill('SIGSTOP');
      await completeFailover(master, replica, context);
    },
  },

  /** The replica lacks the writes of the last 500 ms. */
  'lossy-failover': {
    requires: 'cluster',
    async inject(context) {
      const { master, replica } = await pickReplicationPair(context);
      const fromMs = Date.now() - 1000;
      replica.child().kill('SIGSTOP');
      await master.client.call('CLIENT', 'KILL', 'TYPE', 'replica');
      await delay(500);
      await master.stop();
      context.history.dataLosses.push({ fromMs, toMs: Date.now() });
      replica.child().kill('SIGCONT');
      await completeFailover(master, replica, context);
    },
  },
};

async function getReplicationField({ client }: RedisServer, name: string) {
  return new RegExp(`^${name}:(.*?)\\r`, 'm').exec(await client.info('replication'))?.[1];
}

async function pickReplicationPair({ deployment, random }: FaultContext) {
  const { nodes } = deployment.cluster!;
  const candidates = random.shuffle(nodes);
  return waitUntil(async () => {
    for (const replica of candidates) {
      if ((await getReplicationField(replica, 'master_link_status')) !== 'up') continue;
      const port = Number(await getReplicationField(replica, 'master_port'));
      return { replica, master: nodes.find((node) => node.port === port)! };
    }
  });
}

/** Waits for the promotion of `replica`. The nodes must be operational before `master` restarts. */
async function completeFailover(
  master: RedisServer,
  replica: RedisServer,
  { expectOperational }: FaultContext,
) {
  await waitUntil(async () => (await getReplicationField(replica, 'role')) === 'master', 60_000);
  await expectOperational();
  await master.stop();
  await master.start();
  await waitUntil(
    async () => (await getReplicationField(master, 'master_link_status')) === 'up',
    60_000,
  );
}
