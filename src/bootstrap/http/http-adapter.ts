import { randomBytes } from 'node:crypto';
import { maxHeaderSize, type Server } from 'node:http';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import fastify, { type FastifyReply } from 'fastify';
import type { Config } from '../../infrastructure/config/config.js';
import { prioritizeAccepts } from './prioritize-accepts.js';
import { sendError } from '../../common/filters/error.filter.js';
import { MAX_BODY_BYTES, registerJsonBodyParser } from '../../common/json-body.js';
import { handleClientError } from './client-error.js';
import { limitPipelining } from './limit-pipelining.js';
import { createProxyTrust } from './trust-proxy.js';

const REQUEST_TIMEOUT_MS = 30_000;
/** Exceeds the 600 s of some load balancers, which return 502 if the server closes first. */
const KEEP_ALIVE_TIMEOUT_MS = 620_000;

export function createHttpAdapter(config: Config): FastifyAdapter {
  const nodeId = randomBytes(4).toString('hex');
  let requestCount = 0;
  const options: fastify.FastifyHttpOptions<Server> = {
    bodyLimit: MAX_BODY_BYTES,
    trustProxy: config.trustProxy.length > 0 && createProxyTrust(config.trustProxy),
    requestTimeout: REQUEST_TIMEOUT_MS,
    // By default Node allows 60 s for the headers, and checks both timeouts only every 30 s.
    http: { headersTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: 1000 },
    keepAliveTimeout: KEEP_ALIVE_TIMEOUT_MS,
    return503OnClosing: false,
    genReqId: () => `${nodeId}-${++requestCount}`,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: maxHeaderSize },
    clientErrorHandler: handleClientError,
    frameworkErrors: (error, { raw }, reply) => {
      const escapedUrl = raw.url?.replace(/^[^?]*/, (path) => path.replace(/%(?!25)/g, '%25'));
      if (error.code !== 'FST_ERR_BAD_URL' || escapedUrl === raw.url) {
        return sendError(error, reply as FastifyReply);
      }
      // Reroutes with the invalid percent-escape as literal text, like any other malformed id.
      raw.url = escapedUrl;
      adapter.getInstance().routing(raw, reply.raw);
    },
  };
  // Nothing here is Express-style middleware, and its shim would run on every request.
  const adapter = new FastifyAdapter({ ...options, skipMiddie: true });
  // Node keeps an address that has been read. Otherwise a request whose client has disconnected
  // has none, and so would get another rate limit and `Idempotency-Key` scope than its retry.
  adapter.getInstance().server.on('connection', (socket) => void socket.remoteAddress);
  limitPipelining(adapter.getInstance());
  prioritizeAccepts(adapter.getInstance());
  registerJsonBodyParser(adapter.getInstance());
  return adapter;
}
