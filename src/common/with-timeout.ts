/** Settles like `operation`, or like `onTimeout()` after `timeoutMs`. It cancels nothing. */
export async function withTimeout<T>(
  timeoutMs: number,
  operation: Promise<T>,
  onTimeout: () => T | Promise<T>,
): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, timeoutMs)));
  try {
    return await Promise.race([operation, timeout.then(onTimeout)]);
  } finally {
    clearTimeout(timer);
  }
}
