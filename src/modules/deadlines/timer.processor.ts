import type { Shard } from '../../infrastructure/redis/shards.js';

/** When the next timer is due: 0 if more are already due, and false if none is left. */
export type NextDueMs = number | false;

/** Handles the delayed jobs of one kind of timer. `DeadlinesService` discovers every subclass. */
export abstract class TimerProcessor {
  constructor(
    readonly jobName: string,
    /** The name that the scripts pass to `createTimerSet`, which is part of the Redis keys. */
    readonly timerSet = jobName,
  ) {}

  /** Fires a bounded number of the shard's due timers of this kind. Safe to run concurrently. */
  abstract processBatch(shard: Shard): Promise<NextDueMs>;
}
