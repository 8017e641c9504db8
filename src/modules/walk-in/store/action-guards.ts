import { randomUUID } from 'node:crypto';
import type { GuardedInput, QueueInput } from './walk-in-scripts.js';

/** Long enough for the Redis client to resend a script whose reply it lost. */
const RESEND_TTL_MS = 60_000;
/** Equal to the retention of a dequeued entry. */
const IDEMPOTENCY_TTL_MS = 24 * 3600 * 1000;
/** For each workspace and shard. It bounds their memory to about 12 MB. */
export const MAX_IDEMPOTENCY_RECORDS = 50_000;

export interface ActionGuards {
  /** Actions with the same id take effect once. */
  idempotencyId?: string;
  /** The action is a `conflict` unless the entry has one of these versions. */
  expectedVersions?: readonly string[];
}

/** Without an `idempotencyId`, a random one still guards against a resend by the Redis client. */
export function toGuardInput({
  idempotencyId,
  expectedVersions,
}: ActionGuards): Omit<GuardedInput, keyof QueueInput> {
  const idempotency = idempotencyId
    ? { id: idempotencyId, ttlMs: IDEMPOTENCY_TTL_MS, maxCount: MAX_IDEMPOTENCY_RECORDS }
    : { id: randomUUID(), ttlMs: RESEND_TTL_MS };
  return { idempotency, expectedVersions };
}
