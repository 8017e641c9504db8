// A load generator on raw sockets: an HTTP client would cost more than the server under test.
import { connect } from 'node:net';

const DEFAULT_CONNECTIONS = 64;
const HEADERS_END = '\r\n\r\n';
const CONTENT_LENGTH_PATTERN = /\r\ncontent-length: (\d+)/i;

export interface Workload {
  url: string;
  /** Builds the raw request number `index`. The index continues across runs of a workload. */
  buildRequest(index: number): string;
  /** Receives the raw response, including its headers. Only correct responses are counted. */
  isCorrect(response: string, index: number): boolean;
  nextIndex?: number;
}

export function formatRequest(method: string, path: string, key = '', body?: object): string {
  const head = `${method} ${path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${key}`;
  if (!body) return head + HEADERS_END;
  const json = JSON.stringify(body);
  return `${head}\r\nContent-Type: application/json\r\nContent-Length: ${json.length}${HEADERS_END}${json}`;
}

export function hasStatus(response: string, status: number): boolean {
  return response.startsWith(`HTTP/1.1 ${status}`);
}

export function isResponseComplete(response: string): boolean {
  const headersEnd = response.indexOf(HEADERS_END);
  const bodyLength = Number(CONTENT_LENGTH_PATTERN.exec(response)?.[1] ?? 0);
  return headersEnd >= 0 && response.length >= headersEnd + HEADERS_END.length + bodyLength;
}

/**
 * Keeps one request in flight per connection up to `seconds` or `count`. Returns correct responses
 * per second.
 */
export async function runLoad(
  workload: Workload,
  { seconds = 600, count = Infinity, connections = DEFAULT_CONNECTIONS },
): Promise<number> {
  const port = Number(new URL(workload.url).port);
  const startMs = performance.now();
  let [sentCount, correctCount] = [0, 0];

  function runConnection(resolve: () => void, reject: (error: Error) => void): void {
    let [response, index] = ['', 0];
    function sendNext(): void {
      if (sentCount >= count || performance.now() - startMs > seconds * 1000) {
        socket.destroy();
        return resolve();
      }
      sentCount++;
      index = workload.nextIndex ?? 0;
      workload.nextIndex = index + 1;
      socket.write(workload.buildRequest(index), 'latin1');
    }
    const buffer = Buffer.allocUnsafe(64 * 1024);
    function callback(bytes: number): boolean {
      response += buffer.toString('latin1', 0, bytes);
      if (!isResponseComplete(response)) return true;
      if (workload.isCorrect(response, index)) correctCount++;
      response = '';
      sendNext();
      return true;
    }
    const options = { port, host: '127.0.0.1', noDelay: true, onread: { buffer, callback } };
    const socket = connect(options, sendNext).on('error', reject);
  }

  await Promise.all(Array.from({ length: connections }, () => new Promise<void>(runConnection)));
  return (correctCount / (performance.now() - startMs)) * 1000;
}
