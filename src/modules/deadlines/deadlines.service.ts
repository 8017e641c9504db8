import { Injectable, Logger, type OnModuleInit } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { Histogram } from 'prom-client';
import { StoreUnavailableError } from '../../common/errors/store-unavailable-error.js';
import { MetricsRegistry } from '../../infrastructure/metrics/metrics.registry.js';
import { RedisService } from '../../infrastructure/redis/redis.service.js';
import { SaturationMonitorService } from '../../infrastructure/redis/saturation-monitor.service.js';
import { loadScript } from '../../infrastructure/redis/script.js';
import type { Shard } from '../../infrastructure/redis/shards.js';
import { TimeoutGraceService } from '../../infrastructure/redis/timeout-grace.service.js';
import { type NextDueMs, TimerProcessor } from './timer.processor.js';

/** How long one call of `fireDueTimers` keeps starting batches. The next job takes the rest. */
const MAX_RUN_MS = 400;

const recordUptime = loadScript<
  { timerSets: string[] },
  { nowMs: number; dueTimesMs: (number | false)[] }
>(new URL('lua/record-uptime.lua', import.meta.url));

/** The earliest timer of one kind on one shard. Both times are on the scripts' clock. */
export interface Deadline {
  processor: TimerProcessor;
  shard: Shard;
  dueMs: number;
  /** When `dueMs` was read. */
  readMs: number;
}

export function isDue({ dueMs, readMs }: Deadline): boolean {
  return dueMs <= readMs;
}

/** Reads deadlines and fires timers. Any number of nodes may do so concurrently. */
@Injectable()
export class DeadlinesService implements OnModuleInit {
  private readonly logger = new Logger('Deadlines');
  private readonly latenessHistogram: Histogram;
  /** The shard and job name of each `fireDueTimers` call in progress. */
  private readonly activeRuns = new Set<string>();
  private processors: TimerProcessor[] = [];

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly redis: RedisService,
    private readonly timeoutGrace: TimeoutGraceService,
    private readonly saturationMonitor: SaturationMonitorService,
    metrics: MetricsRegistry,
  ) {
    this.latenessHistogram = new Histogram({
      name: 'anteroom_deadline_lateness_seconds',
      help: 'How overdue the earliest deadline was when it was enforced.',
      buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 3],
      registers: [metrics],
    });
  }

  onModuleInit(): void {
    this.processors = this.discovery
      .getProviders()
      .map(({ instance }): unknown => instance)
      .filter((instance) => instance instanceof TimerProcessor);
  }

  /** Records the shard's uptime, and returns the deadline of each kind that has a timer there. */
  async scanShard(shard: Shard): Promise<Deadline[]> {
    const timerSets = this.processors.map(({ timerSet }) => timerSet);
    const reply = this.redis.runScript(recordUptime, shard, { timerSets });
    // The call carries the shard's degraded flag. `recordScriptFailure` sets it again on failure.
    this.timeoutGrace.clearDegraded(shard);
    const { nowMs, dueTimesMs } = await reply;
    return this.processors.flatMap((processor, index) => {
      const dueMs = dueTimesMs[index];
      return dueMs ? { processor, shard, dueMs, readMs: nowMs } : [];
    });
  }

  /**
   * Fires the due timers of the deadline's kind and shard, and returns their next deadline. Returns
   * undefined if none is left, or if this node is already firing them.
   */
  async fireDueTimers(deadline: Deadline): Promise<Deadline | undefined> {
    const { processor, shard, readMs } = deadline;
    const runId = shard + processor.jobName;
    if (this.activeRuns.has(runId)) return undefined;
    this.activeRuns.add(runId);
    this.latenessHistogram.observe((readMs - deadline.dueMs) / 1000);
    try {
      const startMs = performance.now();
      for (;;) {
        const dueMs = await this.saturationMonitor.runBackgroundBatch(() =>
          this.processBatch(processor, shard),
        );
        if (dueMs === false) return undefined;
        const elapsedMs = Math.floor(performance.now() - startMs);
        if (dueMs > readMs || elapsedMs > MAX_RUN_MS) {
          return { processor, shard, dueMs, readMs: readMs + elapsedMs };
        }
      }
    } finally {
      this.activeRuns.delete(runId);
    }
  }

  /** A batch that fails is rolled back and postpones its failed timer, so the rest are still due. */
  private async processBatch(processor: TimerProcessor, shard: Shard): Promise<NextDueMs> {
    try {
      return await processor.processBatch(shard);
    } catch (error) {
      if (!(error as Error).message.startsWith('POSTPONED')) throw error;
      this.logger.error((error as Error).message);
      return 0;
    }
  }

  /** Skips outages, which `RedisService` logs. */
  logError(error: Error): void {
    if (!(error instanceof StoreUnavailableError)) this.logger.error(error.stack);
  }
}
