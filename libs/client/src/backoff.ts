import type { AnteroomError } from './error.js';
import { isRetryable } from './http.js';

const INITIAL_BACKOFF_S = 0.25;

/** Exponential backoff up to `maxS`, or the server's Retry-After if longer. Both are jittered. */
export function computeBackoffS(error: AnteroomError, failureCount: number, maxS: number): number {
  const exponentialS =
    Math.min(INITIAL_BACKOFF_S * 2 ** failureCount, maxS) * (1 - Math.random() / 2);
  return Math.max(exponentialS, (error.retryAfterS ?? 0) * (1 + Math.random() / 5));
}

/** Resolves after `seconds`, or as soon as `signal` aborts. */
export function sleep(seconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, signal?.aborted ? 0 : seconds * 1000);
    signal?.addEventListener('abort', wake);
    function wake(): void {
      clearTimeout(timer);
      signal?.removeEventListener('abort', wake);
      resolve();
    }
  });
}

const MAX_RELEASE_ATTEMPTS = 5;

/** For releasing a ticket or seat: retries a few times, then relies on the server's timeouts. */
export async function runBestEffort<T>(attempt: () => Promise<T>): Promise<T | undefined> {
  for (let failureCount = 0; ; failureCount++) {
    try {
      return await attempt();
    } catch (error) {
      if (!isRetryable(error) || failureCount + 1 === MAX_RELEASE_ATTEMPTS) return undefined;
      await sleep(computeBackoffS(error, failureCount, Infinity));
    }
  }
}
