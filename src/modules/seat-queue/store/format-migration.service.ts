import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { StartupError } from '../../../common/errors/startup-error.js';
import { StoreUnavailableError } from '../../../common/errors/store-unavailable-error.js';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { type Shard, SHARDS } from '../../../infrastructure/redis/shards.js';
import { migrateFormat } from './seat-scripts.js';

const RETRY_INTERVAL_MS = 250;

/**
 * Migrates Redis to the current data format before the node listens. If Redis is unreachable, the
 * node starts anyway and keeps trying; seat routes return 503 on a shard that is not migrated.
 */
@Injectable()
export class FormatMigrationService implements OnModuleInit, OnModuleDestroy {
  private readonly logger = new Logger('FormatMigration');
  private isStopped = false;

  constructor(private readonly redis: RedisService) {}

  async onModuleInit(): Promise<void> {
    try {
      await this.migrateShards();
    } catch (error) {
      if (!(error instanceof StoreUnavailableError)) throw error;
      void this.retryUntilMigrated();
    }
  }

  onModuleDestroy(): void {
    this.isStopped = true;
  }

  private async retryUntilMigrated(): Promise<void> {
    let loggedMessage = '';
    while (!this.isStopped) {
      await delay(RETRY_INTERVAL_MS, undefined, { ref: false });
      try {
        return await this.migrateShards();
      } catch (error) {
        const { message } = error as Error;
        if (error instanceof StoreUnavailableError || message === loggedMessage) continue;
        this.logger.error((loggedMessage = message));
      }
    }
  }

  private async migrateShards(): Promise<void> {
    const startMs = performance.now();
    const stepCounts = await Promise.all(SHARDS.map((shard) => this.migrateShard(shard)));
    if (stepCounts.every((stepCount) => stepCount === 0)) return;
    const durationMs = Math.round(performance.now() - startMs);
    this.logger.warn(`Migrated Redis in ${durationMs} ms. An older release cannot open its data.`);
  }

  /** Returns the number of migration steps that this node ran. */
  private async migrateShard(shard: Shard): Promise<number> {
    let stepCount = 0;
    let olderNodeActiveMs: number | undefined;
    while (!this.isStopped) {
      const step = await this.redis.runScript(migrateFormat, shard, {});
      switch (step.outcome) {
        case 'current':
          return stepCount;
        case 'newer_format':
          throw new StartupError(
            `Redis holds data format ${step.version}, and this build supports up to ` +
              `${step.supportedVersion}. Start the release that wrote it, or a later one.`,
          );
        case 'older_node_active':
          // A node that stopped a moment ago looks the same, except that its time does not advance.
          olderNodeActiveMs ??= step.lastActiveMs;
          if (step.lastActiveMs > olderNodeActiveMs) {
            throw new StartupError(
              'A node of an older release is using this Redis, so its data cannot be migrated. ' +
                'Stop every older node, then start this one. Tickets and sessions are kept.',
            );
          }
          await delay(RETRY_INTERVAL_MS);
          break;
        case 'migrating':
          stepCount++;
      }
    }
    return stepCount;
  }
}
