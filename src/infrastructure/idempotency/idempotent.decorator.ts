import { applyDecorators, UseInterceptors } from '@nestjs/common';
import { ApiExtension, ApiHeader } from '@nestjs/swagger';

import {
  IdempotencyInterceptor,
  type IdempotentOptions,
  OptionsMetadata,
} from './idempotency.interceptor.js';

/**
 * Makes a route honour `Idempotency-Key`. With the header, the handler runs in one transaction with
 * the record of its response, and a repeat gets that response without running the handler.
 */
export function Idempotent(options: IdempotentOptions = {}): MethodDecorator {
  return applyDecorators(
    OptionsMetadata(options),
    UseInterceptors(IdempotencyInterceptor),
    ApiExtension('x-idempotent', true),
    ApiHeader({
      name: 'Idempotency-Key',
      required: false,
      description: '16 to 256 characters. For 24 hours, a repeat gets the first response.',
    }),
  );
}
