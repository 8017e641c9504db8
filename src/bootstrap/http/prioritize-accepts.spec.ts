import { once } from 'node:events';
import { type AddressInfo, connect } from 'node:net';
import { expect, jest, test } from '@jest/globals';
import fastify from 'fastify';
import { prioritizeAccepts } from './prioritize-accepts.js';

test('pending connections are all accepted before any request is served', async () => {
  // Freezes the clock, so that a busy machine does not reach MAX_DEFER_MS.
  jest.spyOn(performance, 'now').mockReturnValue(0);
  const app = fastify();
  prioritizeAccepts(app);
  let acceptedCount = 0;
  app.server.on('connection', () => acceptedCount++);
  const acceptedWhenServed: number[] = [];
  app.get('/', () => acceptedWhenServed.push(acceptedCount));
  await app.listen({ port: 0, host: '127.0.0.1' });

  const { port } = app.server.address() as AddressInfo;
  const sockets = Array.from({ length: 20 }, () => connect(port, '127.0.0.1'));
  for (const socket of sockets) socket.write('GET / HTTP/1.0\r\n\r\n');
  await Promise.all(sockets.map((socket) => once(socket.resume(), 'close')));
  await app.close();
  expect(acceptedWhenServed).toEqual(Array(20).fill(20));
});
