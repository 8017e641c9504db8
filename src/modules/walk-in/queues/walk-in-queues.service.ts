import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { DeliveriesService } from '../../webhooks/delivery/deliveries.service.js';
import { HttpClientService } from '../../../infrastructure/http-client/http-client.service.js';
import { CacheFactory } from '../../../infrastructure/cache/cache.factory.js';
import type { RowCache } from '../../../infrastructure/cache/row-cache.js';
import { DatabaseService } from '../../../infrastructure/database/database.service.js';
import { findPage } from '../../../infrastructure/database/pagination.js';
import { updateRow, lockRow } from '../../../infrastructure/database/rows.js';
import { ApiError, assertFound } from '../../../common/errors/api-error.js';
import type { Page } from '../../../common/pagination.js';
import { CryptoService } from '../../../infrastructure/crypto/crypto.service.js';
import { WorkspaceChangedTask } from '../../workspaces/workspace-changed.task.js';
import { assertWithinQuota } from '../../workspaces/workspace-quota.js';
import { WorkspacesService } from '../../workspaces/workspaces.service.js';
import type { QueueOverview } from '../store/entry.js';
import { WalkInEntryStore } from '../store/walk-in-entry.store.js';
import type { CreateQueueDto, UpdateQueueDto, QueueSettings } from './dto/create-queue.dto.js';
import { WalkInQueueEntity } from './walk-in-queue.entity.js';
import type { SearchRequest } from '../../../common/search.js';
import { assertVersion, type ExpectedVersions } from '../../../common/versions.js';
import { OnPendingTask } from '../../../infrastructure/pending-tasks/pending-task.js';
import { PendingTasksService } from '../../../infrastructure/pending-tasks/pending-tasks.service.js';
import { QueueChangedTask } from './queue-changed.task.js';
import { getQueueVersion } from './dto/queue-response.dto.js';
import { SignedIdsService } from '../../../infrastructure/crypto/signed-ids.service.js';
import {
  AuditRecorderService,
  type AuditSnapshot,
} from '../../../infrastructure/audit/audit-recorder.service.js';
import { RedactedValue } from '../../../infrastructure/audit/field-changes.js';

const QUEUE_QUOTA = { entity: WalkInQueueEntity, maxCount: 1000, plural: 'walk-in queues' };

/** The settings of walk-in queues. They are stored in SQL and read through a cache. */
@Injectable()
export class WalkInQueuesService {
  private readonly cache: RowCache<WalkInQueueEntity>;

  constructor(
    private readonly database: DatabaseService,
    private readonly entryStore: WalkInEntryStore,
    private readonly crypto: CryptoService,
    private readonly httpClient: HttpClientService,
    private readonly deliveries: DeliveriesService,
    private readonly workspaces: WorkspacesService,
    private readonly pendingTasks: PendingTasksService,
    private readonly signedIds: SignedIdsService,
    private readonly audit: AuditRecorderService,
    caches: CacheFactory,
  ) {
    this.cache = caches.create(
      'walk-in-queue',
      (id) => this.findUncached(id),
      (id) => signedIds.mayExist(WalkInQueueEntity, id),
    );
  }

  @OnPendingTask(WorkspaceChangedTask)
  async cleanUpDeletedWorkspace({ workspaceId, isDeleted }: WorkspaceChangedTask): Promise<void> {
    if (!isDeleted) return;
    const queueIds = await this.entryStore.deleteByWorkspace(workspaceId);
    for (const queueId of queueIds) this.deliveries.purgeDestination(queueId);
  }

  @OnPendingTask(QueueChangedTask)
  async applyToRedis({ workspaceId, queueId }: QueueChangedTask): Promise<void> {
    const queue = await this.findUncached(queueId);
    if (queue) return this.entryStore.applySettings(queue);
    await this.entryStore.delete({ id: queueId, workspaceId });
    this.deliveries.purgeDestination(queueId);
  }

  findUncached(id: string): Promise<WalkInQueueEntity | null> {
    return this.database.read((sql) => sql.findOneBy(WalkInQueueEntity, { id }));
  }

  async find(workspaceId: string, id: string): Promise<WalkInQueueEntity | null> {
    const queue = await this.cache.get(id);
    return queue?.workspaceId === workspaceId ? queue : null;
  }

  /** For the public routes, which have no workspace. */
  async findById(id: string): Promise<WalkInQueueEntity | null> {
    const queue = await this.cache.get(id);
    // A queue that was deleted with its workspace may still be cached.
    return queue && (await this.workspaces.get(queue.workspaceId)) && queue;
  }

  async getByIdOrThrow(id: string): Promise<WalkInQueueEntity> {
    return assertFound(await this.findById(id), 'queue');
  }

  list(workspaceId: string, page: SearchRequest): Promise<Page<WalkInQueueEntity>> {
    return this.database.read((sql) =>
      findPage(sql, WalkInQueueEntity, { workspaceId }, page, ({ settings }) => [settings.name]),
    );
  }

  /** `entryCount` is the maximum number of latest dequeued entries, and of next entries. */
  getOverview(queue: WalkInQueueEntity, entryCount = 0): Promise<QueueOverview> {
    return this.entryStore.getOverview(queue, entryCount);
  }

  async create(workspaceId: string, fields: CreateQueueDto): Promise<WalkInQueueEntity> {
    const { settings, encryptedSecret = null } = this.toColumns(fields);
    const queue: WalkInQueueEntity = {
      id: this.signedIds.createId('q'),
      workspaceId,
      settings: settings as QueueSettings,
      encryptedSecret,
      revisedMs: 0,
      createdMs: Date.now(),
    };
    await this.database.write(async (sql) => {
      await assertWithinQuota(sql, workspaceId, QUEUE_QUOTA);
      await sql.insert(WalkInQueueEntity, queue);
      await this.audit.record('queue.created', { after: toSnapshot(queue) });
    });
    return queue;
  }

  async update(
    { id }: WalkInQueueEntity,
    patch: UpdateQueueDto,
    expectedVersions: ExpectedVersions,
  ): Promise<WalkInQueueEntity> {
    const { settings, encryptedSecret } = this.toColumns(patch);
    return this.changeQueue(id, expectedVersions, async (sql, queue) => {
      const changes = {
        settings: { ...queue.settings, ...settings },
        encryptedSecret,
        revisedMs: Math.max(queue.revisedMs + 1, Date.now()),
      };
      const updated = (await updateRow(sql, WalkInQueueEntity, id, changes)) as WalkInQueueEntity;
      await this.audit.record('queue.updated', {
        before: toSnapshot(queue),
        after: toSnapshot(updated),
      });
      return updated;
    });
  }

  async delete({ id }: WalkInQueueEntity, expectedVersions: ExpectedVersions): Promise<void> {
    await this.changeQueue(id, expectedVersions, async (sql, queue) => {
      await sql.delete(WalkInQueueEntity, id);
      await this.audit.record('queue.deleted', { before: toSnapshot(queue) });
    });
  }

  /** Runs `change` on the locked row, in a transaction that adds a `QueueChangedTask`. */
  private changeQueue<T>(
    id: string,
    expectedVersions: ExpectedVersions,
    change: (sql: EntityManager, queue: WalkInQueueEntity) => Promise<T>,
  ): Promise<T> {
    return this.database.write(async (sql) => {
      const queue = assertFound(await lockRow(sql, WalkInQueueEntity, id), 'queue');
      assertVersion(expectedVersions, 'queue', { version: getQueueVersion(queue) });
      await this.cache.invalidate(id);
      await this.pendingTasks.add(new QueueChangedTask(queue.workspaceId, id));
      return change(sql, queue);
    });
  }

  private toColumns(fields: UpdateQueueDto): {
    settings: Partial<QueueSettings>;
    encryptedSecret: string | null | undefined;
  } {
    const { workspace_id, webhook_secret, ...settings } = fields;
    const urlError = settings.webhook_url && this.httpClient.validateUrl(settings.webhook_url);
    if (urlError) throw new ApiError('invalid_webhook_url', `webhook_url ${urlError}.`);
    return {
      settings: Object.fromEntries(
        Object.entries(settings).map(([name, value]) => [name, value ?? null]),
      ),
      encryptedSecret: webhook_secret && this.crypto.encrypt(webhook_secret),
    };
  }
}

function toSnapshot({
  id,
  workspaceId,
  settings,
  encryptedSecret,
}: WalkInQueueEntity): AuditSnapshot {
  return {
    id,
    workspaceId,
    fields: { ...settings, webhook_secret: new RedactedValue(encryptedSecret) },
  };
}
