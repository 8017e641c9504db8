import { Injectable } from '@nestjs/common';
import { ApiError } from '../../common/errors/api-error.js';
import { getMissingScopes } from '../../common/scopes.js';
import type { Principal } from '../auth/principal.js';
import type { ApiKeyEntity, IssuedKey } from './api-key.entity.js';
import { ApiKeysService } from './api-keys.service.js';
import { type CreateApiKeyDto, toNewKey, type UpdateApiKeyDto } from './dto/api-key.dto.js';
import type { ExpectedVersions } from '../../common/versions.js';
import { assertExpiresWithCaller } from './key-expiry.js';

/** Manages a workspace's keys for a principal, which cannot grant more than it has itself. */
@Injectable()
export class WorkspaceKeysService {
  constructor(private readonly keys: ApiKeysService) {}

  async create(
    principal: Principal,
    workspaceId: string,
    body: CreateApiKeyDto,
  ): Promise<IssuedKey> {
    if (body.kind === 'fleet' || body.kind === 'operator' || body.fleet_id || body.account_id) {
      throw new ApiError(
        'forbidden',
        'Only the operator can create operator keys, or keys for a fleet or an account.',
      );
    }
    const fields = { ...toNewKey(body), workspaceId };
    fields.expiresMs ??= principal.expiresMs;
    return this.keys.create(fields, { assertCanGrant: (key) => assertCanGrant(principal, key) });
  }

  update(
    principal: Principal,
    workspaceId: string,
    id: string,
    patch: UpdateApiKeyDto,
    expectedVersions: ExpectedVersions,
  ): Promise<ApiKeyEntity> {
    return this.keys.update({ workspaceId }, id, patch, expectedVersions, {
      assertCanManage: (key) => assertHasScopes(principal, key),
      assertCanGrant: (key) => assertCanGrant(principal, key),
    });
  }

  revoke(
    principal: Principal,
    workspaceId: string,
    id: string,
    expectedVersions: ExpectedVersions,
  ): Promise<void> {
    return this.keys.revoke({ workspaceId }, id, expectedVersions, {
      assertCanManage: (key) => assertHasScopes(principal, key),
    });
  }
}

function assertHasScopes(principal: Principal, key: ApiKeyEntity): void {
  const missingScopes = getMissingScopes(principal.scopes, key.scopes).join(', ');
  if (missingScopes)
    throw new ApiError('forbidden', `scopes includes ${missingScopes}, which the caller lacks.`);
}

function assertCanGrant(principal: Principal, key: ApiKeyEntity): void {
  assertHasScopes(principal, key);
  assertExpiresWithCaller(principal, key);
}
