import { rmSync } from 'node:fs';
import { WalkInPositionsProcessor } from '../../../src/modules/walk-in/deadlines/walk-in-positions.processor.js';
import { WalkInTimeoutProcessor } from '../../../src/modules/walk-in/deadlines/walk-in-timeout.processor.js';
import { readSettings } from '../../../src/infrastructure/config/read-settings.js';
import { resolveConfig } from '../../../src/bootstrap/embedded/resolve-config.js';
import { createId } from '../../../src/common/ids.js';
import { MetricsRegistry } from '../../../src/infrastructure/metrics/metrics.registry.js';
import { ClockService } from '../../../src/infrastructure/redis/clock.service.js';
import { LoadMonitorService } from '../../../src/infrastructure/redis/load-monitor.service.js';
import { TimeoutGraceService } from '../../../src/infrastructure/redis/timeout-grace.service.js';
import { RedisService } from '../../../src/infrastructure/redis/redis.service.js';
import { SaturationMeter } from '../../../src/infrastructure/redis/saturation-meter.js';
import { getShard } from '../../../src/infrastructure/redis/shards.js';
import { WalkInEntryStore } from '../../../src/modules/walk-in/store/walk-in-entry.store.js';
import { applySettingDefaults } from '../../../src/modules/walk-in/queues/dto/create-queue.dto.js';
import type { WalkInQueueEntity } from '../../../src/modules/walk-in/queues/walk-in-queue.entity.js';
import { createTempDirectory } from '../../support/temp-resources.js';
import type { ModelSettings } from './model.js';
import { TransfersService } from '../../../src/modules/walk-in/entries/transfers.service.js';
import type { WalkInQueuesService } from '../../../src/modules/walk-in/queues/walk-in-queues.service.js';
import { WorkspaceBytesStore } from '../../../src/modules/walk-in/store/workspace-bytes.store.js';

/** The real scripts on a real Redis without a server, so that timers run only on demand. */
export async function startStoreFixture() {
  const dataDir = createTempDirectory();
  const disposables = new AsyncDisposableStack();
  disposables.defer(() => rmSync(dataDir, { recursive: true }));
  const settings = readSettings({ DATA_DIR: dataDir });
  const clock = new ClockService();
  const loadMonitor = new LoadMonitorService(new TimeoutGraceService());
  const config = await resolveConfig(settings, disposables);
  const redis = new RedisService(config, clock, loadMonitor, new SaturationMeter());
  await redis.onModuleInit();

  const faults = { runTwice: false, edit: undefined as [string, string] | undefined };
  const run = redis.runScript.bind(redis);
  redis.runScript = async (script, shard, input) => {
    if (faults.edit) {
      const source = script.source.replace(...faults.edit);
      script = { name: `${script.name} ${faults.edit}`, source };
    }
    if (faults.runTwice) await run(script, shard, input);
    return run(script, shard, input);
  };

  const timeoutProcessor = new WalkInTimeoutProcessor(redis);
  const positionsProcessor = new WalkInPositionsProcessor(redis);
  const workspaceBytes = new WorkspaceBytesStore(redis, config);
  const store = new WalkInEntryStore(redis, clock, workspaceBytes, new MetricsRegistry());
  const queuesById = new Map<string, WalkInQueueEntity>();
  const queues = { find: async (_workspaceId, id) => queuesById.get(id) } as WalkInQueuesService;

  return {
    clock,
    faults,
    store,
    transfers: new TransfersService(store, queues, clock),

    /** Adds a queue with the settings of `queue`, on another shard. */
    addSiblingQueue(queue: WalkInQueueEntity) {
      const sibling = { ...queue };
      while (getShard(sibling.id) === getShard(queue.id)) sibling.id = createId('q');
      queuesById.set(queue.id, queue).set(sibling.id, sibling);
      return sibling;
    },

    async createQueue(modelSettings: ModelSettings) {
      await redis.sendCommand((client) => client.flushall());
      const settings = {
        ...applySettingDefaults({}),
        webhook_url: 'unused',
        max_entries: 10_000,
        entry_ttl: modelSettings.ttlS,
        heartbeat_timeout: modelSettings.heartbeatS,
        confirmation_window: modelSettings.confirmationS,
        position_events_within: modelSettings.positionsWithin,
      };
      return {
        id: createId('q'),
        workspaceId: 'ws_model',
        revisedMs: 0,
        settings,
      } as WalkInQueueEntity;
    },

    async processTimeouts(queue: WalkInQueueEntity) {
      while ((await timeoutProcessor.processBatch(getShard(queue.id))) === 0);
    },

    async emitPositionChanges(queue: WalkInQueueEntity, maxSteps = Infinity) {
      while (
        maxSteps-- > 0 &&
        (await positionsProcessor.processBatch(getShard(queue.id))) !== false
      );
    },

    /** Each entry's events so far, in the model's format. */
    async readEvents(queue: WalkInQueueEntity) {
      const outbox = `${getShard(queue.id)}outbox`;
      const messages = new Map<string, string[]>();
      for (const [, [, events]] of await redis.sendCommand((to) => to.xrange(outbox, '-', '+'))) {
        for (const { subject, type, data, atMs } of JSON.parse(events!)) {
          const detail = data.position ?? data.recall ?? data.reason ?? data.confirmByMs ?? [];
          if (!messages.has(subject)) messages.set(subject, []);
          messages.get(subject)!.push([type, detail, 'at', atMs].flat().join(' '));
        }
      }
      return messages;
    },

    sendCommand: redis.sendCommand.bind(redis),

    listKeys: () => redis.sendCommand((client) => client.keys('*')),

    async stop() {
      redis.onApplicationShutdown();
      await disposables.disposeAsync();
    },
  };
}

export type StoreFixture = Awaited<ReturnType<typeof startStoreFixture>>;
