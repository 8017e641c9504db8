import { setTimeout as delay } from 'node:timers/promises';
import type { Redis } from 'ioredis';
import type { Reply } from '../../support/api.js';
import { createFleet } from '../../support/fleet.js';
import { waitUntil } from '../../support/wait-until.js';
import { createQueue } from '../../support/walk-in.js';
import type { Fault } from './fault-context.js';

const FREEZE_MS = 5000;

export const TENANT_FAULTS: Record<string, Fault> = {
  /**
   * While Redis is suspended, one workspace is deleted, one moves to another fleet, and a fleet is
   * deleted. Then every node is killed. The clean-up must complete with no further request.
   */
  'tenant-changes': {
    async inject({ deployment, fixture, controlTenant, expectOperational, suspendRedisDuring }) {
      const { admin } = fixture;
      const settings = { idle_s: 600, claim_window_s: 600 };
      const remaining = await createFleet(admin, { settings });
      const [deleted, moved] = [await remaining.addTenant(), await remaining.addTenant()];
      const deletedFleet = await createFleet(admin, { settings });
      const queue = await createQueue(deleted.secret);
      await queue.join();
      for (const tenant of [deleted, deleted, moved, deletedFleet]) await tenant.mint();
      const ticket = await remaining.join();

      const getPath = ({ workspace }: typeof moved) => `/api/v1/admin/workspaces/${workspace.id}`;
      await suspendRedisDuring(async () => {
        await Promise.all([
          retryUntilApplied(() => admin.delete(getPath(deleted))),
          retryUntilApplied(() => admin.patch(getPath(moved), { fleet_id: controlTenant.id })),
          retryUntilApplied(() => admin.delete(getPath(deletedFleet))).then(() =>
            retryUntilApplied(() => admin.delete(deletedFleet.path)),
          ),
          delay(FREEZE_MS),
        ]);
        await Promise.all(deployment.nodes.map((node) => node.stop('SIGKILL')));
      });
      await Promise.all(deployment.nodes.map((node) => node.start()));
      await expectOperational();

      await waitUntil(async () => (await remaining.getStatus(ticket)).state === 'claimable');
      await waitUntil(async () => (await remaining.getStats()).waiting === 0);
      for (const id of [queue.id, deletedFleet.id]) {
        await waitUntil(() => assertNoKeys(deployment.redisClients, id));
      }
    },
  },
};

/** A 404 means that an earlier attempt, which got 503, deleted the object. */
function retryUntilApplied(send: () => Promise<Reply>) {
  return waitUntil(async () => [200, 204, 404].includes((await send()).status));
}

/** Ignores keys that expire, such as tombstones. A replica may redirect a read to its master. */
async function assertNoKeys(redisClients: Redis[], id: string) {
  for (const redis of redisClients) {
    for (const key of await redis.keys(`*${id}*`)) {
      const ttlMs = await redis.pttl(key).catch(() => 0);
      if (ttlMs === -1) throw new Error(`Redis still has ${key}`);
    }
  }
  return true;
}
