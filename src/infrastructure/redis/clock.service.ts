import { Injectable } from '@nestjs/common';

/** Scripts read the time from Redis, so that all nodes agree, unless a test sets `pinnedMs`. */
@Injectable()
export class ClockService {
  pinnedMs: number | undefined;

  /** The current time, for expiries that are checked in this process. */
  nowMs(): number {
    return this.pinnedMs ?? Date.now();
  }
}
