import { createValidationError } from '../../common/errors/api-error.js';
import { expandScopes, getMissingScopes, type Scope } from '../../common/scopes.js';
import type { ApiKeyEntity, KeyKind } from './api-key.entity.js';

interface KeyKindConfig {
  prefix: string;
  /** The request fields that may identify the key's owner. Empty if it has no owner. */
  ownerFields: string[];
  /** The default scopes. */
  scopes: Scope[];
  /** The scopes that it may have, if they are not just `scopes`. */
  maxScopes?: Scope[];
  isJoinRateLimited: boolean;
}

export const KEY_KIND_CONFIGS: Record<KeyKind, KeyKindConfig> = {
  secret: {
    prefix: 'sk',
    ownerFields: ['workspace_id', 'account_id'],
    scopes: ['sessions:write', 'webhooks:manage', 'queues:manage', 'queues:join', 'keys:manage'],
    isJoinRateLimited: false,
  },
  publishable: {
    prefix: 'pk',
    ownerFields: ['workspace_id'],
    scopes: ['session:connect', 'queues:join'],
    isJoinRateLimited: true,
  },
  device: {
    prefix: 'dk',
    ownerFields: ['workspace_id'],
    scopes: ['session:connect', 'queues:join'],
    isJoinRateLimited: true,
  },
  staff: {
    prefix: 'st',
    ownerFields: ['workspace_id'],
    scopes: ['queues:call', 'queues:join'],
    isJoinRateLimited: false,
  },
  fleet: { prefix: 'fk', ownerFields: ['fleet_id'], scopes: ['fleet'], isJoinRateLimited: true },
  operator: {
    prefix: 'ok',
    ownerFields: [],
    scopes: ['operator'],
    maxScopes: ['operator', 'metrics:read'],
    isJoinRateLimited: false,
  },
};

/** Throws a validation error if `kind` does not allow the key's owner or scopes. */
export function assertValidForKind({
  kind,
  scopes,
  workspaceId,
  accountId,
  fleetId,
}: ApiKeyEntity): void {
  const { ownerFields, scopes: defaultScopes, maxScopes = defaultScopes } = KEY_KIND_CONFIGS[kind];
  const ids = { workspace_id: workspaceId, account_id: accountId, fleet_id: fleetId };
  const [owner, secondOwner] = Object.entries(ids).flatMap(([field, id]) => (id ? [field] : []));
  if (owner && ownerFields.length === 0)
    throw createValidationError(owner, `cannot be given: a key of kind ${kind} has no owner`);
  if (!owner && ownerFields.length > 0)
    throw createValidationError(ownerFields.join(' or '), `is required for a ${kind} key`);
  if (secondOwner)
    throw createValidationError(secondOwner, `cannot be given with ${owner}: a key has one owner`);
  if (owner && !ownerFields.includes(owner)) {
    throw createValidationError(
      owner,
      `cannot own a ${kind} key: give ${ownerFields.join(' or ')}`,
    );
  }
  const excessScopes = getMissingScopes(expandScopes(maxScopes), scopes);
  if (excessScopes.length > 0)
    throw createValidationError(
      'scopes',
      `of ${kind === 'operator' ? 'an' : 'a'} ${kind} key cannot include ${excessScopes.join(', ')}`,
    );
}
