import type { RetryPolicy } from './channel.js';

const MAX_JITTER_RATIO = 0.2;
const MAX_RETRY_AFTER_MS = 86_400_000;
/** How far past `maxAgeS` an attempt may start, since a backlog or a restart can delay it. */
const RETRY_WINDOW_TOLERANCE_MS = 60_000;

export interface FailedAttempt {
  attemptsMade: number;
  /** The time since the event. */
  ageMs: number;
  retryAfter?: string | string[];
}

/** Returns the delay before the next attempt, or undefined if no retry remains. */
export function getRetryDelayMs(policy: RetryPolicy, attempt: FailedAttempt): number | undefined {
  const scheduledS = policy.scheduleS[attempt.attemptsMade - 1];
  if (scheduledS === undefined) return undefined;
  const delayMs = policy.disableJitter
    ? scheduledS * 1000
    : Math.max(
        scheduledS * 1000 * (1 + MAX_JITTER_RATIO * Math.random()),
        parseRetryAfterMs(attempt.retryAfter),
      );
  return attempt.ageMs + delayMs <= (policy.maxAgeS ?? Infinity) * 1000
    ? Math.ceil(delayMs)
    : undefined;
}

export function isRetryWindowExpired({ maxAgeS = Infinity }: RetryPolicy, ageMs: number): boolean {
  return ageMs > maxAgeS * 1000 + RETRY_WINDOW_TOLERANCE_MS;
}

/** Parses `Retry-After`, in seconds or as a date. Returns 0 if it is missing or invalid. */
function parseRetryAfterMs(header: FailedAttempt['retryAfter']): number {
  const text = String(header).trim();
  // Every HTTP date is in GMT, but the asctime form does not say so.
  const date = text.replace(/(:\d\d \d{4})$/, '$1 GMT');
  const delayMs = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(date) - Date.now();
  return Math.min(delayMs || 0, MAX_RETRY_AFTER_MS);
}
