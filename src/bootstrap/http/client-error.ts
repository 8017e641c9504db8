import { maxHeaderSize, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';

const ERROR_RESPONSES: Record<string, [status: number, message: string]> = {
  HPE_HEADER_OVERFLOW: [
    431,
    `The URL and headers exceed the limit of ${maxHeaderSize / 1024} KiB.`,
  ],
  HPE_INVALID_URL: [400, 'The URL has a character that must be percent-encoded.'],
  ERR_HTTP_REQUEST_TIMEOUT: [408, 'The request was not received within the request timeout.'],
};

/** Responds to a request that Node's HTTP parser rejected, in the API's error format. */
export function handleClientError(error: NodeJS.ErrnoException, socket: Socket): void {
  const defaultResponse = [400, `The request is not valid HTTP. ${error.message}.`] as const;
  const [status, message] = ERROR_RESPONSES[error.code ?? ''] ?? defaultResponse;
  const body = JSON.stringify({ error: { code: 'validation_error', message } });
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    'content-type: application/json; charset=utf-8',
    `content-length: ${Buffer.byteLength(body)}`,
    'connection: close',
  ];
  if (socket.writable) socket.write(`${head.join('\r\n')}\r\n\r\n${body}`);
  socket.destroy();
}
