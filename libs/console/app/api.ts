import type { Page } from '../../../src/common/pagination.js';
import { ApiError, sendRequest, type RequestOptions } from '../shared/request.js';
import { type PollingOptions, type QueryState, usePolling } from '../shared/use-polling.js';
import { createAuthHeaders, session, signOutIfRejected } from './session.js';

declare global {
  interface JSON {
    /** Creates a value that `JSON.stringify` writes as `text`, verbatim. */
    rawJSON(text: string): unknown;
  }
}

export const FAST_POLL_MS = 2000;
/** The poll interval for data that changes only through a user's edit. */
const SLOW_POLL_MS = 5000;
const FULL_LIST_POLL_MS = 30_000;
export const MAX_PAGE_SIZE = 200;

/** A managed object. Pods are identified by `host`, and all others by `id`. */
export type Resource = ({ id: string } | { host: string }) & { version?: string };

/** A request that changes something. */
export interface ActionRequest {
  method: 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  body?: object;
  /** The resource as the user saw it. The API answers `conflict` if its version is stale. */
  basedOn?: Resource;
  headers?: Record<string, string>;
  /** Says what happened to `basedOn`, given the `details.current` of a `conflict`. */
  describeConflict?(current: never): string;
  /** A request that must succeed first. It shares the idempotency key, so a retry repeats both. */
  precededBy?: ActionRequest;
}

/** Parses JSON without rounding numbers, because metadata may contain 64-bit ids. */
function parseLosslessJson(text: string): unknown {
  return JSON.parse(text, (_name, value: unknown, { source }: { source?: string } = {}) =>
    typeof value === 'number' && source && source !== String(value) ? JSON.rawJSON(source) : value,
  );
}

/** Appends the non-empty parameters of `query` to `path`. */
export function appendQuery(path: string, query: Record<string, string | undefined>): string {
  const parameters = Object.entries(query).filter((pair): pair is [string, string] => !!pair[1]);
  if (parameters.length === 0) return path;
  return `${path}${path.includes('?') ? '&' : '?'}${new URLSearchParams(parameters)}`;
}

function scopeToWorkspace(path: string): string {
  return appendQuery(path, { workspace_id: session.peek()?.workspaceId });
}

async function sendWithKey<T>(method: string, path: string, options?: RequestOptions): Promise<T> {
  const key = session.peek()?.key ?? '';
  const headers = { ...createAuthHeaders(key), ...options?.headers };
  try {
    return await sendRequest<T>(method, path, { parse: parseLosslessJson, ...options, headers });
  } catch (error) {
    signOutIfRejected(key, error as ApiError);
    throw error;
  }
}

/**
 * Binds `request` to the selected workspace, for `useAction` to run and retry. A retried DELETE
 * that finds nothing has succeeded, so it calls `onSuccess`.
 */
export function createAction<Reply>(
  { method, path, body, basedOn, headers, describeConflict, precededBy }: ActionRequest,
  onSuccess?: (reply: Reply) => void,
): (idempotencyKey: string) => Promise<void> {
  const scopedPath = scopeToWorkspace(path);
  const precondition = basedOn?.version === undefined ? {} : { 'if-match': `"${basedOn.version}"` };
  const precedingAction = precededBy && createAction(precededBy);
  let attemptCount = 0;
  return async (idempotencyKey) => {
    await precedingAction?.(idempotencyKey);
    const isRetriedDelete = ++attemptCount > 1 && method === 'DELETE';
    const reply = await sendWithKey<Reply>(method, scopedPath, {
      body,
      headers: { 'idempotency-key': idempotencyKey, ...precondition, ...headers } as typeof headers,
    }).catch((error: ApiError) => {
      const { current } = error.details;
      if (describeConflict && current)
        throw new ApiError(error.code, describeConflict(current as never), error.details);
      if (!isRetriedDelete || error.code !== 'not_found') throw error;
    });
    onSuccess?.(reply as Reply);
  };
}

/** Reads a route once, with the session's key and selected workspace. */
export function fetchApi<T>(path: string, options?: RequestOptions): Promise<T> {
  return sendWithKey<T>('GET', scopeToWorkspace(path), options);
}

/** Polls a GET route with the session's key and selected workspace. */
export function useApiQuery<T>(
  path: string,
  intervalMs = SLOW_POLL_MS,
  options?: PollingOptions<T>,
): QueryState<T> {
  const scopedPath = scopeToWorkspace(path);
  return usePolling(
    scopedPath,
    () => sendWithKey<T>('GET', scopedPath),
    () => intervalMs,
    options,
  );
}

/** Polls every page of a list. The result is cached, so that names show without a delay. */
export function useFullList<T>(path: string, enabled = true): QueryState<T[]> {
  const scopedPath = scopeToWorkspace(path);
  return usePolling(
    `all ${scopedPath}`,
    () => fetchItems<T>(path),
    () => FULL_LIST_POLL_MS,
    { enabled, gcTime: FULL_LIST_POLL_MS },
  );
}

/** Reads the first `maxCount` items of a list. */
export async function fetchItems<T>(path: string, maxCount = Infinity): Promise<T[]> {
  const items: T[] = [];
  let cursor: string | undefined;
  do {
    const limit = String(Math.min(MAX_PAGE_SIZE, maxCount - items.length));
    const page = await fetchApi<Page<T>>(appendQuery(path, { limit, cursor }));
    items.push(...page.data);
    cursor = page.next_cursor ?? undefined;
  } while (cursor && items.length < maxCount);
  return items;
}
