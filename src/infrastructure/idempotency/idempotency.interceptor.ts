import {
  type CallHandler,
  type ExecutionContext,
  Injectable,
  type NestInterceptor,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import { from, lastValueFrom, type Observable } from 'rxjs';
import { getIdempotencyKey } from '../../common/decorators/parameters.decorator.js';
import { IdempotencyService } from './idempotency.service.js';

export interface IdempotentOptions {
  /**
   * Set it if the handler waits for Redis, other than in a pending task or a cache invalidation.
   * The response is then recorded after the change, so the change must be safe to repeat.
   */
  usesRedis?: boolean;
}

export const OptionsMetadata = Reflector.createDecorator<IdempotentOptions>();

@Injectable()
export class IdempotencyInterceptor implements NestInterceptor {
  constructor(
    private readonly idempotency: IdempotencyService,
    private readonly reflector: Reflector,
  ) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const idempotencyKey = getIdempotencyKey(request);
    if (idempotencyKey === undefined) return next.handle();

    const { principal, workspace, params, query, body = {} } = request;
    const route = `${request.method} ${request.routeOptions.url}`;
    const idempotentRequest = {
      identity: [principal.id, route, params, idempotencyKey],
      input: [query, body],
      quotaGroup: `${workspace?.id ?? principal.id} ${route}`,
    };
    const runHandler = (): Promise<unknown> => lastValueFrom(next.handle());
    return from(
      this.reflector.get(OptionsMetadata, context.getHandler()).usesRedis
        ? this.idempotency.runThenRecord(idempotentRequest, runHandler)
        : this.idempotency.runInTransaction(idempotentRequest, runHandler),
    );
  }
}
