import { Injectable } from '@nestjs/common';
import { type EntityManager, In } from 'typeorm';
import { CacheFactory } from '../../infrastructure/cache/cache.factory.js';
import type { RowCache } from '../../infrastructure/cache/row-cache.js';
import { DatabaseService } from '../../infrastructure/database/database.service.js';
import { findPage } from '../../infrastructure/database/pagination.js';
import { assertReferenceExists, updateRow, lockRow } from '../../infrastructure/database/rows.js';
import { assertFound, createValidationError } from '../../common/errors/api-error.js';
import type { Page } from '../../common/pagination.js';
import { createId } from '../../common/ids.js';
import { AccountEntity } from '../accounts/account.entity.js';
import { WorkspaceEntity } from '../workspaces/workspace.entity.js';
import { IssuerEntity } from './issuer.entity.js';
import { HttpClientService } from '../../infrastructure/http-client/http-client.service.js';
import type { SearchRequest } from '../../common/search.js';
import { assertVersion, type ExpectedVersions } from '../../common/versions.js';
import { type IssuerFields, toIssuerResponse } from './dto/issuer.dto.js';
import {
  AuditRecorderService,
  type AuditSnapshot,
} from '../../infrastructure/audit/audit-recorder.service.js';
import { RedactedValue } from '../../infrastructure/audit/field-changes.js';

export type IssuerFilter = { accountId?: string };

const CACHE_KEY = 'all';

@Injectable()
export class IssuersService {
  /** One entry for the whole table, so that a token with an unknown `iss` costs no query. */
  private readonly cache: RowCache<Map<string, IssuerEntity[]>>;

  constructor(
    private readonly database: DatabaseService,
    private readonly httpClient: HttpClientService,
    private readonly audit: AuditRecorderService,
    cacheFactory: CacheFactory,
  ) {
    this.cache = cacheFactory.create('issuers', async () => {
      const rows = await database.read((sql) => sql.find(IssuerEntity, { order: { id: 'ASC' } }));
      return Map.groupBy(rows, (row) => row.issuer);
    });
  }

  /** Several accounts may trust one provider. */
  async findByIssuer(iss: string): Promise<IssuerEntity[]> {
    return (await this.cache.get(CACHE_KEY))?.get(iss) ?? [];
  }

  async getOrThrow(id: string): Promise<IssuerEntity> {
    const issuer = await this.database.read((sql) => sql.findOneBy(IssuerEntity, { id }));
    return assertFound(issuer, 'issuer');
  }

  list(filter: IssuerFilter, page: SearchRequest): Promise<Page<IssuerEntity>> {
    return this.database.read((sql) =>
      findPage(sql, IssuerEntity, filter, page, (row) => [row.issuer, row.audience, row.jwksUrl]),
    );
  }

  async create(fields: IssuerFields): Promise<IssuerEntity> {
    this.assertJwksUrlAllowed(fields);
    return this.writeAndInvalidate(async (sql) => {
      await assertReferenceExists(sql, 'account_id', AccountEntity, fields.accountId);
      const issuer = sql.create(IssuerEntity, {
        ...fields,
        id: createId('iss'),
        createdMs: Date.now(),
      });
      assertOneKeySource(issuer);
      await assertWorkspacesOwned(sql, issuer);
      await sql.insert(IssuerEntity, issuer);
      await this.audit.record('issuer.created', { after: toSnapshot(issuer) });
      return issuer;
    });
  }

  async update(
    id: string,
    changes: IssuerFields,
    expectedVersions: ExpectedVersions,
  ): Promise<IssuerEntity> {
    this.assertJwksUrlAllowed(changes);
    return this.writeAndInvalidate(async (sql) => {
      await assertReferenceExists(sql, 'account_id', AccountEntity, changes.accountId);
      const before = toSnapshot(await lockIssuer(sql, id, expectedVersions));
      const issuer = (await updateRow(sql, IssuerEntity, id, changes)) as IssuerEntity;
      assertOneKeySource(issuer);
      // Validated only on change, because a stored `workspaceIds` may list a deleted workspace.
      if (changes.workspaceIds || changes.accountId) await assertWorkspacesOwned(sql, issuer);
      await this.audit.record('issuer.updated', { before, after: toSnapshot(issuer) });
      return issuer;
    });
  }

  async delete(id: string, expectedVersions: ExpectedVersions): Promise<void> {
    await this.writeAndInvalidate(async (sql) => {
      const before = toSnapshot(await lockIssuer(sql, id, expectedVersions));
      await sql.delete(IssuerEntity, id);
      await this.audit.record('issuer.deleted', { before });
    });
  }

  private assertJwksUrlAllowed({ jwksUrl }: IssuerFields): void {
    const message = jwksUrl && this.httpClient.validateUrl(jwksUrl);
    if (message) throw createValidationError('jwks_url', message);
  }

  private writeAndInvalidate<T>(callback: (sql: EntityManager) => Promise<T>): Promise<T> {
    return this.database.write(async (sql) => {
      await this.cache.invalidate(CACHE_KEY);
      return callback(sql);
    });
  }
}

async function lockIssuer(
  sql: EntityManager,
  id: string,
  expectedVersions: ExpectedVersions,
): Promise<IssuerEntity> {
  const issuer = assertFound(await lockRow(sql, IssuerEntity, id), 'issuer');
  assertVersion(expectedVersions, 'issuer', toIssuerResponse(issuer));
  return issuer;
}

function assertOneKeySource({ jwks, jwksUrl }: IssuerEntity): void {
  if (!jwks && !jwksUrl) throw createValidationError('jwks_url or jwks', 'is required');
  if (jwks && jwksUrl) throw createValidationError('jwks', 'cannot be given with jwks_url');
}

async function assertWorkspacesOwned(
  sql: EntityManager,
  { accountId, workspaceIds }: IssuerEntity,
): Promise<void> {
  if (!workspaceIds) return;
  const owned = await sql.findBy(WorkspaceEntity, { accountId, id: In(workspaceIds) });
  const foreignWorkspaceId = workspaceIds.find(
    (id) => !owned.some((workspace) => workspace.id === id),
  );
  if (foreignWorkspaceId)
    throw createValidationError(
      'workspace_ids',
      `has ${foreignWorkspaceId}, which the account does not own`,
    );
}

function toSnapshot(issuer: IssuerEntity): AuditSnapshot {
  const jwks = new RedactedValue(issuer.jwks);
  return { id: issuer.id, fields: { ...toIssuerResponse(issuer), jwks } };
}
