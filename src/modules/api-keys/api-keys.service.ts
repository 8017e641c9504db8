import { Injectable } from '@nestjs/common';
import { FleetEntity } from '../fleet-config/fleet.entity.js';
import { CacheFactory } from '../../infrastructure/cache/cache.factory.js';
import type { RowCache } from '../../infrastructure/cache/row-cache.js';
import { DatabaseService } from '../../infrastructure/database/database.service.js';
import { findPage } from '../../infrastructure/database/pagination.js';
import { assertReferenceExists, updateRow } from '../../infrastructure/database/rows.js';
import { assertFound, createValidationError } from '../../common/errors/api-error.js';
import type { Page } from '../../common/pagination.js';
import { createId } from '../../common/ids.js';
import { AccountEntity } from '../accounts/account.entity.js';
import { assertWithinQuota } from '../workspaces/workspace-quota.js';
import { WorkspaceEntity } from '../workspaces/workspace.entity.js';
import { DEFAULT_JOINS_PER_MINUTE } from '../auth/principal.js';
import { ApiKeyFormatService } from './api-key-format.service.js';
import { assertValidForKind, KEY_KIND_CONFIGS } from './api-key-kinds.js';
import { ApiKeyEntity, type IssuedKey, type KeyOwner, type NewKey } from './api-key.entity.js';
import type { SearchRequest } from '../../common/search.js';
import { assertVersion, type ExpectedVersions } from '../../common/versions.js';
import { omitUndefined } from '../../common/omit-undefined.js';
import { toApiKeyResponse, toKeySettings, type UpdateApiKeyDto } from './dto/api-key.dto.js';
import { ClockService } from '../../infrastructure/redis/clock.service.js';
import {
  AuditRecorderService,
  type AuditSnapshot,
} from '../../infrastructure/audit/audit-recorder.service.js';

/** A workspace creates its own keys, so a quota keeps it from filling the database. */
const KEY_QUOTA = { entity: ApiKeyEntity, maxCount: 10_000, plural: 'keys' };

export type KeyFilter = KeyOwner & Partial<Pick<ApiKeyEntity, 'kind'>>;

/** Checks that throw unless the caller may make a change. They run before anything is written. */
export interface KeyAuthorizer {
  assertCanManage?: (current: ApiKeyEntity) => void;
  assertCanGrant?: (result: ApiKeyEntity) => void;
}

@Injectable()
export class ApiKeysService {
  /** Keyed by `hash`. */
  private readonly cache: RowCache<ApiKeyEntity>;

  constructor(
    private readonly database: DatabaseService,
    private readonly format: ApiKeyFormatService,
    private readonly clock: ClockService,
    private readonly audit: AuditRecorderService,
    cacheFactory: CacheFactory,
  ) {
    this.cache = cacheFactory.create('key', (hash) =>
      database.read((sql) => sql.findOneBy(ApiKeyEntity, { hash })),
    );
  }

  findCachedByHash(hash: string): Promise<ApiKeyEntity | null> {
    return this.cache.get(hash);
  }

  async getOrThrow(owner: KeyOwner, id: string): Promise<ApiKeyEntity> {
    const key = await this.database.read((sql) => sql.findOneBy(ApiKeyEntity, { ...owner, id }));
    return assertFound(key, 'key');
  }

  list(filter: KeyFilter | KeyFilter[], page: SearchRequest): Promise<Page<ApiKeyEntity>> {
    return this.database.read((sql) =>
      findPage(sql, ApiKeyEntity, filter, page, ({ name, hint }) => [name, hint]),
    );
  }

  /** The keys of `workspaceId`, and those of its account, which also act for it. */
  listWithAccountKeys(
    { workspaceId, kind, ...otherOwners }: KeyFilter,
    page: SearchRequest,
  ): Promise<Page<ApiKeyEntity>> {
    if (!workspaceId || Object.keys(otherOwners).length > 0) {
      throw createValidationError('include', 'needs workspace_id, without account_id or fleet_id');
    }
    return this.database.read(async (sql) => {
      const workspace = await sql.findOneBy(WorkspaceEntity, { id: workspaceId });
      const accountOwners = workspace ? [{ accountId: workspace.accountId }] : [];
      const owners: KeyOwner[] = [{ workspaceId }, ...accountOwners];
      return this.list(
        owners.map((owner) => omitUndefined({ ...owner, kind })),
        page,
      );
    });
  }

  create(fields: NewKey, authorizer: KeyAuthorizer = {}): Promise<IssuedKey> {
    const { prefix, scopes } = KEY_KIND_CONFIGS[fields.kind];
    const key = this.format.generate(prefix);
    return this.database.write(async (sql) => {
      const row = sql.create(ApiKeyEntity, {
        ...fields,
        id: createId('key'),
        hash: this.format.hash(key),
        hint: `${prefix}_…${key.slice(-4)}`,
        scopes: fields.scopes ?? scopes,
        joinsPerMinute: fields.joinsPerMinute ?? DEFAULT_JOINS_PER_MINUTE,
        createdMs: Date.now(),
      });
      assertValidForKind(row);
      this.assertNotExpired(row);
      authorizer.assertCanGrant?.(row);
      await assertReferenceExists(sql, 'workspace_id', WorkspaceEntity, row.workspaceId);
      await assertReferenceExists(sql, 'account_id', AccountEntity, row.accountId);
      await assertReferenceExists(sql, 'fleet_id', FleetEntity, row.fleetId);
      if (row.workspaceId) await assertWithinQuota(sql, row.workspaceId, KEY_QUOTA);
      await sql.insert(ApiKeyEntity, row);
      await this.audit.record('key.created', { after: toSnapshot(row) });
      return { ...row, key };
    });
  }

  update(
    owner: KeyOwner,
    id: string,
    patch: UpdateApiKeyDto,
    expectedVersions: ExpectedVersions,
    authorizer: KeyAuthorizer = {},
  ): Promise<ApiKeyEntity> {
    return this.database.write(async (sql) => {
      const current = await this.lockKey(owner, id, expectedVersions, authorizer);
      const changes = omitUndefined(toKeySettings(current.kind, patch));
      const updated = { ...current, ...changes };
      assertValidForKind(updated);
      if (updated.expiresMs !== current.expiresMs) this.assertNotExpired(updated);
      authorizer.assertCanGrant?.(updated);
      await updateRow(sql, ApiKeyEntity, id, changes);
      await this.cache.invalidate(current.hash);
      await this.audit.record('key.updated', {
        before: toSnapshot(current),
        after: toSnapshot(updated),
      });
      return updated;
    });
  }

  revoke(
    owner: KeyOwner,
    id: string,
    expectedVersions: ExpectedVersions,
    authorizer: KeyAuthorizer = {},
  ): Promise<void> {
    return this.database.write(async (sql) => {
      const key = await this.lockKey(owner, id, expectedVersions, authorizer);
      await sql.delete(ApiKeyEntity, id);
      await this.cache.invalidate(key.hash);
      await this.audit.record('key.deleted', { before: toSnapshot(key) });
    });
  }

  /** Call in the transaction that deletes the fleet, before its keys are deleted by cascade. */
  async invalidateFleetKeys(fleetId: string): Promise<void> {
    const keys = await this.database.read((sql) => sql.findBy(ApiKeyEntity, { fleetId }));
    for (const { hash } of keys) await this.cache.invalidate(hash);
  }

  private assertNotExpired({ expiresMs }: ApiKeyEntity): void {
    if (expiresMs === null || expiresMs > this.clock.nowMs()) return;
    throw createValidationError(
      'expires_at',
      `must be in the future, but is ${new Date(expiresMs).toISOString()}`,
    );
  }

  private async lockKey(
    owner: KeyOwner,
    id: string,
    expectedVersions: ExpectedVersions,
    authorizer: KeyAuthorizer,
  ): Promise<ApiKeyEntity> {
    await this.database.write((sql) => sql.update(ApiKeyEntity, { ...owner, id }, { id }));
    const key = await this.getOrThrow(owner, id);
    authorizer.assertCanManage?.(key);
    assertVersion(expectedVersions, 'key', toApiKeyResponse(key));
    return key;
  }
}

function toSnapshot(key: ApiKeyEntity): AuditSnapshot {
  const { hint, ...fields } = toApiKeyResponse(key);
  return { id: key.id, workspaceId: key.workspaceId, fleetId: key.fleetId, fields };
}
