import { setImmediate } from 'node:timers/promises';
import {
  type ArgumentMetadata,
  createParamDecorator,
  type ExecutionContext,
  type PipeTransform,
  type Type,
} from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { createValidationError } from '../errors/api-error.js';

/** Creates a parameter decorator that reads from the request, and applies `apiDecorators`. */
export function fromRequest(
  readValue: (request: FastifyRequest) => unknown,
  ...apiDecorators: MethodDecorator[]
): ParameterDecorator {
  return createRequestDecorator(readValue, apiDecorators)();
}

/** Like `fromRequest`, for a reader with injected dependencies: `pipe` receives the request. */
export function throughPipe(
  pipe: Type<PipeTransform>,
  ...apiDecorators: MethodDecorator[]
): ParameterDecorator {
  return createRequestDecorator((request) => request, apiDecorators)(withDeferredErrors(pipe));
}

/**
 * Nest runs the pipes of all parameters concurrently, and reports the first error. A cached lookup
 * fails sooner than DTO validation and an uncached one later, so the status of a request with an
 * invalid body would reveal whether another workspace's resource exists. Deferring the lookup's
 * error by one event-loop iteration puts the validation error first in both cases.
 */
function withDeferredErrors(pipe: Type<PipeTransform>): Type<PipeTransform> {
  return class DeferredErrorPipe extends pipe {
    override async transform(
      request: FastifyRequest,
      metadata: ArgumentMetadata,
    ): Promise<unknown> {
      try {
        return (await super.transform(request, metadata)) as unknown;
      } catch (error) {
        await setImmediate();
        throw error;
      }
    }
  };
}

function createRequestDecorator(
  readValue: (request: FastifyRequest) => unknown,
  apiDecorators: MethodDecorator[],
): ReturnType<typeof createParamDecorator> {
  const enhancers = apiDecorators.map(
    (decorate): ParameterDecorator =>
      (controller, method = '') =>
        void decorate(
          controller,
          method,
          Object.getOwnPropertyDescriptor(controller, method) ?? {},
        ),
  );
  const factory = (_data: unknown, context: ExecutionContext): unknown =>
    readValue(context.switchToHttp().getRequest<FastifyRequest>());
  return createParamDecorator(factory, enhancers);
}

export function getIdempotencyKey(request: FastifyRequest): string | undefined {
  const key = request.headers['idempotency-key'];
  if (key === undefined || (typeof key === 'string' && key.length >= 16 && key.length <= 256)) {
    return key;
  }
  throw createValidationError('Idempotency-Key', 'must be 16 to 256 characters');
}
