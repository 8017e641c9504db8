import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest, RouteOptions } from 'fastify';
import { parseForwardedAddress } from '../../common/forwarded-address.js';
import {
  type AuditContext,
  AuditRecorderService,
} from '../../infrastructure/audit/audit-recorder.service.js';
import { omitUndefined } from '../../common/omit-undefined.js';

/** Gives `AuditRecorderService` the actor of each request that may change something. */
@Injectable()
export class AuditContextHook {
  constructor(host: HttpAdapterHost, recorder: AuditRecorderService) {
    host.httpAdapter.getInstance<FastifyInstance>().addHook('onRoute', (route) => {
      if (!isAuditable(route)) return;
      const { handler } = route;
      route.handler = function (request, reply): unknown {
        return recorder.runInContext(toAuditContext(request), () =>
          handler.call(this, request, reply),
        );
      };
    });
  }
}

/** Excludes reads, and the routes of end users, so that a poll does no extra work. */
function isAuditable({ method, config }: RouteOptions): boolean {
  const access = config?.access ?? 'open';
  if (method === 'GET' || method === 'HEAD' || typeof access === 'string') return false;
  return !access.includes('session:connect') && !access.includes('session:own');
}

function toAuditContext(request: FastifyRequest): AuditContext {
  const { principal, ip, method, routeOptions } = request;
  const { id, host } = request.params as AuditContext['routeParams'];
  return {
    actor: { id: principal.id, kind: principal.kind, name: principal.name ?? null },
    ip: parseForwardedAddress(ip)?.toString() ?? null,
    requestId: request.id,
    route: `${method} ${routeOptions.url}`,
    routeParams: omitUndefined({ id, host }),
  };
}
