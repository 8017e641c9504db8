import { afterAll, expect, test } from '@jest/globals';
import { HttpClientService } from '../../src/infrastructure/http-client/http-client.service.js';
import type { Config } from '../../src/infrastructure/config/config.js';
import { RECEIVER_NAME } from '../support/certificates.js';
import { startReceiver } from '../support/receiver.js';

const receiver = await startReceiver();
const clients: HttpClientService[] = [];
afterAll(async () => {
  for (const client of clients) await client.onApplicationShutdown();
  await receiver.close();
});

/** A client for which every name is loopback. */
function createHttpClient(...allowCidrs: string[]) {
  const resolver = { resolve: async () => [{ address: '127.0.0.1', family: 4 }] };
  clients.push(new HttpClientService({ webhooks: { allowCidrs } } as Config, resolver as never));
  return clients.at(-1)!;
}

test('by default loopback is not connected to, as a literal or behind a name', async () => {
  const { url } = receiver.createEndpoint();
  const before = receiver.connections();
  for (const target of [url, url.replace('127.0.0.1', RECEIVER_NAME)]) {
    expect(await createHttpClient().send({ method: 'GET', url: target })).toMatchObject({
      failure: 'address_not_allowed',
    });
  }
  expect(receiver.connections()).toBe(before);
});

test('a name in an allowed range is reached, if the certificate is for that name', async () => {
  const client = createHttpClient('127.0.0.0/8');
  const { url } = receiver.createEndpoint((response) => response.end('hello'));
  const send = (name: string) =>
    client.send({ method: 'GET', url: url.replace('127.0.0.1', name) });
  expect(await send(RECEIVER_NAME)).toMatchObject({ status: 200, body: 'hello', isComplete: true });
  expect(await send('other.test')).toMatchObject({ failure: 'tls_error' });
});

test.each([
  ['100 Continue', 'HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok'],
  [
    '102 and 103',
    'HTTP/1.1 102 \r\n\r\nHTTP/1.1 103 \r\n\r\nHTTP/1.1 200 \r\nContent-Length: 2\r\n\r\nok',
  ],
  ['a body that ends at the close', 'HTTP/1.0 200 OK\r\n\r\nok'],
  [
    'trailers',
    'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2;a=b\r\nok\r\n0\r\nA: b\r\n\r\n',
  ],
  [
    '40 KB of headers',
    `HTTP/1.1 200 OK\r\nA: ${'b'.repeat(40_000)}\r\nContent-Length: 2\r\n\r\nok`,
  ],
])('a response with %s is read as a 200', async (_name, rawResponse) => {
  const { url } = receiver.createEndpoint((response) => response.socket!.end(rawResponse));
  const result = await createHttpClient('127.0.0.0/8').send({ method: 'POST', url, body: '{}' });
  expect(result).toMatchObject({ status: 200, body: 'ok', isComplete: true });
});

test('at most 4 KiB of a reply is read, unless the caller allows more', async () => {
  const client = createHttpClient('127.0.0.0/8');
  const { url } = receiver.createEndpoint((response) => response.end('x'.repeat(50_000)));
  expect(await client.send({ method: 'GET', url })).toMatchObject({
    body: 'x'.repeat(4096),
    isComplete: false,
  });
  expect(await client.send({ method: 'GET', url, maxResponseBytes: 50_000 })).toMatchObject({
    body: 'x'.repeat(50_000),
    isComplete: true,
  });
});
