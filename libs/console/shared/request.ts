const TIMEOUT_MS = 15_000;

/** The server's base URL. Scripts are served from `assets/`, one level below it. */
export const BASE_URL = new URL(/* @vite-ignore */ '..', import.meta.url).href;

interface ErrorDetails {
  /** The request field that a validation error is about. */
  field?: string;
  /** For `conflict`, the resource as it stands. */
  current?: object | null;
  /** For a status token's `not_found`, what is missing. */
  reason?: string;
}

/** A failed request. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly details: ErrorDetails = {},
    /** True unless the API rejected the request: a lost or 5xx reply can follow a commit. */
    readonly isOutcomeUnknown = false,
  ) {
    super(message);
  }
}

interface ErrorResponse {
  error: { code: string; message: string; details?: ErrorDetails };
}

export interface RequestOptions {
  body?: object;
  headers?: Record<string, string>;
  parse?: (text: string) => unknown;
}

/** Returns the response's JSON, or undefined for an empty body. Throws only `ApiError`. */
export async function sendRequest<T>(
  method: string,
  path: string,
  { body, headers, parse = JSON.parse }: RequestOptions = {},
): Promise<T> {
  try {
    const response = await fetch(BASE_URL + path, {
      method,
      headers: { ...(body && { 'content-type': 'application/json' }), ...headers },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const text = await response.text();
    if (response.ok) return (text === '' ? undefined : parse(text)) as T;
    const { code, message, details } = (JSON.parse(text) as ErrorResponse).error;
    throw new ApiError(code, message, details, response.status >= 500);
  } catch (cause) {
    if (cause instanceof ApiError) throw cause;
    throw new ApiError('unreachable', 'The server cannot be reached.', {}, true);
  }
}

/** `crypto.randomUUID` is unavailable on a page served over plain HTTP. */
export function createIdempotencyKey(): string {
  return `key-of-page-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
}
