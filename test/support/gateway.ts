import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';

export interface ProxiedRequest {
  /** Such as `POST /api/v1/sessions`. */
  requestLine: string;
  atMs: number;
  response: ServerResponse;
  /** Returns the upstream response without forwarding it to the client. */
  fetchUpstream(): Promise<IncomingMessage>;
  /** Forwards `upstreamReply` to the client; by default, fetches it first. */
  forward(reply?: IncomingMessage): Promise<void>;
}

type Fault = (proxied: ProxiedRequest) => unknown;

export const dropResponse: Fault = async ({ fetchUpstream, response }) => {
  (await fetchUpstream()).resume();
  response.destroy();
};

/** A loopback HTTP proxy that records requests and injects faults. */
export async function startGateway(targetUrl: string) {
  const requests: ProxiedRequest[] = [];
  const faults: { pattern: RegExp; fault: Fault; times: number }[] = [];

  const server = createServer((incoming, response) => {
    const { method, url, headers } = incoming;
    const proxied: ProxiedRequest = {
      requestLine: `${method} ${url}`,
      atMs: performance.now(),
      response,
      async fetchUpstream() {
        const outgoing = incoming.pipe(request(targetUrl + url, { method, headers }));
        return (await once(outgoing, 'response'))[0];
      },
      async forward(upstreamReply) {
        const reply = upstreamReply ?? (await proxied.fetchUpstream().catch(() => undefined));
        if (!reply || response.destroyed) return void response.destroy();
        pipeline(reply, response.writeHead(reply.statusCode!, reply.headers), () => undefined);
      },
    };
    requests.push(proxied);
    const matchingRule = faults.find(
      (rule) => rule.pattern.test(proxied.requestLine) && rule.times-- > 0,
    );
    void (matchingRule ? matchingRule.fault(proxied) : proxied.forward());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    getRequests: (pattern: RegExp) =>
      requests.filter(({ requestLine }) => pattern.test(requestLine)),
    /** Applies `fault` to the next `times` requests whose request line matches `pattern`. */
    injectFault: (pattern: RegExp, fault: Fault, times = 1) =>
      void faults.push({ pattern, fault, times }),
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
