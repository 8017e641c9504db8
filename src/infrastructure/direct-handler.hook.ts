import { Injectable } from '@nestjs/common';
import { HttpAdapterHost, ModuleRef } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { sendError } from '../common/filters/error.filter.js';

type Handler = (request: FastifyRequest, reply: FastifyReply) => Promise<void>;

/** Replaces Nest's handler on each route that has `@DirectHandler`. */
@Injectable()
export class DirectHandlerHook {
  constructor(host: HttpAdapterHost, moduleRef: ModuleRef) {
    host.httpAdapter.getInstance<FastifyInstance>().addHook('onRoute', (route) => {
      if (!route.config?.directHandler) return;
      const { controller, method } = route.config.directHandler;
      const instance = moduleRef.get<object, object>(controller, { strict: false });
      const handler = (Reflect.get(instance, method) as Handler).bind(instance);
      route.handler = (request, reply): void => {
        handler(request, reply).catch((error: unknown) => sendError(error, reply));
      };
    });
  }
}
