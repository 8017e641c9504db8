import type { FastifyInstance, onRequestHookHandler } from 'fastify';
import type { ScopeRequirement, Scope } from '../../common/decorators/access.decorator.js';

/** The scopes of credentials that are used from a web page. */
const BROWSER_SCOPES: Scope[] = ['session:connect', 'queues:join', 'session:own'];
/** Chromium's maximum cache time for a preflight response. */
const PREFLIGHT_MAX_AGE_S = 7200;

export function isBrowserAccessible(scopes: ScopeRequirement): boolean {
  return scopes === 'any' || scopes.some((scope) => BROWSER_SCOPES.includes(scope));
}

/**
 * Allows every origin, since no cookie is involved: `AuthHook` enforces a key's `allowed_origins` on
 * the request itself. Sets the headers on the raw response so that SSE streams carry them too.
 */
export const setCorsHeaders: onRequestHookHandler = ({ headers: { origin } }, { raw }, done) => {
  if (origin !== undefined) {
    raw.setHeader('access-control-allow-origin', origin);
    raw.setHeader('access-control-expose-headers', 'Retry-After');
    raw.setHeader('vary', 'Origin');
  }
  done();
};

/**
 * Serves preflight requests for the routes passed to `addRoute` only. `@fastify/cors` would serve
 * them on a wildcard route, and merge its options on every request, polls without `Origin` included.
 */
export class PreflightRoutes {
  private readonly methodsByPath = new Map<string, string[]>();

  constructor(private readonly fastify: FastifyInstance) {}

  addRoute(method: string, url: string): void {
    // Routes that differ only in their parameter names share one OPTIONS route.
    const path = url.replace(/:\w+/g, (_name, offset: number) => `:at${offset}`);
    const registeredMethods = this.methodsByPath.get(path);
    if (registeredMethods) return void registeredMethods.push(method);

    const methods = [method];
    this.methodsByPath.set(path, methods);
    this.fastify.options(path, { onRequest: setCorsHeaders }, ({ headers }, reply) => {
      reply.headers({
        'access-control-allow-methods': methods.join(', '),
        // Echoed, because tracing libraries add headers of their own to a page's requests.
        'access-control-allow-headers':
          headers['access-control-request-headers'] ??
          'authorization, content-type, idempotency-key',
        'access-control-max-age': PREFLIGHT_MAX_AGE_S,
      });
      reply.status(204).send();
    });
  }
}
