import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { SHARDS } from '../../infrastructure/redis/shards.js';
import { DeadlineQueue } from './deadline.queue.js';
import { type Deadline, DeadlinesService, isDue } from './deadlines.service.js';

/**
 * Every window is at least a second long, so a scan finds a new deadline in time and no request
 * adds a job. A timer that is due at once, as for position events, waits for one interval at most.
 */
const SCAN_INTERVAL_MS = 400;

/**
 * Records uptime, and adds the job of any deadline that has none: the timer is new, or its job was
 * lost with a node or with Redis's data. It fires timers itself only while BullMQ cannot.
 */
@Injectable()
export class DeadlineWatchdogService implements OnApplicationBootstrap, OnModuleDestroy {
  private scanTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly deadlines: DeadlinesService,
    private readonly queue: DeadlineQueue,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    await this.scanShards();
    this.scanTimer = setInterval(() => void this.scanShards(), SCAN_INTERVAL_MS);
  }

  onModuleDestroy(): void {
    clearInterval(this.scanTimer);
  }

  async scanShards(): Promise<void> {
    const scans = SHARDS.map(async (shard) => {
      try {
        const deadlines = await this.deadlines.scanShard(shard);
        await Promise.all(deadlines.map((deadline) => this.enforceDeadline(deadline)));
      } catch (error) {
        this.deadlines.logError(error as Error);
      }
    });
    await Promise.all(scans);
  }

  private async enforceDeadline(deadline: Deadline): Promise<void> {
    const isScheduled = await this.queue.scheduleJob(deadline);
    if (!isScheduled && isDue(deadline)) await this.deadlines.fireDueTimers(deadline);
  }
}
