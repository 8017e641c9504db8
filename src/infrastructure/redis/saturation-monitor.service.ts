import type { Server } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import {
  Injectable,
  Logger,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Counter } from 'prom-client';
import { MetricsRegistry } from '../metrics/metrics.registry.js';
import { SaturationMeter } from './saturation-meter.js';
import { TimeoutGraceService } from './timeout-grace.service.js';

const WINDOW_MS = 1000;
/** Saturated windows that are less than this far apart count as sustained saturation. */
const MAX_GAP_MS = 2000;
/** On a saturated node, background work pauses for this multiple of each batch's duration. */
const BACKGROUND_PAUSE_RATIO = 0.5;
const MAX_PAUSE_MS = 100;
const MIN_LOG_INTERVAL_MS = 60_000;
const RESOURCE_NAMES = { event_loop: "This node's event loop", redis: 'Redis' };

/** Suspends idle timeouts while this node or its Redis is saturated, and reports it. */
@Injectable()
export class SaturationMonitorService implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger('Saturation');
  private readonly saturatedSeconds: Counter;
  private windowTimer: NodeJS.Timeout | undefined;
  private lastSaturatedMs = -Infinity;
  private lastLoggedMs = -Infinity;

  constructor(
    private readonly meter: SaturationMeter,
    private readonly timeoutGrace: TimeoutGraceService,
    private readonly adapterHost: HttpAdapterHost,
    metrics: MetricsRegistry,
  ) {
    this.saturatedSeconds = new Counter({
      name: 'anteroom_saturated_seconds_total',
      help: 'Time in which this node or its Redis was saturated, and idle timeouts were suspended.',
      labelNames: ['resource'],
      registers: [metrics],
    });
    for (const resource of Object.keys(RESOURCE_NAMES)) this.saturatedSeconds.inc({ resource }, 0);
  }

  onApplicationBootstrap(): void {
    const server = this.adapterHost.httpAdapter.getHttpServer() as Server;
    server.on('request', () => this.meter.recordRequest());
    server.once('listening', () => {
      // Discards the window that covers the start.
      this.meter.closeWindow();
      this.windowTimer = setInterval(() => this.evaluateWindow(), WINDOW_MS);
    });
  }

  onModuleDestroy(): void {
    clearInterval(this.windowTimer);
  }

  /**
   * Runs one batch of background work, and pauses afterwards if a recent window was saturated. A
   * backlog of such work therefore never counts as sustained saturation, which would suspend timeouts.
   */
  async runBackgroundBatch<Result>(runBatch: () => Promise<Result>): Promise<Result> {
    const startMs = performance.now();
    const result = await runBatch();
    const endMs = performance.now();
    if (endMs - this.lastSaturatedMs < MAX_GAP_MS + WINDOW_MS) {
      await delay(Math.min((endMs - startMs) * BACKGROUND_PAUSE_RATIO, MAX_PAUSE_MS));
    }
    return result;
  }

  private evaluateWindow(): void {
    const { resource, durationMs } = this.meter.closeWindow();
    const nowMs = performance.now();
    if (!resource) return;
    // A single saturated window is a burst, which delays no client for an idle window.
    const isSustained = nowMs - durationMs - this.lastSaturatedMs < MAX_GAP_MS;
    this.lastSaturatedMs = nowMs;
    if (!isSustained) return;

    this.timeoutGrace.markSaturated(nowMs);
    this.saturatedSeconds.inc({ resource }, durationMs / 1000);
    if (nowMs - this.lastLoggedMs < MIN_LOG_INTERVAL_MS) return;
    this.lastLoggedMs = nowMs;
    this.logger.warn(
      `${RESOURCE_NAMES[resource]} is saturated, so requests may be queued outside this process; ` +
        'idle timeouts are suspended. Add capacity, or raise retry_after_s.',
    );
  }
}
