import { useEffect, useRef, useState } from 'preact/hooks';
import type { ApiError } from '../shared/request.js';

export interface PageData<T> {
  data?: T;
  error?: ApiError;
  refetch(): Promise<void>;
}

/**
 * Polls a page's one source of data, and keeps the last result during an outage. It stands in for
 * TanStack Query, which would take 10 of a public page's 25 KiB.
 */
export function usePageData<T>(
  fetchData: () => Promise<T>,
  getIntervalMs: (latest?: T) => number,
): PageData<T> {
  const [state, setState] = useState<Omit<PageData<T>, 'refetch'>>({});
  const latestRequestId = useRef(0);

  async function refetch(): Promise<void> {
    const requestId = ++latestRequestId.current;
    const result = await fetchData().then(
      (data) => ({ data, error: undefined }),
      (error: ApiError) => (error.code === 'not_found' ? { data: undefined, error } : { error }),
    );
    if (requestId === latestRequestId.current) setState((previous) => ({ ...previous, ...result }));
  }

  useEffect(() => {
    const handleVisibilityChange = (): void => void refetch();
    document.addEventListener('visibilitychange', handleVisibilityChange);
    void refetch();
    return () => document.removeEventListener('visibilitychange', handleVisibilityChange);
  }, []);

  useEffect(() => {
    if (state.error?.code === 'not_found' || !(state.data ?? state.error)) return undefined;
    const timer = setTimeout(() => void refetch(), getIntervalMs(state.data));
    return () => clearTimeout(timer);
  }, [state]);

  return { ...state, refetch };
}
