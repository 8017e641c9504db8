import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import type { Api, Json } from './api.js';
import { waitUntil } from './wait-until.js';

/** Opens a stream of server-sent events, and collects the JSON of each. */
export async function openEventStream(api: Api, path: string, headers: object = {}) {
  const request = get(api.baseUrl() + path, {
    agent: false,
    headers: { ...(api.credential && { authorization: `Bearer ${api.credential}` }), ...headers },
  });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const events: Json[] = [];
  let partialLine = '';
  response.setEncoding('utf8').on('data', (text: string) => {
    const lines = (partialLine + text).split('\n');
    partialLine = lines.pop()!;
    for (const line of lines) if (line.startsWith('data:')) events.push(JSON.parse(line.slice(5)));
  });
  response.on('error', () => undefined);

  return {
    status: response.statusCode,
    headers: response.headers,
    events,
    /** Waits for an event that matches `predicate`, and returns it. */
    waitFor: (predicate: (event: Json) => boolean = () => true) =>
      waitUntil(() => events.find(predicate)),
    /** Waits for the server to end the stream. */
    waitForEnd: () => waitUntil(() => response.readableEnded),
    close: () => request.destroy(),
  };
}
