import { once } from 'node:events';
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import type { Json } from './api.js';
import { createTrustedIdentity } from './certificates.js';
import { getLoadedContract } from './contract.js';
import { waitUntil } from './wait-until.js';

export interface ReceivedRequest {
  path: string;
  headers: IncomingHttpHeaders;
  /** The raw body. */
  text: string;
  body: Json;
  /** By `performance.now()`. */
  atMs: number;
  /** For ending a request that was left to hang. */
  response: ServerResponse;
}

/** A response status, or a function that writes the response. */
export type MockResponse =
  number | ((response: ServerResponse, request: ReceivedRequest) => unknown);

export const neverRespond: MockResponse = () => undefined;
export const resetConnection: MockResponse = (response) => response.destroy();

/** One URL of a receiver, with the requests that it received. */
export class MockEndpoint {
  readonly received: ReceivedRequest[] = [];
  private responses: MockResponse[] = [200];
  /** The first OpenAPI violation among the received requests. */
  private violation: string | undefined;

  constructor(readonly url: string) {}

  /** Sets the responses to the next requests. The last one repeats. */
  respondWith(...responses: MockResponse[]) {
    if (responses.length > 0) this.responses = responses;
    return this;
  }

  /** The requests so far; with `event`, those whose body names it. */
  filterByEvent(event?: string) {
    if (this.violation) throw new Error(this.violation);
    return this.received.filter(({ body }) => !event || body?.event === event);
  }

  /** Waits until at least `count` such requests have come, and returns them all. */
  async waitFor(count: number, event?: string, timeoutMs?: number) {
    await waitUntil(() => this.filterByEvent(event).length >= count, timeoutMs);
    return this.filterByEvent(event) as [ReceivedRequest, ...ReceivedRequest[]];
  }

  handleRequest(request: ReceivedRequest) {
    this.received.push(request);
    if (request.body?.event) this.violation ??= getLoadedContract()?.findWebhookViolation(request);
    const mockResponse =
      (this.responses.length > 1 ? this.responses.shift() : this.responses[0]) ?? 200;
    if (typeof mockResponse === 'number') request.response.writeHead(mockResponse).end();
    else mockResponse(request.response, request);
  }
}

/** An HTTPS server on loopback. By default it has the certificate that `test/run.ts` made. */
export async function startReceiver(identity = createTrustedIdentity()) {
  const endpoints = new Map<string, MockEndpoint>();
  const sockets = new Set<Socket>();
  let connections = 0;

  const server = createServer(identity, (request, response) => {
    let text = '';
    request.setEncoding('utf8').on('data', (chunk: string) => (text += chunk));
    request.on('end', () => {
      const { url: path = '', headers } = request;
      const endpoint = endpoints.get(path.split('/')[1]?.split('?')[0] ?? '');
      if (!endpoint) return void response.writeHead(404).end();
      const body: unknown = text === '' ? undefined : JSON.parse(text);
      endpoint.handleRequest({ path, headers, text, body, response, atMs: performance.now() });
    });
  });
  server.on('connection', (socket: Socket) => {
    connections++;
    sockets.add(socket.once('close', () => sockets.delete(socket)));
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  const { port } = server.address() as AddressInfo;

  return {
    port,
    /** The total number of connections accepted. */
    connections: () => connections,
    /** Creates an endpoint that also serves its subpaths. See `MockEndpoint.respondWith`. */
    createEndpoint(...responses: MockResponse[]) {
      const name = `hook-${endpoints.size}`;
      const endpoint = new MockEndpoint(`https://127.0.0.1:${port}/${name}`).respondWith(
        ...responses,
      );
      endpoints.set(name, endpoint);
      return endpoint;
    },
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;
