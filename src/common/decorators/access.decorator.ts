import { applyDecorators, UseGuards } from '@nestjs/common';
import { ApiBearerAuth, ApiExtension } from '@nestjs/swagger';
import type { Scope } from '../scopes.js';
import { StrictInputGuard } from '../strict-input.guard.js';
import { ExtendRouteConfig, getRouteConfig } from './route-config.decorator.js';

export type { Scope };

/** A credential must have one of these scopes or, with 'any', only be valid. */
export type ScopeRequirement = readonly Scope[] | 'any';

declare module 'fastify' {
  interface FastifyContextConfig {
    access?: ScopeRequirement | 'open';
  }
}

type AccessDecorator = ClassDecorator & MethodDecorator;

/** Requires at least one of `scopes`. A method's rule overrides its controller's. */
export function RequireScopes(...scopes: [Scope, ...Scope[]]): AccessDecorator {
  return applyToRoutes(
    ExtendRouteConfig({ access: scopes }),
    ApiBearerAuth(),
    ApiExtension('x-scopes', scopes),
    // The mint, the status read and the cancel are lenient: clients of other servers send extra fields.
    ...(scopes.includes('session:connect') ? [] : [UseGuards(StrictInputGuard)]),
  );
}

/** Requires a valid credential, with any scopes. */
export function RequireAuthentication(): AccessDecorator {
  return applyToRoutes(
    ExtendRouteConfig({ access: 'any' }),
    ApiBearerAuth(),
    UseGuards(StrictInputGuard),
  );
}

/** Requires no credential, and ignores the `Authorization` header. */
export function Public(): AccessDecorator {
  return applyToRoutes(ExtendRouteConfig({ access: 'open' }), UseGuards(StrictInputGuard));
}

export function hasAccessRule(handler: object): boolean {
  return getRouteConfig(handler).access !== undefined;
}

/** Nest passes Fastify only a method's route config, so a class's is copied to its methods. */
function applyToRoutes(...decorators: MethodDecorator[]): AccessDecorator {
  const decorate = applyDecorators(...decorators);
  return (target: object, method?: string | symbol, descriptor?: PropertyDescriptor): void => {
    if (method && descriptor) return void decorate(target, method, descriptor);
    const { prototype } = target as { prototype: object };
    for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      const isMethod = name !== 'constructor' && typeof member.value === 'function';
      if (isMethod && !hasAccessRule(member.value as object)) decorate(prototype, name, member);
    }
  };
}
