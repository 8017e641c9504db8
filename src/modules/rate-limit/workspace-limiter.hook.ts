import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest, RouteOptions } from 'fastify';
import { sendError } from '../../common/filters/error.filter.js';
import type { Scope } from '../../common/scopes.js';
import { type RequestClass, WorkspaceLimiterService } from './workspace-limiter.service.js';

const END_USER_SCOPES: Scope[] = ['session:connect', 'session:own', 'queues:join'];
const WALK_IN_PUBLIC_PATH = '/v1/public/';

/** Runs each tenant's requests through `WorkspaceLimiterService`. Polls call it themselves. */
@Injectable()
export class WorkspaceLimiterHook {
  constructor(host: HttpAdapterHost, limiter: WorkspaceLimiterService) {
    host.httpAdapter.getInstance<FastifyInstance>().addHook('onRoute', (route) => {
      const requestClass = classifyRoute(route);
      if (!requestClass) return;
      const { handler } = route;
      route.handler = function (request, reply): void {
        const handle = (): unknown => handler.call(this, request, reply);
        const tenantId = getTenantId(request);
        if (tenantId === undefined) return void handle();
        limiter
          .runRequest(requestClass, tenantId, request.url, handle)
          .catch((error: unknown) => sendError(error, reply));
      };
    });
  }
}

function classifyRoute({ config, method, url }: RouteOptions): RequestClass | undefined {
  const access = config?.access;
  if (access === undefined || config?.directHandler) return undefined;
  if (access === 'open') return url.startsWith(WALK_IN_PUBLIC_PATH) ? 'user' : undefined;
  if (access === 'any') return 'user';
  const isForEndUsers = access.some((scope) => END_USER_SCOPES.includes(scope));
  const isDeskAction = method === 'POST' && access.includes('queues:call');
  return isForEndUsers || isDeskAction ? 'user' : 'management';
}

/** Undefined for an operator or a pod, whose requests are never limited. */
function getTenantId({ principal, workspace, params }: FastifyRequest): string | undefined {
  // A public route names a walk-in queue or an entry.
  if (principal.kind === 'anonymous') return Object.values(params as Record<string, string>)[0];
  return (workspace ?? principal.workspace)?.id ?? principal.grants?.[0]?.accountId;
}
