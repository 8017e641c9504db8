// Sends requests on a fixed schedule, so that a slow server does not lower the offered load.
import { setTimeout as delay } from 'node:timers/promises';
import { ConnectionPool } from './connection-pool.js';
import type { Workload } from './load.js';

interface OpenLoopOptions {
  ratePerS: number;
  seconds: number;
  /** A request with no response this long after the last one was due counts as failed. */
  drainTimeoutMs?: number;
}

export interface OpenLoopResult {
  /** From the time that each request was due, and so including its wait for a connection. */
  latenciesMs: number[];
  failedCount: number;
}

export async function runOpenLoop(
  workload: Workload,
  { ratePerS, seconds, drainTimeoutMs = 5000 }: OpenLoopOptions,
): Promise<OpenLoopResult> {
  using pool = new ConnectionPool(workload.url);
  const totalCount = Math.floor(ratePerS * seconds);
  const latenciesMs: number[] = [];
  let [sentCount, correctCount] = [0, 0];
  const startMs = performance.now() + 100;
  const getDueMs = (index: number): number => startMs + (index * 1000) / ratePerS;

  function sendRequest(dueMs: number): void {
    const index = workload.nextIndex ?? 0;
    workload.nextIndex = index + 1;
    pool.sendRequest(workload.buildRequest(index), (response) => {
      latenciesMs.push(performance.now() - dueMs);
      if (workload.isCorrect(response, index)) correctCount++;
    });
  }

  const deadlineMs = getDueMs(totalCount) + drainTimeoutMs;
  while (latenciesMs.length < totalCount && performance.now() < deadlineMs) {
    while (sentCount < totalCount && getDueMs(sentCount) <= performance.now()) {
      sendRequest(getDueMs(sentCount++));
    }
    await delay(1);
  }
  return { latenciesMs, failedCount: totalCount - correctCount };
}
