import { randomUUID } from 'node:crypto';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { CpuBudgetService } from '../../../../infrastructure/cpu-budget.service.js';
import { PubSubService } from '../../../../infrastructure/redis/pub-sub.service.js';
import { RedisService } from '../../../../infrastructure/redis/redis.service.js';
import { loadScript } from '../../../../infrastructure/redis/script.js';
import { SHARDS } from '../../../../infrastructure/redis/shards.js';
import { OutageRetryService } from '../outage-retry.service.js';
import { OutboxStore } from './outbox.store.js';
import { EventRouterService } from './event-router.service.js';
import { OutboxConsumer } from './outbox-consumer.js';

const LEASE_RENEWAL_INTERVAL_MS = 1000;
/** Also the longest time that a killed node's outboxes go unconsumed. */
const LEASE_TTL_MS = 5000;
const LEASE_RELEASED_CHANNEL = 'anteroom:relay:released';

const acquireLeaseScript = loadScript<
  { nodeId: string; shardIndex: number; leaseTtlMs: number },
  'acquired' | 'renewed' | 'reassigned' | 'denied'
>(new URL('lua/acquire-lease.lua', import.meta.url));

const releaseLeaseScript = loadScript<{ nodeId: string; isShuttingDown: boolean }, true>(
  new URL('lua/release-lease.lua', import.meta.url),
);

interface ShardLease {
  outbox: OutboxStore;
  consumer?: OutboxConsumer;
  pendingRenewal?: Promise<void>;
}

/** Leases each shard's outbox to one node at a time, so that its events stay in order. */
@Injectable()
export class OutboxRelayService implements OnApplicationBootstrap {
  private readonly nodeId = randomUUID();
  private readonly leases: ShardLease[];
  private renewalTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly redis: RedisService,
    private readonly pubSub: PubSubService,
    private readonly router: EventRouterService,
    private readonly cpuBudget: CpuBudgetService,
    private readonly outageRetry: OutageRetryService,
  ) {
    this.leases = SHARDS.map((shard) => ({ outbox: new OutboxStore(redis, shard) }));
  }

  onApplicationBootstrap(): void {
    this.renewalTimer = setInterval(() => this.renewLeases(), LEASE_RENEWAL_INTERVAL_MS);
    this.pubSub.subscribe(LEASE_RELEASED_CHANNEL, () => this.renewalTimer && this.renewLeases());
    this.renewLeases();
  }

  async stop(): Promise<void> {
    clearInterval(this.renewalTimer);
    this.renewalTimer = undefined;
    await Promise.all(
      this.leases.map((lease) => this.releaseLease(lease, true).catch(this.outageRetry.logError)),
    );
  }

  private renewLeases(): void {
    for (const lease of this.leases) {
      lease.pendingRenewal ??= this.renewLease(lease)
        .catch(this.outageRetry.logError)
        .finally(() => (lease.pendingRenewal = undefined));
    }
  }

  private async renewLease(lease: ShardLease): Promise<void> {
    const { shard, shardIndex } = lease.outbox;
    const input = { nodeId: this.nodeId, shardIndex, leaseTtlMs: LEASE_TTL_MS };
    const result = await this.redis.runScript(acquireLeaseScript, shard, input);
    if (!this.renewalTimer) return;
    if (result === 'reassigned' || result === 'denied' || lease.consumer?.isStopped) {
      if (lease.consumer || result === 'reassigned') await this.releaseLease(lease, false);
    } else if (!lease.consumer) {
      lease.consumer = new OutboxConsumer(
        lease.outbox,
        this.router,
        this.cpuBudget,
        this.outageRetry,
      );
    } else if (result === 'acquired') {
      lease.consumer.resetCursor();
    }
  }

  private async releaseLease(lease: ShardLease, isShuttingDown: boolean): Promise<void> {
    await lease.consumer?.stop();
    lease.consumer = undefined;
    await this.redis.runScript(releaseLeaseScript, lease.outbox.shard, {
      nodeId: this.nodeId,
      isShuttingDown,
    });
    await this.pubSub.publish(LEASE_RELEASED_CHANNEL, '');
  }
}
