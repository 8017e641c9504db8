import type { ClientRequest, IncomingHttpHeaders, IncomingMessage } from 'node:http';

export const TIMEOUT_MS = 5000;

export const HTTP_FAILURES = [
  'timeout',
  'address_not_allowed',
  'name_not_resolved',
  'tls_error',
  'connection_refused',
  'connection_reset',
  'network_error',
] as const;
export type HttpFailure = (typeof HTTP_FAILURES)[number];

export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  body: string;
  /** False if the body was too long, too slow or interrupted; `body` is then a prefix of it. */
  isComplete: boolean;
}

export type HttpResult = HttpResponse | { failure: HttpFailure; message: string };

/** An error whose `HttpFailure` is known where it is thrown. */
export class OutboundError extends Error {
  constructor(
    readonly failure: HttpFailure,
    message: string,
  ) {
    super(message);
  }
}

const FAILURES_BY_ERROR_CODE: [RegExp, HttpFailure][] = [
  [/TIMEOUT|TIMEDOUT/, 'timeout'],
  [/CERT|TLS|SSL|UNABLE_TO|INVALID_CA|EPROTO$/, 'tls_error'],
  [/ECONNREFUSED/, 'connection_refused'],
  [/ECONNRESET|EPIPE/, 'connection_reset'],
];

/** Collects the request's response into an `HttpResult`, within `TIMEOUT_MS` and `maxResponseBytes`. */
export function readResponse(
  request: ClientRequest,
  maxResponseBytes: number,
): Promise<HttpResult> {
  const { promise, resolve } = Promise.withResolvers<HttpResult>();
  const chunks: Buffer[] = [];
  let byteCount = 0;
  let response: IncomingMessage | undefined;
  const timeoutTimer = setTimeout(
    () => finishRequest(new OutboundError('timeout', `No response within ${TIMEOUT_MS / 1000} s`)),
    TIMEOUT_MS,
  );

  function finishRequest(cause?: Error): void {
    clearTimeout(timeoutTimer);
    if (cause) request.destroy();
    if (!response) return resolve(toFailureResult(cause));
    const body = Buffer.concat(chunks).toString('utf8', 0, maxResponseBytes);
    resolve({
      status: response.statusCode as number,
      headers: response.headers,
      body,
      isComplete: !cause,
    });
  }

  request.on('error', finishRequest).on('response', (message) => {
    response = message.on('error', finishRequest).on('end', finishRequest);
    message.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      byteCount += chunk.length;
      if (byteCount > maxResponseBytes)
        finishRequest(new Error(`The response exceeds ${maxResponseBytes} bytes`));
    });
  });
  return promise;
}

function toFailureResult(error: NodeJS.ErrnoException | undefined): HttpResult {
  if (error instanceof OutboundError) return { failure: error.failure, message: error.message };
  const code = String(error?.code);
  const failure =
    FAILURES_BY_ERROR_CODE.find(([pattern]) => pattern.test(code))?.[1] ?? 'network_error';
  return { failure, message: error?.message || code };
}
