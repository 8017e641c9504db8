import { SHARDS } from '../../src/infrastructure/redis/shards.js';
import { HistoryWriterService } from '../../src/modules/usage/history/history-writer.service.js';
import { UsageWriterService } from '../../src/modules/usage/metering/usage-writer.service.js';
import { UsageSchedulerService } from '../../src/modules/usage/usage-scheduler.service.js';
import type { TestApp } from './test-app.js';

/** A `prepare` option, with which only `copyToSql` copies history and usage. */
export function disableUsageScheduler(app: TestApp['server']['app']) {
  app.get(UsageSchedulerService).onApplicationBootstrap = () => undefined;
}

/** Copies the due history and usage to SQL. A meter is due 20 s after its last reading. */
export async function copyToSql({ server: { app } }: TestApp) {
  await app.get(HistoryWriterService).copyPending(undefined);
  for (const shard of SHARDS) while (await app.get(UsageWriterService).copyBatch(shard));
}
