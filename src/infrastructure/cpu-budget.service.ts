import type { Server } from 'node:http';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import Denque from 'denque';

/** The background time per event-loop iteration, by whether the last one received a request. */
const SLICE_MS = { withRequests: 2, withoutRequests: 5 };
/**
 * The pause after an exhausted slice. A slice cannot measure the I/O callbacks that follow from its
 * steps, so without it a backlog would take most of the CPU.
 */
const PAUSE_MS = { perRequest: 0.2, max: 5 };
/** The time for which one key's steps run before the next key's. */
const QUANTUM_MS = 0.25;

/**
 * Limits background work to a time slice per event-loop iteration, so that requests are served in
 * between, and shares the slices round-robin among keys, which are usually workspace ids.
 */
@Injectable()
export class CpuBudgetService implements OnApplicationBootstrap {
  /** In round-robin order. */
  private readonly waitersByKey = new Map<string, Denque<() => void>>();
  private remainingMs = SLICE_MS.withRequests;
  private requestCount = 0;
  private isRunning = false;
  private isSliceOpen = false;

  constructor(private readonly adapterHost: HttpAdapterHost) {}

  onApplicationBootstrap(): void {
    const server = this.adapterHost.httpAdapter.getHttpServer() as Server;
    server.on('request', () => this.requestCount++);
  }

  /**
   * Resolves when the caller may run one step: the code up to its next I/O, which should take under
   * a millisecond. Steps with one key run in FIFO order. On an idle node it waits for no I/O.
   */
  acquire(key: string): Promise<void> {
    return new Promise((resolve) => {
      this.waitersByKey.getOrInsertComputed(key, () => new Denque()).push(resolve);
      if (!this.isRunning && this.remainingMs > 0) void this.runSteps();
    });
  }

  private endSlice(): void {
    const pauseMs =
      this.remainingMs > 0 ? 0 : Math.min(this.requestCount * PAUSE_MS.perRequest, PAUSE_MS.max);
    const sliceMs = this.requestCount > 0 ? SLICE_MS.withRequests : SLICE_MS.withoutRequests;
    this.requestCount = 0;
    if (pauseMs >= 1) setTimeout(() => this.startSlice(sliceMs), pauseMs);
    else this.startSlice(sliceMs);
  }

  private startSlice(sliceMs: number): void {
    this.isSliceOpen = false;
    this.remainingMs = sliceMs;
    if (this.waitersByKey.size > 0) void this.runSteps();
  }

  private async runSteps(): Promise<void> {
    this.isRunning = true;
    if (!this.isSliceOpen) setImmediate(() => this.endSlice());
    this.isSliceOpen = true;
    // A key that is set again goes to the end of the map, and is visited again.
    for (const [key, waiters] of this.waitersByKey) {
      const startMs = performance.now();
      do {
        waiters.shift()?.();
        await drainMicrotasks();
      } while (waiters.length > 0 && performance.now() - startMs < QUANTUM_MS);
      this.waitersByKey.delete(key);
      if (waiters.length > 0) this.waitersByKey.set(key, waiters);
      this.remainingMs -= performance.now() - startMs;
      if (this.remainingMs <= 0) break;
    }
    this.isRunning = false;
  }
}

/** A `nextTick` callback that a microtask adds runs once the microtask queue is empty. */
function drainMicrotasks(): Promise<void> {
  return new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));
}
