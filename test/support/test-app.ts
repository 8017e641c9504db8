import { rmSync } from 'node:fs';
import { afterAll, beforeAll } from '@jest/globals';
import { Cluster, type Redis as Standalone } from 'ioredis';
import { LoadMonitorService } from '../../src/infrastructure/redis/load-monitor.service.js';
import { type Environment, readSettings } from '../../src/infrastructure/config/read-settings.js';
import { ClockService } from '../../src/infrastructure/redis/clock.service.js';
import { RedisService } from '../../src/infrastructure/redis/redis.service.js';
import { SaturationMonitorService } from '../../src/infrastructure/redis/saturation-monitor.service.js';
import { SHARDS } from '../../src/infrastructure/redis/shards.js';
import { type Server, startServer } from '../../src/bootstrap/server.js';
import { Api } from './api.js';
import { awaitPubSubDelivery } from './pub-sub.js';
import { ADMIN_KEY, createTestEnvironment } from './environment.js';
import { type RedisCluster, startRedisCluster } from './redis.js';
import { fireAllDueTimers } from './timers.js';

interface Options {
  env?: Environment;
  /** Initial time of the pinned clock, which only `advanceClock` moves; 'real' uses real time. */
  clock?: number | 'real';
  /** Starts one node even with `--cluster`, for a test of state that each node learns by itself. */
  isSingleNode?: boolean;
  prepare?: Parameters<typeof startServer>[1];
}

/** With `npm test -- --cluster`, each test's requests alternate between two nodes on a cluster. */
export const isClustered = process.env.TEST_CLUSTER === 'true';

/** Disables load shedding and automatic timeout grace, so that CPU load cannot move deadlines. */
function ignoreLoad(app: Server['app']) {
  const ignore = () => undefined;
  const loadMonitor = app.get(LoadMonitorService);
  loadMonitor.onApplicationBootstrap = ignore;
  loadMonitor.recordScriptFailure = ignore;
  app.get(SaturationMonitorService).onApplicationBootstrap = ignore;
}

/** A whole server in this process, on real Redis and real SQL, with a clock that tests move. */
export class TestApp {
  nodes: Server[] = [];
  env!: Environment;
  private cluster: RedisCluster | undefined;
  private requestCount = 0;
  readonly anonymous = new Api(() => this.nodes[this.requestCount++ % this.nodes.length]!.url);
  readonly admin = this.anonymous.as(ADMIN_KEY);
  private pinnedMs: number | undefined;

  constructor(private readonly options: Options = {}) {
    if (options.clock !== 'real') this.pinnedMs = options.clock ?? Date.now();
  }

  get nowMs() {
    return this.pinnedMs ?? Date.now();
  }

  get server() {
    return this.nodes[0]!;
  }

  async start() {
    if (isClustered) this.cluster ??= await startRedisCluster({ nodeTimeoutMs: 15_000 });
    const stores = { ...(this.cluster && { REDIS_CLUSTER_URLS: this.cluster.urls }) };
    this.env ??= { ...(await createTestEnvironment()), ...stores, ...this.options.env };
    this.nodes = [await this.startNode(this.env)];
    if (isClustered && !this.options.isSingleNode) {
      this.nodes.push(await this.startNode({ PUBLIC_URL: this.server.url, ...this.env }));
      awaitPubSubDelivery(this.nodes);
    }
    return this;
  }

  /** Sends commands to every Redis master, and concatenates the results. */
  async sendToRedisMasters<T>(send: (client: Standalone) => Promise<T>) {
    const results = await this.server.app.get(RedisService).sendCommand((client) => {
      const masters = client instanceof Cluster ? client.nodes('master') : [client];
      return Promise.all(masters.map(send));
    });
    return results.flat();
  }

  /** Stops the server, lets `downMs` pass, and starts it on the same data. */
  async restart(downMs = 0) {
    await this.stop();
    if (this.pinnedMs !== undefined) this.pinnedMs += downMs;
    await this.start();
  }

  async remove() {
    await this.stop();
    await this.cluster?.remove();
    rmSync(this.env.DATA_DIR!, { recursive: true, force: true });
  }

  /** Advances the clock with the server up, processing due timers at each deadline. */
  async advanceClock(ms: number) {
    const targetMs = this.nowMs + ms;
    const { app } = this.server;
    for (;;) {
      const waitMs = await fireAllDueTimers(app);
      if (waitMs > 0 && this.nowMs === targetMs) return;
      const nextMs = Math.min(targetMs, this.nowMs + waitMs);
      // Ticks that would have run meanwhile: without them, the step would look like an outage.
      await app
        .get(RedisService)
        .sendCommand((redis) =>
          Promise.all(SHARDS.map((shard) => redis.hset(`${shard}uptime`, 'tickedMs', nextMs))),
        );
      this.pinClock(nextMs);
    }
  }

  /** Advances the clock without processing timers, as during an outage. */
  async simulateOutage(ms: number) {
    this.pinClock(this.nowMs + ms);
    await this.advanceClock(0);
  }

  private pinClock(nowMs: number) {
    this.pinnedMs = nowMs;
    for (const { app } of this.nodes) app.get(ClockService).pinnedMs = nowMs;
  }

  private startNode(env: Environment) {
    return startServer(readSettings(env), (app) => {
      app.get(ClockService).pinnedMs = this.pinnedMs;
      if (this.pinnedMs !== undefined) ignoreLoad(app);
      this.options.prepare?.(app);
    });
  }

  private async stop() {
    await Promise.all(this.nodes.map((node) => node.stop()));
  }
}

/** One server for the tests of a file or a `describe`. Each test uses its own tenants. */
export function useTestApp(options?: Options) {
  const testApp = new TestApp(options);
  beforeAll(async () => void (await testApp.start()));
  afterAll(() => testApp.remove());
  return testApp;
}
