import { QueryClient, useQuery, type UseQueryOptions } from '@tanstack/preact-query';
import type { ApiError } from './request.js';

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The next poll is the retry.
      retry: false,
      // A view never opens on data that was cached during an earlier visit.
      gcTime: 0,
      // `navigator.onLine` is false on a LAN with no internet access.
      networkMode: 'always',
      refetchIntervalInBackground: true,
      // Structural sharing would copy a `JSON.rawJSON` value into a plain object.
      structuralSharing: false,
    },
  },
});
// Refetches when the tab becomes visible.
queryClient.mount();

/** Neither field is set while loading; both are set when `data` is stale. */
export interface QueryState<T> {
  data?: T;
  error?: ApiError;
}

export type PollingOptions<T> = Pick<
  UseQueryOptions<T, ApiError>,
  'enabled' | 'gcTime' | 'placeholderData'
>;

/** Refetches every query on the page, and resolves when all have settled. */
export function refetchQueries(): Promise<void> {
  return queryClient.invalidateQueries();
}

/** Polls `fetchData`. After `not_found` it drops the data and stops. */
export function usePolling<T>(
  key: string,
  fetchData: () => Promise<T>,
  getIntervalMs: (latest?: T) => number,
  options?: PollingOptions<T>,
): QueryState<T> {
  const { data, error } = useQuery<T, ApiError>(
    {
      ...options,
      queryKey: [key],
      queryFn: fetchData,
      refetchInterval: ({ state }) =>
        state.error?.code !== 'not_found' && getIntervalMs(state.data),
    },
    queryClient,
  );
  return error?.code === 'not_found' ? { error } : { data, error: error ?? undefined };
}
