import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { type Shard, SHARDS } from './shards.js';
import { type GraceFlag, TimeoutGraceService } from './timeout-grace.service.js';

const SAMPLE_INTERVAL_MS = 250;
/** Above this latency, of the event loop or of a script, the node is degraded on every shard. */
const DEGRADED_LATENCY_MS = 500;
/** Above this latency the node is overloaded, and rejects joins. */
const OVERLOADED_LATENCY_MS = 1000;
/** Rejecting joins lowers the latency at once, so the overloaded state lasts at least this long. */
const MIN_OVERLOAD_MS = 1000;

/** Derives this node's degraded and overloaded states from event-loop lag and script results. */
@Injectable()
export class LoadMonitorService implements OnApplicationBootstrap, OnModuleDestroy {
  private sampleTimer: NodeJS.Timeout | undefined;
  private lastSampleMs = 0;
  private maxScriptDurationMs = 0;
  private previousLatencyMs = 0;
  private overloadedUntilMs = 0;

  constructor(private readonly timeoutGrace: TimeoutGraceService) {}

  onApplicationBootstrap(): void {
    this.lastSampleMs = performance.now();
    this.sampleTimer = setInterval(() => this.takeSample(), SAMPLE_INTERVAL_MS);
  }

  onModuleDestroy(): void {
    clearInterval(this.sampleTimer);
  }

  recordScriptSuccess(durationMs: number): void {
    this.maxScriptDurationMs = Math.max(this.maxScriptDurationMs, durationMs);
  }

  recordScriptFailure(shard: Shard): void {
    this.timeoutGrace.markDegraded(shard);
  }

  getGraceFlag(shard: Shard): GraceFlag | undefined {
    this.evaluateLatency();
    return this.timeoutGrace.getFlag(shard);
  }

  isOverloaded(): boolean {
    this.evaluateLatency();
    return this.wasOverloadedAtLastSample();
  }

  /** Not compared with the clock: one event-loop iteration can outlast `MIN_OVERLOAD_MS`. */
  private wasOverloadedAtLastSample(): boolean {
    return this.lastSampleMs < this.overloadedUntilMs;
  }

  private takeSample(): void {
    this.previousLatencyMs = this.evaluateLatency();
    this.lastSampleMs = performance.now();
    this.maxScriptDurationMs = 0;
  }

  /**
   * Updates both states from the latency since the last sample, and returns that latency. Requests
   * call it too, because no timer fires during the long event-loop iteration that reads them.
   */
  private evaluateLatency(): number {
    const nowMs = performance.now();
    const eventLoopLagMs = nowMs - this.lastSampleMs - SAMPLE_INTERVAL_MS;
    const latencyMs = Math.max(eventLoopLagMs, this.maxScriptDurationMs);
    // One slow sample may be a pause of the host. Two consecutive ones indicate load.
    const sustainedLatencyMs = Math.min(latencyMs, this.previousLatencyMs);
    if (sustainedLatencyMs > OVERLOADED_LATENCY_MS)
      this.overloadedUntilMs = nowMs + MIN_OVERLOAD_MS;
    if (sustainedLatencyMs > DEGRADED_LATENCY_MS || this.wasOverloadedAtLastSample()) {
      for (const shard of SHARDS) this.timeoutGrace.markDegraded(shard, nowMs);
    }
    return latencyMs;
  }
}
