import { setTimeout as delay } from 'node:timers/promises';

/** Waits until `condition` returns something truthy, without throwing, and returns that. */
export async function waitUntil<T>(condition: () => T | Promise<T>, timeoutMs = 15_000) {
  const deadlineMs = Date.now() + timeoutMs;
  for (let cause; ; await delay(15)) {
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadlineMs)
      throw new Error(`Condition not met within ${timeoutMs} ms: ${condition}`, { cause });
  }
}
