import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { MAX_PIPELINED_REQUESTS } from '../../src/bootstrap/http/limit-pipelining.js';
import { useTestApp } from '../support/test-app.js';
import { waitUntil } from '../support/wait-until.js';

const testApp = useTestApp();
const openSocket = () => connect(Number(new URL(testApp.server.url).port), '127.0.0.1');

test("an idle connection outlasts a load balancer's 600 s", async () => {
  const response = await fetch(`${testApp.server.url}/healthz`);
  expect(response.headers.get('keep-alive')).toBe('timeout=620');
});

test('pipelining within the limit is served, however many requests a connection carries', async () => {
  const socket = openSocket();
  let responses = '';
  socket.on('data', (bytes) => (responses += bytes));
  for (const round of [1, 2, 3]) {
    socket.write('GET /healthz HTTP/1.1\r\nhost: a\r\n\r\n'.repeat(MAX_PIPELINED_REQUESTS));
    await waitUntil(
      () => responses.split('HTTP/1.1 200').length - 1 === round * MAX_PIPELINED_REQUESTS,
    );
  }
  expect(socket.destroyed).toBe(false);
  socket.destroy();
});

test('headers and a body each have 30 s, which is checked without a 30 s interval', async () => {
  const server = testApp.server.app.getHttpServer();
  expect(server).toMatchObject({ headersTimeout: 30_000, requestTimeout: 30_000 });
  server.headersTimeout = server.requestTimeout = 100;
  const head = `POST /api/v1/admin/accounts HTTP/1.1\r\nhost: a\r\nauthorization: Bearer ${testApp.admin.credential}\r\n`;
  const responses = [head, `${head}content-length: 9\r\n\r\n{`].map((partialRequest) => {
    const socket = openSocket();
    socket.write(partialRequest);
    return text(socket);
  });
  for (const response of responses) expect(await response).toMatch(/^HTTP\/1.1 408/);
}, 10_000);

test("a connection keeps its client's address after the client has disconnected", async () => {
  const accepted = once(testApp.server.app.getHttpServer(), 'connection');
  const client = openSocket();
  const [socket] = await accepted;
  const closed = once(socket, 'close');
  client.end();
  await closed;
  expect(socket.remoteAddress).toBe('127.0.0.1');
});
