// Repeats one request as fast as the server responds, in its own process. See `FloodOptions`.
import { once } from 'node:events';
import { connect } from 'node:net';

export interface FloodOptions {
  port: number;
  request: string;
  connectionCount: number;
  /** The number of requests that each connection keeps unanswered. */
  pipelineDepth: number;
  /** Opens a new connection for each request. */
  reconnects?: boolean;
}

/** Response counts by status. */
export type FloodResult = Record<string, number>;

const STATUS_PATTERN = /HTTP\/1\.1 (\d{3}) /g;

const [options] = (await once(process, 'message')) as [FloodOptions];
const counts: FloodResult = {};

function openConnection(): void {
  const socket = connect({ port: options.port, host: '127.0.0.1', noDelay: true });
  socket.write(options.request.repeat(options.pipelineDepth));
  socket.setEncoding('latin1').on('data', (text: string) => {
    const statuses = Array.from(text.matchAll(STATUS_PATTERN), ([, status = '']) => status);
    for (const status of statuses) counts[status] = (counts[status] ?? 0) + 1;
    if (options.reconnects) socket.resetAndDestroy();
    else socket.write(options.request.repeat(statuses.length));
  });
  socket.on('error', () => undefined).on('close', openConnection);
}

for (let index = 0; index < options.connectionCount; index++) openConnection();
process.once('message', () => process.send?.(counts, () => process.exit()));
process.once('disconnect', () => process.exit());
