import { afterEach } from '@jest/globals';

/** Runs the deferred callbacks after each test, in reverse order. */
export function useCleanupStack() {
  let stack = new AsyncDisposableStack();
  afterEach(() => {
    const previousStack = stack;
    stack = new AsyncDisposableStack();
    return previousStack.disposeAsync();
  });
  return { defer: (cleanup: () => unknown) => stack.defer(async () => void (await cleanup())) };
}
