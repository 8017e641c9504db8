import { createHmac } from 'node:crypto';
import { createServer } from 'node:http';
import type { AddressInfo, Server } from 'node:net';
import { request } from 'undici';

/** Listens on loopback, and sends the port to the parent process. */
export function listenOnLoopback(server: Server): void {
  server.listen(0, '127.0.0.1', () => process.send?.((server.address() as AddressInfo).port));
}

export function serveRequests(handler: (query: URLSearchParams) => Promise<unknown>): void {
  const server = createServer((incoming, response) => {
    void handler(new URLSearchParams(incoming.url?.slice(2))).then(() => response.end());
  });
  listenOnLoopback(server);
}

export function createEventBody(event: string): string {
  const data = { ticket: crypto.randomUUID(), reason: 'drained' };
  return JSON.stringify({ event, workspace_id: 'ws_baseline', data, timestamp: Date.now() });
}

/** Posts a signed body, and returns the response status. */
export async function postSigned(url: string, body: string): Promise<number> {
  const signature = `sha256=${createHmac('sha256', 'secret').update(body).digest('hex')}`;
  const headers = { 'content-type': 'application/json', 'x-signature-256': signature };
  const response = await request(url, { method: 'POST', headers, body });
  await response.body.dump();
  return response.statusCode;
}
