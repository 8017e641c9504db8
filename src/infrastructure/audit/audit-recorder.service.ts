import { AsyncLocalStorage } from 'node:async_hooks';
import { Injectable, Logger } from '@nestjs/common';
import type { QueryDeepPartialEntity } from 'typeorm';
import { StoreUnavailableError } from '../../common/errors/store-unavailable-error.js';
import { createId } from '../../common/ids.js';
import { withTimeout } from '../../common/with-timeout.js';
import { DatabaseService } from '../database/database.service.js';
import { ClockService } from '../redis/clock.service.js';
import { type AuditActor, AuditEntryEntity, type FieldChanges } from './audit-entry.entity.js';
import { getFieldChanges } from './field-changes.js';
import { PeriodicService } from '../periodic.service.js';

const WRITE_TIMEOUT_MS = 1000;
const RETRY_INTERVAL_MS = 1000;
const MAX_DEFERRED_ENTRIES = 10_000;
const UNCONFIRMED: FieldChanges = { unconfirmed: { from: null, to: true } };

export interface AuditContext {
  actor: AuditActor;
  ip: string | null;
  requestId: string;
  /** The method and the route pattern. The URL may contain a token. */
  route: string;
  routeParams: { id?: string; host?: string };
}

/** The state of a resource. `fields` uses the API's names. */
export interface AuditSnapshot {
  id: string;
  /** The only workspace that can read the entry. */
  workspaceId?: string | null;
  fleetId?: string | null;
  fields: object;
}

/** A creation has no `before`, and a deletion has no `after`. */
export type AuditChange =
  | { before: AuditSnapshot; after?: AuditSnapshot }
  | { before?: AuditSnapshot; after: AuditSnapshot };

/** A change that is made in Redis, outside any SQL transaction. */
export interface RedisChange<T> {
  intended: AuditChange;
  apply: () => Promise<T>;
  /** What `apply` changed, or false if it changed nothing. The default is `intended`. */
  getApplied?: (result: T) => AuditChange | false;
}

interface EntryWrite {
  requestId: string;
  /** Idempotent, because a write whose response was lost is retried. */
  run: () => Promise<void>;
}

/** Writes an audit entry and a log line for a change that a request made, unless no field differs. */
@Injectable()
export class AuditRecorderService extends PeriodicService {
  private readonly logger = new Logger('Http');
  private readonly contextStorage = new AsyncLocalStorage<AuditContext>();
  private readonly deferredWrites: EntryWrite[] = [];
  private lastIdMs = 0;

  constructor(
    private readonly database: DatabaseService,
    private readonly clock: ClockService,
  ) {
    super(RETRY_INTERVAL_MS);
  }

  runInContext<T>(context: AuditContext, callback: () => T): T {
    return this.contextStorage.run(context, callback);
  }

  /** Call inside the change's `DatabaseService.write`, so that both commit or neither does. */
  async record(action: string, change: AuditChange): Promise<void> {
    const entry = this.createEntry(action, change);
    if (!entry) return;
    await this.saveEntry(entry);
    await this.database.afterCommit(() => this.logEntry(entry));
  }

  /**
   * Writes an unconfirmed entry, applies the change, and then replaces or deletes the entry, so that
   * no crash leaves a change without one. An SQL outage only delays the entry.
   */
  async recordRedisChange<T>(
    action: string,
    { intended, apply, getApplied = (): AuditChange => intended }: RedisChange<T>,
  ): Promise<T> {
    const intent = this.createEntry(action, intended);
    if (!intent) return apply();
    const { id, requestId } = intent;
    const unconfirmed = { ...intent, changes: { ...intent.changes, ...UNCONFIRMED } };
    const intentWrite = this.saveEntry(unconfirmed).catch(() => undefined);
    const isSqlSlow = await withTimeout(
      WRITE_TIMEOUT_MS,
      intentWrite.then(() => false),
      () => true,
    );

    let finalEntry: AuditEntryEntity | null = null;
    try {
      const result = await apply();
      const applied = getApplied(result);
      const entry = applied && this.createEntry(action, applied);
      if (entry) this.logEntry((finalEntry = { ...entry, id }));
      return result;
    } catch (error) {
      // Redis may have applied a change whose reply was lost.
      if (error instanceof StoreUnavailableError) finalEntry = unconfirmed;
      throw error;
    } finally {
      const run = (): Promise<void> =>
        finalEntry ? this.saveEntry(finalEntry) : this.deleteEntry(id);
      const finalWrite = intentWrite.then(() => this.writeOrDefer({ requestId, run }));
      if (!isSqlSlow) await withTimeout(WRITE_TIMEOUT_MS, finalWrite, () => false);
    }
  }

  /** Retries the deferred writes, up to the first that is deferred again. */
  protected async runPeriodicWork(): Promise<void> {
    for (let write; (write = this.deferredWrites.shift());) {
      if (!(await this.writeOrDefer(write))) return;
    }
  }

  /** Returns whether the write succeeded. */
  private async writeOrDefer(write: EntryWrite): Promise<boolean> {
    try {
      await write.run();
      return true;
    } catch (error) {
      const hasCapacity = this.deferredWrites.length < MAX_DEFERRED_ENTRIES;
      if (error instanceof StoreUnavailableError && hasCapacity) this.deferredWrites.push(write);
      else this.logger.error(`The audit entry of ${write.requestId} is lost: ${String(error)}`);
      return false;
    }
  }

  private createEntry(action: string, { before, after }: AuditChange): AuditEntryEntity | null {
    const context = this.contextStorage.getStore();
    const changes = getFieldChanges(before?.fields, after?.fields);
    if (!context || Object.keys(changes).length === 0) return null;
    const { id: resourceId, workspaceId = null, fleetId } = (after ?? before) as AuditSnapshot;
    // Strictly increasing, so that the entries of one millisecond keep their order.
    this.lastIdMs = Math.max(this.lastIdMs + 1, Date.now());
    return {
      id: createId('aud', this.lastIdMs),
      ownerId: workspaceId ?? fleetId ?? 'installation',
      workspaceId,
      fleetId: fleetId ?? before?.fleetId ?? null,
      action,
      resourceId,
      actor: context.actor,
      ip: context.ip,
      requestId: context.requestId,
      changes,
      createdMs: this.clock.nowMs(),
    };
  }

  private async saveEntry(entry: AuditEntryEntity): Promise<void> {
    const values = entry as QueryDeepPartialEntity<AuditEntryEntity>;
    await this.database.write((sql) =>
      sql
        .createQueryBuilder()
        .insert()
        .into(AuditEntryEntity)
        .values(values)
        .orUpdate(['changes'], ['id'])
        .execute(),
    );
  }

  private async deleteEntry(id: string): Promise<void> {
    await this.database.write((sql) => sql.delete(AuditEntryEntity, id));
  }

  private logEntry({ action, resourceId, actor, requestId }: AuditEntryEntity): void {
    const { route, routeParams } = this.contextStorage.getStore() as AuditContext;
    this.logger.log(route, {
      request_id: requestId,
      caller: actor.id,
      action,
      resource_id: resourceId,
      ...routeParams,
    });
  }
}
