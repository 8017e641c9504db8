import { Injectable } from '@nestjs/common';
import { EventEmitter2 } from '@nestjs/event-emitter';
import type { EntityManager } from 'typeorm';
import { CacheFactory } from '../../infrastructure/cache/cache.factory.js';
import type { RowCache } from '../../infrastructure/cache/row-cache.js';
import { DatabaseService } from '../../infrastructure/database/database.service.js';
import { findPage } from '../../infrastructure/database/pagination.js';
import { updateRow, lockRow } from '../../infrastructure/database/rows.js';
import type { Page } from '../../common/pagination.js';
import { AccountEntity, createAccount } from './account.entity.js';
import { AccountDeletingEvent } from './account-deleting.event.js';
import { assertFound } from '../../common/errors/api-error.js';
import type { SearchRequest } from '../../common/search.js';
import { assertVersion, type ExpectedVersions } from '../../common/versions.js';
import { toAccountResponse } from './dto/account.dto.js';
import {
  AuditRecorderService,
  type AuditSnapshot,
} from '../../infrastructure/audit/audit-recorder.service.js';

@Injectable()
export class AccountsService {
  private readonly cache: RowCache<AccountEntity>;

  constructor(
    private readonly database: DatabaseService,
    private readonly eventEmitter: EventEmitter2,
    private readonly audit: AuditRecorderService,
    cacheFactory: CacheFactory,
  ) {
    this.cache = cacheFactory.create('account', (id) =>
      database.read((sql) => sql.findOneBy(AccountEntity, { id })),
    );
  }

  get(id: string): Promise<AccountEntity | null> {
    return this.cache.get(id);
  }

  async getOrThrow(id: string): Promise<AccountEntity> {
    return assertFound(await this.get(id), 'account');
  }

  list(page: SearchRequest): Promise<Page<AccountEntity>> {
    return this.database.read((sql) =>
      findPage(sql, AccountEntity, {}, page, ({ name }) => [name]),
    );
  }

  async create(name: string): Promise<AccountEntity> {
    const account = createAccount(name);
    await this.database.write(async (sql) => {
      await sql.insert(AccountEntity, account);
      await this.audit.record('account.created', { after: toSnapshot(account) });
    });
    return account;
  }

  update(
    id: string,
    changes: { name?: string },
    expectedVersions: ExpectedVersions,
  ): Promise<AccountEntity> {
    return this.database.write(async (sql) => {
      const before = toSnapshot(await lockAccount(sql, id, expectedVersions));
      await this.cache.invalidate(id);
      const account = (await updateRow(sql, AccountEntity, id, changes)) as AccountEntity;
      await this.audit.record('account.updated', { before, after: toSnapshot(account) });
      return account;
    });
  }

  delete(id: string, expectedVersions: ExpectedVersions): Promise<void> {
    return this.database.write(async (sql) => {
      const before = toSnapshot(await lockAccount(sql, id, expectedVersions));
      await this.cache.invalidate(id);
      await this.eventEmitter.emitAsync(
        AccountDeletingEvent.eventName,
        new AccountDeletingEvent(id),
      );
      await sql.delete(AccountEntity, id);
      await this.audit.record('account.deleted', { before });
    });
  }
}

async function lockAccount(
  sql: EntityManager,
  id: string,
  expectedVersions: ExpectedVersions,
): Promise<AccountEntity> {
  const account = assertFound(await lockRow(sql, AccountEntity, id), 'account');
  assertVersion(expectedVersions, 'account', toAccountResponse(account));
  return account;
}

function toSnapshot(account: AccountEntity): AuditSnapshot {
  return { id: account.id, fields: toAccountResponse(account) };
}
