import { useRef, useState } from 'preact/hooks';
import { type ApiError, createIdempotencyKey } from './request.js';
import { refetchQueries } from './use-polling.js';

/** How long a finished action stays busy while the page's queries refetch. */
const MAX_REFETCH_WAIT_MS = 1000;

/** Sends one request under `idempotencyKey`, and handles its reply. */
export type Action = (idempotencyKey: string) => Promise<unknown>;

/** An action that was sent and failed. */
export interface FailedAttempt {
  action: Action;
  idempotencyKey: string;
  error: ApiError;
}

export interface ActionState {
  isBusy: boolean;
  /** The last attempt's error. While `error.isOutcomeUnknown`, attempts share one key. */
  error?: ApiError;
  /** Runs `action`, unless one is in flight, and then refetches the page's queries. */
  run(action: Action): void;
  /** Runs the action that last failed again. */
  retry(): void;
}

interface ActionOptions {
  /** An attempt of another component, which this one continues. */
  resumedAttempt?: FailedAttempt;
  /**
   * Called after the refetch, with undefined if the action succeeded. If it returns `handled`, the
   * hook discards the failure, and the next action gets a new key.
   */
  onSettled?(failure?: FailedAttempt): unknown;
}

export function useAction({ resumedAttempt, onSettled }: ActionOptions = {}): ActionState {
  const [failure, setFailure] = useState(resumedAttempt);
  const [isBusy, setBusy] = useState(false);
  // A ref, because a second click can occur before the next render.
  const isInFlight = useRef(false);
  const unresolvedKey = useRef(resumedAttempt?.idempotencyKey);

  async function execute(action: Action): Promise<void> {
    if (isInFlight.current) return;
    isInFlight.current = true;
    setBusy(true);
    const idempotencyKey = unresolvedKey.current ?? createIdempotencyKey();
    const result = await action(idempotencyKey).then(
      () => undefined,
      (error: ApiError) => ({ action, idempotencyKey, error }),
    );
    await Promise.race([
      refetchQueries(),
      new Promise((resolve) => setTimeout(resolve, MAX_REFETCH_WAIT_MS)),
    ]);
    const isHandled = onSettled?.(result) === 'handled';
    unresolvedKey.current =
      result?.error.isOutcomeUnknown && !isHandled ? idempotencyKey : undefined;
    isInFlight.current = false;
    setBusy(false);
    setFailure(isHandled ? undefined : result);
  }

  return {
    isBusy,
    error: isBusy ? undefined : failure?.error,
    run: (action) => void execute(action),
    retry: () => failure && void execute(failure.action),
  };
}
