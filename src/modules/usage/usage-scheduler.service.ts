import {
  Injectable,
  Logger,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import pLimit from 'p-limit';
import { StoreUnavailableError } from '../../common/errors/store-unavailable-error.js';
import { ClockService } from '../../infrastructure/redis/clock.service.js';
import { SaturationMonitorService } from '../../infrastructure/redis/saturation-monitor.service.js';
import { SHARDS } from '../../infrastructure/redis/shards.js';
import { HistoryWriterService } from './history/history-writer.service.js';
import { UsageWriterService } from './metering/usage-writer.service.js';

const TICK_INTERVAL_MS = 1000;
const PRUNE_INTERVAL_MS = 60_000;

/** Runs one batch, and returns whether more work may remain. */
type Task = () => Promise<boolean>;

/**
 * Runs the writers on every node. They are not BullMQ jobs, because copying to SQL is what frees
 * memory in a full Redis, which rejects new jobs.
 */
@Injectable()
export class UsageSchedulerService implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger('Usage');
  private readonly copyTasks: Task[];
  private readonly pruneTasks: Task[];
  private readonly runningTasks = new Set<Task>();
  /** Batches take turns, so that a slow database leaves its connections to requests. */
  private readonly copyLimit = pLimit(1);
  private timer: NodeJS.Timeout | undefined;
  private lastPrunedMs = 0;

  constructor(
    private readonly clock: ClockService,
    saturationMonitor: SaturationMonitorService,
    historyWriter: HistoryWriterService,
    usageWriter: UsageWriterService,
  ) {
    const runInTurn = (task: Task): Promise<boolean> =>
      this.copyLimit(() => saturationMonitor.runBackgroundBatch(task));
    const writers = [historyWriter, usageWriter];
    this.copyTasks = writers.flatMap((writer) =>
      SHARDS.map((shard) => () => runInTurn(() => writer.copyBatch(shard))),
    );
    this.pruneTasks = writers.map(
      (writer) => () => runInTurn(() => writer.pruneBatch(clock.nowMs())),
    );
  }

  onApplicationBootstrap(): void {
    this.lastPrunedMs = this.clock.nowMs();
    this.timer = setInterval(() => this.startDueTasks(), TICK_INTERVAL_MS).unref();
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private startDueTasks(): void {
    for (const task of this.copyTasks) void this.runTask(task);
    if (this.clock.nowMs() - this.lastPrunedMs < PRUNE_INTERVAL_MS) return;
    this.lastPrunedMs = this.clock.nowMs();
    for (const task of this.pruneTasks) void this.runTask(task);
  }

  private async runTask(task: Task): Promise<void> {
    if (this.runningTasks.has(task)) return;
    this.runningTasks.add(task);
    try {
      while (this.timer && (await task())) await yieldToEventLoop();
    } catch (error) {
      // The stores log their own outages, and a batch that shutdown interrupts is repeated.
      if (this.timer && !(error instanceof StoreUnavailableError))
        this.logger.error((error as Error).stack);
    } finally {
      this.runningTasks.delete(task);
    }
  }
}
