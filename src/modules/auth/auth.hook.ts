import { Injectable, type OnModuleInit } from '@nestjs/common';
import { METHOD_METADATA } from '@nestjs/common/constants.js';
import { DiscoveryService, HttpAdapterHost, MetadataScanner } from '@nestjs/core';
import type {
  FastifyInstance,
  FastifyRequest,
  onRequestHookHandler,
  preHandlerHookHandler,
  RouteOptions,
} from 'fastify';
import { ApiError } from '../../common/errors/api-error.js';
import { sendError } from '../../common/filters/error.filter.js';
import { isId } from '../../common/ids.js';
import type { WorkspaceEntity } from '../workspaces/workspace.entity.js';
import { WorkspacesService } from '../workspaces/workspaces.service.js';
import { hasAccessRule, type ScopeRequirement } from '../../common/decorators/access.decorator.js';
import { AuthenticationService } from './authentication.service.js';
import {
  canAccessWorkspace,
  type Principal,
  getRequestedWorkspaceId,
  createWorkspaceError,
} from './principal.js';
import { setCorsHeaders, isBrowserAccessible, PreflightRoutes } from './cors.js';

const METHODS_WITH_BODY = new Set(['POST', 'PUT', 'PATCH']);

const ANONYMOUS_PRINCIPAL: Principal = {
  id: 'anonymous',
  kind: 'anonymous',
  scopes: new Set(),
};

/**
 * Enforces `@RequireScopes`, `@RequireAuthentication` and `@Public`. It uses Fastify hooks instead of
 * a Nest guard: a hook runs before the body is read, and accepts a cached credential synchronously.
 */
@Injectable()
export class AuthHook implements OnModuleInit {
  private readonly preflightRoutes: PreflightRoutes;

  constructor(
    private readonly authentication: AuthenticationService,
    private readonly workspaces: WorkspacesService,
    private readonly discovery: DiscoveryService,
    host: HttpAdapterHost,
  ) {
    // In the constructor, because Nest calls lifecycle hooks only after it has registered the routes.
    const fastify = host.httpAdapter.getInstance<FastifyInstance>();
    this.preflightRoutes = new PreflightRoutes(fastify);
    fastify.decorateRequest('principal');
    fastify.decorateRequest('workspace');
    fastify.addHook('onRoute', (route) => this.addRouteHooks(route));
  }

  onModuleInit(): void {
    for (const { name, instance } of this.discovery.getControllers()) {
      const controller = instance as Record<string, object>;
      for (const method of new MetadataScanner().getAllMethodNames(controller)) {
        const handler = controller[method] as object;
        if (Reflect.hasMetadata(METHOD_METADATA, handler) && !hasAccessRule(handler)) {
          throw new Error(
            `${name}.${method} is a route without @RequireScopes, @RequireAuthentication or @Public.`,
          );
        }
      }
    }
  }

  private addRouteHooks(route: RouteOptions): void {
    const access = route.config?.access;
    if (access === undefined) return;
    if (access === 'open') {
      route.onRequest = setAnonymousPrincipal;
      return;
    }
    route.onRequest = [this.createAuthHook(access)];
    route.preHandler = this.selectWorkspace;
    if (isBrowserAccessible(access)) {
      route.onRequest.unshift(setCorsHeaders);
      this.preflightRoutes.addRoute(String(route.method), route.url);
    }
  }

  private createAuthHook(scopes: ScopeRequirement): onRequestHookHandler {
    return (request, reply, done) => {
      const authorize = (principal: Principal | null): void => {
        if (!principal) return sendError(createUnauthorizedError(request), reply);
        const error = getAuthorizationError(principal, scopes, request.headers.origin);
        if (error) return sendError(error, reply);
        request.principal = principal;
        done();
      };
      const result = this.authentication.authenticate(request.headers.authorization);
      if (result instanceof Promise) result.then(authorize, (error) => sendError(error, reply));
      else authorize(result);
    };
  }

  private readonly selectWorkspace: preHandlerHookHandler = (request, reply, done) => {
    const { principal, method } = request;
    if (!principal.workspace && !principal.grants) return done();

    const applyWorkspace = (workspace?: WorkspaceEntity | null): void => {
      if (workspace && canAccessWorkspace(principal, workspace)) request.workspace = workspace;
      // Rejects before the body is validated. Other methods continue without a workspace, because
      // reading or cancelling a ticket never returns a workspace error.
      else if (METHODS_WITH_BODY.has(method))
        return sendError(createWorkspaceError(request), reply);
      done();
    };
    const requestedId = getRequestedWorkspaceId(request);
    if (requestedId === undefined || requestedId === principal.workspace?.id)
      applyWorkspace(principal.workspace);
    else if (!principal.grants || !isId(requestedId)) applyWorkspace();
    else this.workspaces.get(requestedId).then(applyWorkspace, (error) => sendError(error, reply));
  };
}

const setAnonymousPrincipal: onRequestHookHandler = (request, _reply, done) => {
  request.principal = ANONYMOUS_PRINCIPAL;
  done();
};

function createUnauthorizedError({ headers }: FastifyRequest): ApiError {
  const message = /^bearer\s/i.test(headers.authorization ?? '')
    ? 'The credential in Authorization is unknown, revoked or expired.'
    : 'Send a credential in the header "Authorization: Bearer <credential>".';
  return new ApiError('unauthorized', message);
}

function getAuthorizationError(
  principal: Principal,
  scopes: ScopeRequirement,
  origin?: string,
): ApiError | undefined {
  if (origin !== undefined && principal.apiKey?.allowedOrigins?.includes(origin) === false) {
    return new ApiError('origin_not_allowed', "The Origin is not in this key's allowed_origins.");
  }
  if (scopes === 'any' || scopes.some((scope) => principal.scopes.has(scope))) return undefined;
  return new ApiError('forbidden', `This route needs the scope ${scopes.join(' or ')}.`);
}
