import { type CanActivate, type ExecutionContext, Injectable, type Type } from '@nestjs/common';
import { PARAMTYPES_METADATA, ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum.js';
import { DECORATORS, type ParameterObject } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { assertKnownNames, getFieldNames } from './dto/parse-dto.js';
import { createValidationError } from './errors/api-error.js';
import type { JsonObject } from './json-body.js';

interface RouteInput {
  queryNames: Set<string>;
  /** Undefined if the route has a body DTO, which `DtoValidationPipe` checks. */
  bodyNames: Set<string> | undefined;
}

/** Rejects input that a route would ignore. The access decorators apply it. */
@Injectable()
export class StrictInputGuard implements CanActivate {
  private readonly inputsByHandler = new Map<object, RouteInput>();

  canActivate(context: ExecutionContext): boolean {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const isRead = request.method === 'GET' || request.method === 'HEAD';
    // Links to public pages acquire tracking parameters, and health probes add cache busters.
    if (isRead && request.routeOptions.config.access === 'open') return true;
    if (isRead && Number(request.headers['content-length']) > 0) {
      throw createValidationError('The body', 'must be empty in a GET request');
    }
    if (request.bodyError) throw request.bodyError;

    const { queryNames, bodyNames } = this.inputsByHandler.getOrInsertComputed(
      context.getHandler(),
      (handler) => readRouteInput(context.getClass(), handler as Type),
    );
    const query = request.query as JsonObject;
    const body = (request.body ?? {}) as JsonObject;
    assertKnownNames(query, queryNames, 'query parameter');
    if (bodyNames) assertKnownNames(body, bodyNames, 'field');
    for (const [name, value] of Object.entries(query)) {
      if (Array.isArray(value)) throw createValidationError(name, 'must be given only once');
      if (value !== '' && (body[name] ?? value) !== value) {
        throw createValidationError(name, 'has different values in the query and in the body');
      }
    }
    return true;
  }
}

/** A route takes the fields of its `@Query()` DTO, and the parameters that `@ApiQuery` documents. */
function readRouteInput(controller: Type, handler: { name: string }): RouteInput {
  const documented = (Reflect.getMetadata(DECORATORS.API_PARAMETERS, handler) ??
    []) as ParameterObject[];
  const queryNames = new Set(
    documented.filter((parameter) => parameter.in === 'query').map(({ name }) => name),
  );
  const types = Reflect.getMetadata(
    PARAMTYPES_METADATA,
    controller.prototype as object,
    handler.name,
  ) as Type<object>[];
  const argumentsByKey = (Reflect.getMetadata(ROUTE_ARGS_METADATA, controller, handler.name) ??
    {}) as Record<string, { index: number }>;
  let hasBodyDto = false;
  for (const [key, { index }] of Object.entries(argumentsByKey)) {
    hasBodyDto ||= key === `${RouteParamtypes.BODY}:${index}`;
    if (key !== `${RouteParamtypes.QUERY}:${index}`) continue;
    for (const name of getFieldNames(types[index] as Type<object>)) queryNames.add(name);
  }
  // The authentication hook reads `workspace_id` from either.
  const bodyNames = queryNames.intersection(new Set(['workspace_id']));
  return { queryNames, bodyNames: hasBodyDto ? undefined : bodyNames };
}
