import { request } from 'undici';
import { loadContract } from './contract.js';

// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;

export interface Reply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Json;
  text: string;
}

type Headers = Record<string, string>;

/**
 * An HTTP client with one credential. A string or Buffer body is sent unchanged. Under Jest, a
 * response that violates the OpenAPI document throws.
 */
export class Api {
  constructor(
    readonly baseUrl: () => string,
    readonly credential?: string,
  ) {}

  as(credential?: string) {
    return new Api(this.baseUrl, credential);
  }

  async send(method: string, path: string, body?: unknown, headers?: Headers): Promise<Reply> {
    const contract = await loadContract(this.baseUrl());
    const isRaw = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
    const reply = await request(this.baseUrl() + path, {
      method,
      body: isRaw ? body : JSON.stringify(body),
      headers: {
        ...(this.credential && { authorization: `Bearer ${this.credential}` }),
        ...(!isRaw && { 'content-type': 'application/json' }),
        ...headers,
      },
    });
    const text = await reply.body.text();
    const isJson = text !== '' && reply.headers['content-type']?.includes('json');
    const parsed = isJson ? JSON.parse(text) : undefined;
    const received = { status: reply.statusCode, headers: reply.headers, body: parsed, text };
    contract?.checkReply(method, path, received);
    return received;
  }

  get = (path: string, headers?: Headers) => this.send('GET', path, undefined, headers);
  delete = (path: string, headers?: Headers) => this.send('DELETE', path, undefined, headers);
  post = (path: string, body?: unknown, headers?: Headers) =>
    this.send('POST', path, body, headers);
  put = (path: string, body?: unknown) => this.send('PUT', path, body);
  patch = (path: string, body?: unknown) => this.send('PATCH', path, body);
}

/** Returns the response body, and throws if the status is 300 or above. For test setup. */
export async function expectSuccess(pending: Promise<Reply>): Promise<Json> {
  const reply = await pending;
  if (reply.status >= 300) throw new Error(`Unexpected ${reply.status}: ${reply.text}`);
  return reply.body;
}

/** The status and error code, such as `404 not_found`. */
export async function getErrorSummary(pending: Promise<Reply> | Reply) {
  const { status, body } = await pending;
  return `${status} ${body?.error?.code}`;
}
