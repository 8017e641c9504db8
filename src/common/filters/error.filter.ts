import {
  type ArgumentsHost,
  Catch,
  type ExceptionFilter,
  HttpException,
  Logger,
} from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { StoreUnavailableError } from '../errors/store-unavailable-error.js';
import { ApiError } from '../errors/api-error.js';
import { MAX_BODY_BYTES } from '../json-body.js';

const DEFAULT_RETRY_AFTER_S = 3;
const MAX_REPORTED_PATH_LENGTH = 256;
const logger = new Logger('Http');

/** Converts every thrown error to the API's error response. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    sendError(error, host.switchToHttp().getResponse<FastifyReply>());
  }
}

export function sendError(error: unknown, reply: FastifyReply): void {
  const { status, code, message, extra } = toApiError(error, reply.request);
  if (status === 500) {
    const { id, method, routeOptions } = reply.request;
    // Logs only the stack: a query error carries its parameters, and a URL may contain a token.
    const stack = (error as Error).stack;
    logger.error({ request_id: id, route: `${method} ${routeOptions.url}`, stack });
  }
  reply.header('x-request-id', reply.request.id);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 429 || status === 503) {
    reply.header('retry-after', extra.retryAfterS ?? DEFAULT_RETRY_AFTER_S);
  }
  reply.status(status).send({ error: { code, message, details: extra.details } });
}

function toApiError(error: unknown, { method, url }: FastifyRequest): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof StoreUnavailableError) return new ApiError('unavailable', error.message);

  const { statusCode = 500, message } = error as Error & { statusCode?: number };
  const status = error instanceof HttpException ? error.getStatus() : statusCode;
  if (status === 404) {
    const path = url.replace(/\?.*/, '').slice(0, MAX_REPORTED_PATH_LENGTH);
    return new ApiError('not_found', `No route matches ${method} ${path}.`);
  }
  if (status === 413) {
    return new ApiError(
      'payload_too_large',
      `The body exceeds the limit of ${MAX_BODY_BYTES / 1024} KiB.`,
    );
  }
  if (status < 500) return new ApiError('validation_error', message);
  return new ApiError('internal_error', 'Internal server error.');
}
