import { ApiError } from '../../common/errors/api-error.js';
import type { Principal } from '../auth/principal.js';
import type { ApiKeyEntity } from './api-key.entity.js';

/** Keeps an expiring key from extending its access with a key that outlives it. */
export function assertExpiresWithCaller(principal: Principal, key: ApiKeyEntity): void {
  const { expiresMs: maxExpiresMs } = principal;
  if (maxExpiresMs !== undefined && (key.expiresMs ?? Infinity) > maxExpiresMs) {
    const limit = new Date(maxExpiresMs).toISOString();
    throw new ApiError(
      'forbidden',
      `expires_at must not be later than the caller's own (${limit}).`,
    );
  }
}
