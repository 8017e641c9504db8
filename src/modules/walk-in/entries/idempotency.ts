import { createHash } from 'node:crypto';
import { ApiHeader } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { fromRequest, getIdempotencyKey } from '../../../common/decorators/parameters.decorator.js';
import type { Principal } from '../../auth/principal.js';
import type { ExpectedVersions } from '../../../common/versions.js';
import type { ActionGuards } from '../store/action-guards.js';

/** The sender of an idempotent operation, and its `Idempotency-Key` header. */
export interface IdempotencyContext {
  principal: Principal;
  idempotencyKey: string | undefined;
}

/** Adds the `If-Match` header. */
export interface ActionContext extends IdempotencyContext {
  expectedVersions: ExpectedVersions;
}

export function CurrentIdempotencyContext(): ParameterDecorator {
  return fromRequest((request: FastifyRequest): IdempotencyContext => ({
    principal: request.principal,
    idempotencyKey: getIdempotencyKey(request),
  }));
}

/** A hash of the principal, `idempotencyKey` and `scope`; undefined without an `idempotencyKey`. */
export function deriveIdempotencyId(
  { principal, idempotencyKey }: IdempotencyContext,
  ...scope: string[]
): string | undefined {
  if (idempotencyKey === undefined) return undefined;
  const parts = JSON.stringify([principal.id, idempotencyKey, ...scope]);
  return createHash('sha256').update(parts).digest('hex').slice(0, 24);
}

/** `scope` keeps one `Idempotency-Key` from matching a different action. */
export function toActionGuards(context: ActionContext, ...scope: string[]): ActionGuards {
  const { expectedVersions } = context;
  return { idempotencyId: deriveIdempotencyId(context, ...scope), expectedVersions };
}

export function ApiIdempotencyKey(): MethodDecorator {
  return ApiHeader({
    name: 'Idempotency-Key',
    required: false,
    description: '16 to 256 characters. A repeated request returns the same entry.',
  });
}
