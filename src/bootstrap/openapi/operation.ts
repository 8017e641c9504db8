import type { OperationObject } from '@nestjs/swagger';
import type { ErrorCode } from '../../common/errors/api-error.js';

/** A route as its decorators describe it. */
export interface Operation extends OperationObject {
  'x-scopes'?: string[];
  'x-error-codes'?: ErrorCode[];
  'x-idempotent'?: true;
  'x-never-not-found'?: true;
}
