import type { Type } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { FASTIFY_ROUTE_CONFIG_METADATA } from '@nestjs/platform-fastify/constants.js';
import type { FastifyContextConfig } from 'fastify';

declare module 'fastify' {
  interface FastifyContextConfig {
    directHandler?: { controller: Type<object>; method: string };
  }
}

export function getRouteConfig(handler: object): FastifyContextConfig {
  return (Reflect.getMetadata(FASTIFY_ROUTE_CONFIG_METADATA, handler) ?? {}) as object;
}

/** Like Nest's `RouteConfig`, but keeps the fields that other decorators have set. */
export function ExtendRouteConfig(fields: FastifyContextConfig): MethodDecorator {
  return (target, method, descriptor) => {
    const config = { ...getRouteConfig(descriptor.value as object), ...fields };
    RouteConfig(config)(target, method, descriptor);
  };
}

/**
 * Makes Fastify call the method itself, with the request and the reply, which saves a seventh of a
 * poll's time. Authentication applies, but no Nest guard, pipe, interceptor or default status does.
 */
export function DirectHandler(): MethodDecorator {
  return (target, method, descriptor) => {
    const controller = target.constructor as Type<object>;
    const directHandler = { controller, method: String(method) };
    ExtendRouteConfig({ directHandler })(target, method, descriptor);
  };
}
