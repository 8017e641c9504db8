import type { Socket } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { addToCount } from '../../common/add-to-count.js';

export const MAX_PIPELINED_REQUESTS = 128;

/**
 * Closes a connection on which more than `MAX_PIPELINED_REQUESTS` responses await their turn. Node
 * parses every request in a chunk and buffers every response, even error responses, so only closing
 * bounds the memory of a client that does not read.
 */
export function limitPipelining(app: FastifyInstance): void {
  const queuedCounts = new WeakMap<Socket, number>();
  app.addHook('onRequest', ({ socket }, { raw: response }, next) => {
    // A response is assigned its socket when all earlier responses have been sent.
    if (response.socket) return next();
    if (addToCount(queuedCounts, socket, 1) > MAX_PIPELINED_REQUESTS) return void socket.destroy();
    response.once('socket', () => addToCount(queuedCounts, socket, -1));
    next();
  });
}
