import { useRef, useState } from 'preact/hooks';
import type { ApiError } from '../shared/request.js';

interface SubmitState {
  isBusy: boolean;
  error?: ApiError;
  /** Runs `send`, unless a request is in flight. */
  submit(send: () => Promise<unknown>): void;
}

/** A customer's action. Each is safe to repeat without an `Idempotency-Key`. */
export function useSubmit(refetch: () => Promise<void>): SubmitState {
  const [state, setState] = useState<Omit<SubmitState, 'submit'>>({ isBusy: false });
  // A ref, because a second click can occur before the next render.
  const isInFlight = useRef(false);

  async function execute(send: () => Promise<unknown>): Promise<void> {
    if (isInFlight.current) return;
    isInFlight.current = true;
    setState({ isBusy: true });
    const error = await send().then(
      () => undefined,
      (cause: ApiError) => cause,
    );
    await refetch();
    isInFlight.current = false;
    setState({ isBusy: false, error });
  }

  return { ...state, submit: (send) => void execute(send) };
}
