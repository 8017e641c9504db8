import { ApiExtension } from '@nestjs/swagger';
import type { ErrorCode } from '../errors/api-error.js';

/** Documents the errors of a route that do not follow from its access rule and its parameters. */
export function ApiErrors(...codes: ErrorCode[]): MethodDecorator {
  return ApiExtension('x-error-codes', codes);
}

/** Documents that a route responds identically whether or not the resource exists. */
export function ApiNeverNotFound(): ClassDecorator & MethodDecorator {
  return ApiExtension('x-never-not-found', true);
}
