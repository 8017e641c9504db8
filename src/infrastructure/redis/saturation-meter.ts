import { performance } from 'node:perf_hooks';

/** The share of a window from which the node counts as saturated. */
const SATURATED_UTILIZATION = 0.85;
/** Scripts count as queued in Redis if they take this much longer than two fastest round trips. */
const QUEUEING_MARGIN_MS = 1;

export type SaturatedResource = 'event_loop' | 'redis';

/** Cumulative times, in milliseconds. */
export interface LoopClock {
  now(): number;
  /** The time that the event loop has spent waiting for events. */
  getIdleMs(): number;
}

const PROCESS_CLOCK: LoopClock = {
  now: () => performance.now(),
  getIdleMs: () => performance.nodeTiming.idleTime,
};

/**
 * Detects overload that queues outside this process: in a proxy, a connection pool or the accept
 * backlog. Latency stays low then, but the event loop is always running or waiting for Redis.
 */
export class SaturationMeter {
  private pendingScriptCount = 0;
  /** `getIdleMs()` when `redisWaitMs` was last updated. */
  private lastIdleMs = 0;
  /** The fastest script so far, which approximates the network's round trip. */
  private minScriptMs = Infinity;
  private window;

  constructor(private readonly clock = PROCESS_CLOCK) {
    this.window = this.createWindow();
  }

  recordRequest(): void {
    this.window.requestCount++;
  }

  recordScriptStart(): void {
    this.updateRedisWait();
    this.pendingScriptCount++;
  }

  /** `durationMs` is undefined for a script that failed. */
  recordScriptEnd(durationMs?: number): void {
    this.updateRedisWait();
    this.pendingScriptCount--;
    if (durationMs === undefined) return;
    this.minScriptMs = Math.min(this.minScriptMs, durationMs);
    this.window.scriptCount++;
    this.window.totalScriptMs += durationMs;
  }

  /** Starts a new window, and returns the resource that was saturated in the last one, if any. */
  closeWindow(): { resource: SaturatedResource | undefined; durationMs: number } {
    this.updateRedisWait();
    const { startMs, startIdleMs, requestCount, scriptCount, totalScriptMs, redisWaitMs } =
      this.window;
    this.window = this.createWindow();
    const durationMs = this.window.startMs - startMs;
    const activeMs = durationMs - (this.window.startIdleMs - startIdleMs);

    const meanScriptMs = totalScriptMs / scriptCount;
    const isQueueing = meanScriptMs > 2 * this.minScriptMs + QUEUEING_MARGIN_MS;
    // Bounded by the requests' own wait, so that timers alone, as in a mass expiry, do not count.
    const blockedMs = isQueueing ? Math.min(redisWaitMs, requestCount * meanScriptMs) : 0;
    const isSaturated = activeMs + blockedMs >= SATURATED_UTILIZATION * durationMs;
    const busiestResource = blockedMs > activeMs ? 'redis' : 'event_loop';
    return { resource: isSaturated ? busiestResource : undefined, durationMs };
  }

  private updateRedisWait(): void {
    const idleMs = this.clock.getIdleMs();
    if (this.pendingScriptCount > 0) this.window.redisWaitMs += idleMs - this.lastIdleMs;
    this.lastIdleMs = idleMs;
  }

  private createWindow(): MeasurementWindow {
    const counters = { requestCount: 0, scriptCount: 0, totalScriptMs: 0, redisWaitMs: 0 };
    return { startMs: this.clock.now(), startIdleMs: this.clock.getIdleMs(), ...counters };
  }
}

interface MeasurementWindow {
  startMs: number;
  startIdleMs: number;
  requestCount: number;
  scriptCount: number;
  totalScriptMs: number;
  /** The event loop's idle time while a script was pending. */
  redisWaitMs: number;
}
