import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { OnEvent } from '@nestjs/event-emitter';
import type { EntityManager } from 'typeorm';
import { FleetEntity } from '../fleet-config/fleet.entity.js';
import { CacheFactory } from '../../infrastructure/cache/cache.factory.js';
import type { RowCache } from '../../infrastructure/cache/row-cache.js';
import { DatabaseService } from '../../infrastructure/database/database.service.js';
import { findPage } from '../../infrastructure/database/pagination.js';
import { assertReferenceExists, updateRow, lockRow } from '../../infrastructure/database/rows.js';
import { assertFound, createValidationError } from '../../common/errors/api-error.js';
import type { Page } from '../../common/pagination.js';
import { AccountDeletingEvent } from '../accounts/account-deleting.event.js';
import { AccountEntity } from '../accounts/account.entity.js';
import { WorkspaceChangedTask } from './workspace-changed.task.js';
import { WorkspaceEntity } from './workspace.entity.js';
import type { SearchRequest } from '../../common/search.js';
import { assertVersion, type ExpectedVersions } from '../../common/versions.js';
import { PendingTasksService } from '../../infrastructure/pending-tasks/pending-tasks.service.js';
import {
  toLimitsResponse,
  toWorkspaceResponse,
  type WorkspaceFields,
} from './dto/workspace.dto.js';
import { SignedIdsService } from '../../infrastructure/crypto/signed-ids.service.js';
import {
  AuditRecorderService,
  type AuditSnapshot,
} from '../../infrastructure/audit/audit-recorder.service.js';
import { AccountsService } from '../accounts/accounts.service.js';

export type WorkspaceFilter = { accountId?: string; fleetId?: string };

@Injectable()
export class WorkspacesService {
  private readonly cache: RowCache<WorkspaceEntity>;
  private readonly fleetIdsByAccount: RowCache<string[]>;

  constructor(
    private readonly database: DatabaseService,
    private readonly pendingTasks: PendingTasksService,
    private readonly signedIds: SignedIdsService,
    private readonly accounts: AccountsService,
    private readonly audit: AuditRecorderService,
    cacheFactory: CacheFactory,
  ) {
    this.cache = cacheFactory.create(
      'workspace',
      (id) => this.findUncached(id),
      (id) => signedIds.mayExist(WorkspaceEntity, id),
    );
    this.fleetIdsByAccount = cacheFactory.create('account-fleets', async (accountId) => {
      const workspaces = await this.listByAccount(accountId);
      return [...new Set(workspaces.flatMap(({ fleetId }) => fleetId ?? []))];
    });
  }

  get(id: string): Promise<WorkspaceEntity | null> {
    return this.cache.get(id);
  }

  findUncached(id: string): Promise<WorkspaceEntity | null> {
    return this.database.read((sql) => sql.findOneBy(WorkspaceEntity, { id }));
  }

  async getOrThrow(id: string): Promise<WorkspaceEntity> {
    return assertFound(await this.get(id), 'workspace');
  }

  list(filter: WorkspaceFilter, page: SearchRequest): Promise<Page<WorkspaceEntity>> {
    return this.database.read((sql) =>
      findPage(sql, WorkspaceEntity, filter, page, ({ name }) => [name]),
    );
  }

  listByAccount(accountId: string): Promise<WorkspaceEntity[]> {
    return this.database.read((sql) =>
      sql.find(WorkspaceEntity, { where: { accountId }, order: { id: 'ASC' } }),
    );
  }

  async listIdsByFleet(fleetId: string): Promise<string[]> {
    const workspaces = await this.database.read((sql) =>
      sql.find(WorkspaceEntity, { select: { id: true }, where: { fleetId } }),
    );
    return workspaces.map(({ id }) => id);
  }

  /** The fleets that the account's workspaces use. Cached. */
  async listFleetIds(accountId: string): Promise<string[]> {
    return (await this.fleetIdsByAccount.get(accountId)) ?? [];
  }

  /** Without `accountId`, the workspace gets a new account of the same name. */
  create(fields: WorkspaceFields & { name: string }): Promise<WorkspaceEntity> {
    return this.database.write(async (sql) => {
      await assertReferencesExist(sql, fields);
      const workspace = sql.create(WorkspaceEntity, {
        ...fields,
        id: this.signedIds.createId('ws'),
        createdMs: Date.now(),
      });
      assertValidPriorities(workspace);
      assertValidLimits(workspace);
      if (!haveEqualLimits(workspace, new WorkspaceEntity())) workspace.limitsRevision = 1;
      if (!fields.accountId) workspace.accountId = (await this.accounts.create(fields.name)).id;
      await sql.insert(WorkspaceEntity, workspace);
      await this.audit.record('workspace.created', { after: toSnapshot(workspace) });
      if (fields.accountId) await this.fleetIdsByAccount.invalidate(fields.accountId);
      return workspace;
    });
  }

  update(
    id: string,
    changes: WorkspaceFields,
    expectedVersions: ExpectedVersions,
  ): Promise<WorkspaceEntity> {
    return this.database.write(async (sql) => {
      await assertReferencesExist(sql, changes);
      const before = await lockWorkspace(sql, id, expectedVersions);
      const after = (await updateRow(sql, WorkspaceEntity, id, changes)) as WorkspaceEntity;
      assertValidPriorities(after);
      assertValidLimits(after);
      if (!haveEqualLimits(before, after)) {
        await sql.update(WorkspaceEntity, id, { limitsRevision: ++after.limitsRevision });
      }
      await this.cache.invalidate(id);
      await this.fleetIdsByAccount.invalidate(after.accountId);
      await this.pendingTasks.add(new WorkspaceChangedTask(id, before.fleetId, false));
      await this.audit.record('workspace.updated', {
        before: toSnapshot(before),
        after: toSnapshot(after),
      });
      return after;
    });
  }

  delete(id: string, expectedVersions?: ExpectedVersions): Promise<void> {
    return this.database.write(async (sql) => {
      const workspace = await lockWorkspace(sql, id, expectedVersions);
      await sql.delete(WorkspaceEntity, id);
      await this.cache.invalidate(id);
      await this.pendingTasks.add(new WorkspaceChangedTask(id, workspace.fleetId, true));
      await this.audit.record('workspace.deleted', { before: toSnapshot(workspace) });
    });
  }

  @OnEvent(AccountDeletingEvent.eventName, { suppressErrors: false })
  async deleteByAccount({ accountId }: AccountDeletingEvent): Promise<void> {
    for (const { id } of await this.listByAccount(accountId)) await this.delete(id);
  }
}

async function lockWorkspace(
  sql: EntityManager,
  id: string,
  expectedVersions: ExpectedVersions,
): Promise<WorkspaceEntity> {
  const workspace = assertFound(await lockRow(sql, WorkspaceEntity, id), 'workspace');
  assertVersion(expectedVersions, 'workspace', toWorkspaceResponse(workspace));
  return workspace;
}

async function assertReferencesExist(sql: EntityManager, fields: WorkspaceFields): Promise<void> {
  await assertReferenceExists(sql, 'account_id', AccountEntity, fields.accountId);
  await assertReferenceExists(sql, 'fleet_id', FleetEntity, fields.fleetId);
}

function haveEqualLimits(left: WorkspaceEntity, right: WorkspaceEntity): boolean {
  return isDeepStrictEqual(toLimitsResponse(left), toLimitsResponse(right));
}

function assertValidLimits({ guaranteedSeats, maxSeats }: WorkspaceEntity): void {
  if (maxSeats !== null && guaranteedSeats > maxSeats) {
    const values = `they would be ${guaranteedSeats} and ${maxSeats}`;
    throw createValidationError('guaranteed_seats', `must be at most max_seats, but ${values}`);
  }
}

function assertValidPriorities({ priority, maxPriority }: WorkspaceEntity): void {
  if (maxPriority < priority) {
    throw createValidationError('max_priority', `must be at least priority, which is ${priority}`);
  }
}

function toSnapshot(workspace: WorkspaceEntity): AuditSnapshot {
  const { id, fleetId } = workspace;
  return { id, workspaceId: id, fleetId, fields: toWorkspaceResponse(workspace) };
}
