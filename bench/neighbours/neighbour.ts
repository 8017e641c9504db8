import { setTimeout as delay } from 'node:timers/promises';
import type { BenchmarkEnvironment } from '../harness/environment.js';

/** Another tenant's workload, which runs while the polls are measured. */
export interface Neighbour {
  /** Starts the workload. `signal` is aborted when the measurement ends. */
  start(signal: AbortSignal): void | Promise<void>;
  /** Describes the work that it got done, to show that it was not simply starved. */
  describeWork(elapsedS: number): string | Promise<string>;
}

/** Creates the neighbour's tenant and data. */
export type NeighbourFactory = (environment: BenchmarkEnvironment) => Promise<Neighbour>;

/** Calls `runStep` until `signal` is aborted, each time `intervalMs` after the last call finished. */
export async function repeatStep(
  runStep: () => Promise<unknown>,
  intervalMs: number,
  signal: AbortSignal,
): Promise<void> {
  for (; !signal.aborted; await delay(intervalMs)) await runStep();
}
