import { once } from 'node:events';
import { Agent, type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { type RecordedRequest, hasDefiniteResponse, type ClientRun } from '../history.js';
import type { ServerNode } from '../deployment/server-node.js';

const TIMEOUT_MS = 2500;
const RETRY_DELAY_MS = 150;

export interface RequestOptions {
  method: string;
  path: string;
  body?: object;
  isIdempotent?: boolean;
}

/**
 * Sends and records the requests of one client run. It uses one node until a request to it fails.
 */
export class RecordingClient {
  private static readonly agent = new Agent({ keepAlive: true, maxFreeSockets: 1000 });

  constructor(
    readonly clientRun: ClientRun,
    private readonly key: string,
    private readonly nodes: ServerNode[],
    private nodeIndex: number,
    private readonly stopSignal: AbortSignal,
    private readonly getPollBackoffMs: () => number,
  ) {}

  waitForNextPoll(delayMs: number) {
    return delay(delayMs + this.getPollBackoffMs());
  }

  /** Retries until a response has a status below 500. */
  async retryUntilResponse(action: RecordedRequest['action'], options: RequestOptions) {
    for (; ; await delay(RETRY_DELAY_MS)) {
      this.stopSignal.throwIfAborted();
      const record: RecordedRequest = { action, sentMs: Date.now(), doneMs: Infinity, status: 0 };
      this.clientRun.requests.push(record);
      try {
        const response = await this.sendRequest(options, AbortSignal.timeout(TIMEOUT_MS));
        const { session_token, status_url, ...body } = JSON.parse((await text(response)) || '{}');
        Object.assign(record, { status: response.statusCode, body });
      } catch {
        // No response: `record.status` stays 0.
      }
      record.doneMs = Date.now();
      if (hasDefiniteResponse(record)) return record;
      this.nodeIndex++;
    }
  }

  /** Reads an event stream for `durationMs`, or until the ticket is claimable or expired. */
  async readStream(path: string, durationMs: number) {
    try {
      const stream = await this.sendRequest(
        { method: 'GET', path },
        AbortSignal.timeout(durationMs),
      );
      for await (const chunk of stream) if (/claimable|expired/.test(chunk)) return;
    } catch {
      // `durationMs` has elapsed, or the node is down. The next poll reads the state.
    }
  }

  private async sendRequest(
    { method, path, body, isIdempotent }: RequestOptions,
    signal: AbortSignal,
  ) {
    const { url, proxyBacklog } = this.nodes[this.nodeIndex % this.nodes.length];
    if (proxyBacklog) await Promise.race([proxyBacklog, once(signal, 'abort')]);
    signal.throwIfAborted();
    if (!url) throw new Error('The node is down.');
    const headers = {
      authorization: `Bearer ${this.key}`,
      ...(isIdempotent && { 'idempotency-key': `idempotency-key-${this.clientRun.id}` }),
    };
    return new Promise<IncomingMessage>((resolve, reject) => {
      request(url + path, { method, headers, signal, agent: RecordingClient.agent }, resolve)
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
  }
}
