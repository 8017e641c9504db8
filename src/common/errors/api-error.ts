export const HTTP_STATUS_BY_CODE = {
  invalid_json: 400,
  validation_error: 400,
  workspace_required: 400,
  notify_not_allowed: 400,
  invalid_notify_url: 400,
  invalid_webhook_url: 400,
  unauthorized: 401,
  forbidden: 403,
  origin_not_allowed: 403,
  priority_not_allowed: 403,
  not_found: 404,
  persona_not_found: 404,
  conflict: 409,
  in_use: 409,
  no_fleet: 409,
  persona_mismatch: 409,
  ticket_claimed: 409,
  seat_contended: 409,
  endpoint_disabled: 409,
  not_subscribed: 409,
  queue_closed: 409,
  not_confirmable: 409,
  gone: 410,
  ticket_cancelled: 410,
  payload_too_large: 413,
  idempotency_key_reused: 422,
  rate_limit: 429,
  quota_exceeded: 429,
  queue_full: 429,
  internal_error: 500,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof HTTP_STATUS_BY_CODE;

export const ERROR_CODES = Object.keys(HTTP_STATUS_BY_CODE) as ErrorCode[];

/** An error that is returned to the client. The message names the field and the cause. */
export class ApiError extends Error {
  readonly status: number;

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly extra: { details?: object; retryAfterS?: number } = {},
  ) {
    super(message);
    this.status = HTTP_STATUS_BY_CODE[code];
  }
}

export function createValidationError(field: string, problem: string): ApiError {
  return new ApiError('validation_error', `${field} ${problem}.`, { details: { field } });
}

/** Returns `resource`, or throws a 404 that names `resourceName` if it is null or undefined. */
export function assertFound<T>(resource: T | null | undefined, resourceName: string): T {
  if (resource !== null && resource !== undefined) return resource;
  throw new ApiError('not_found', `The requested ${resourceName} was not found.`);
}
