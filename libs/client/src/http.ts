import { AnteroomError } from './error.js';

const TIMEOUT_MS = 10_000;

interface ErrorBody {
  error?: { code?: string; message?: string };
}

/** Sends one request and returns its JSON. Network and HTTP failures throw an `AnteroomError`. */
export async function sendRequest<Result>(
  url: URL,
  key: string,
  init: RequestInit = {},
): Promise<Result> {
  const request = createRequest(url, key, init);
  let response: Response, text: string;
  try {
    response = await fetch(request, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    text = await response.text();
  } catch (cause) {
    const error = new AnteroomError('unreachable', `${url.origin} could not be reached.`);
    throw Object.assign(error, { cause });
  }
  const { ok, status, headers } = response;
  const body = parseBody(text);
  if (ok && (body || status === 204)) return body as Result;

  const {
    code = 'bad_reply',
    message = `${url.origin} returned HTTP ${status} with a body that is not an Anteroom response.`,
  } = body?.error ?? {};
  throw new AnteroomError(code, message, status, Number(headers.get('retry-after')) || undefined);
}

export function createRequest(url: URL, key: string, init: RequestInit = {}): Request {
  const request = new Request(url, init);
  request.headers.set('authorization', `Bearer ${key}`);
  return request;
}

function parseBody(text: string): ErrorBody | undefined {
  try {
    return JSON.parse(text) as ErrorBody;
  } catch {
    return undefined;
  }
}

/** Whether an identical request may succeed later. */
export function isRetryable(error: unknown): error is AnteroomError {
  if (!(error instanceof AnteroomError)) return false;
  const { code, status = 500 } = error;
  const isAtLimit = code === 'queue_full' || code === 'quota_exceeded';
  return status >= 500 || status === 408 || (status === 429 && !isAtLimit);
}
