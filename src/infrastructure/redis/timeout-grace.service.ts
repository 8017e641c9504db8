import { Injectable, Logger } from '@nestjs/common';
import { type Shard, SHARDS } from './shards.js';

/** A degraded node also renews claim deadlines, which stalls the queue, so its grace is bounded. */
const MAX_GRACE_MS = 300_000;
/** A degraded period ends after this long without a call of `markDegraded`. */
const RECOVERY_MS = 60_000;

/** Both restart idle windows. `degraded` also renews announced deadlines. */
export type GraceFlag = 'degraded' | 'saturated';

/**
 * Flags the shards on which this node has failed to serve requests since it last recorded uptime.
 * Every script carries its shard's flag, which restarts all idle windows there (see uptime.lua).
 */
@Injectable()
export class TimeoutGraceService {
  private readonly logger = new Logger('TimeoutGrace');
  private readonly flags = new Map<Shard, GraceFlag>();
  private period: DegradedPeriod = { startMs: -Infinity, endMs: -Infinity };

  markDegraded(shard: Shard, nowMs = performance.now()): void {
    const period = this.extendPeriod(nowMs);
    if (!period.isLogged) {
      this.logger.warn('Node degraded: requests are failing or slow; idle timeouts are suspended.');
      period.isLogged = true;
    }
    if (!period.isGraceExhausted) this.flags.set(shard, 'degraded');
  }

  /** Like `markDegraded` on every shard, but idle timeouts stay suspended beyond `MAX_GRACE_MS`. */
  markSaturated(nowMs = performance.now()): void {
    const flag = this.extendPeriod(nowMs).isGraceExhausted ? 'saturated' : 'degraded';
    for (const shard of SHARDS) this.flags.set(shard, flag);
  }

  getFlag(shard: Shard): GraceFlag | undefined {
    return this.flags.get(shard);
  }

  clearDegraded(shard: Shard): void {
    this.flags.delete(shard);
  }

  private extendPeriod(nowMs: number): DegradedPeriod {
    if (nowMs - this.period.endMs > RECOVERY_MS) this.period = { startMs: nowMs, endMs: nowMs };
    const { period } = this;
    period.endMs = nowMs;
    if (!period.isGraceExhausted && nowMs - period.startMs > MAX_GRACE_MS) {
      this.logger.error(
        `Node degraded for more than ${MAX_GRACE_MS / 1000} s; claim deadlines are enforced again, ` +
          'and so are idle timeouts unless it is saturated.',
      );
      period.isGraceExhausted = true;
    }
    return period;
  }
}

interface DegradedPeriod {
  startMs: number;
  endMs: number;
  isLogged?: boolean;
  isGraceExhausted?: boolean;
}
