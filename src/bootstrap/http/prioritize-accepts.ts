import type { FastifyInstance } from 'fastify';

/** The longest that requests are deferred while new connections keep arriving. */
const MAX_DEFER_MS = 50;

/**
 * Node accepts one connection per event-loop iteration. With long iterations, as when all clients
 * reconnect after a restart, they time out in the kernel's accept backlog and retry, so it never
 * drains. Deferring requests keeps iterations short, until one passes with no new connection.
 */
export function prioritizeAccepts(app: FastifyInstance): void {
  let deferredRequests: (() => void)[] | undefined;
  let hasAccepted = false;

  function onIterationEnd(deadlineMs: number): void {
    const shouldDefer = hasAccepted && performance.now() < deadlineMs;
    hasAccepted = false;
    if (shouldDefer) return void setImmediate(onIterationEnd, deadlineMs);
    const requests = deferredRequests ?? [];
    deferredRequests = undefined;
    for (const next of requests) next();
  }

  app.server.on('connection', () => {
    hasAccepted = true;
    if (deferredRequests) return;
    deferredRequests = [];
    setImmediate(() => onIterationEnd(performance.now() + MAX_DEFER_MS));
  });
  app.addHook('onRequest', (_request, _reply, next) => {
    if (deferredRequests) deferredRequests.push(next);
    else next();
  });
}
