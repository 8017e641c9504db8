import { Injectable } from '@nestjs/common';
import { Counter } from 'prom-client';
import { type Page, createPage, type PageRequest } from '../../../common/pagination.js';
import { MetricsRegistry } from '../../../infrastructure/metrics/metrics.registry.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import { RedisService } from '../../../infrastructure/redis/redis.service.js';
import { type Script, toArray } from '../../../infrastructure/redis/script.js';
import { getShard, SHARDS } from '../../../infrastructure/redis/shards.js';
import type { QueueConfig } from './queue-config.js';
import {
  type CallOutcome,
  type Entry,
  type EntryRecord,
  type EntryRef,
  type FinishedState,
  getLabel,
  type QueueOverview,
  type QueueSide,
  type Remover,
} from './entry.js';
import {
  type Arrival,
  type DequeueInput,
  type DequeueResult,
  type JoinInput,
  type QueueInput,
  type ScriptErrorCode,
  type ScriptResult,
  scripts,
  toQueueInput,
} from './walk-in-scripts.js';
import { type ActionGuards, toGuardInput } from './action-guards.js';
import { getUtcOffsetMs } from './local-time.js';
import { isWithinHours } from './opening-hours.js';
import { QueueScriptRunner } from './queue-script-runner.js';
import { WorkspaceBytesStore } from './workspace-bytes.store.js';

type ActionResult = { outcome: string; shardByteCount?: number };

export interface JoinFields {
  /** JSON text. */
  metadata: string;
  priority?: number;
  isInPerson?: boolean;
}

/** The entries of the walk-in queues, in Redis. */
@Injectable()
export class WalkInEntryStore {
  private readonly actionCounter: Counter<'action' | 'outcome'>;
  private readonly joinRunner: QueueScriptRunner<JoinInput, ScriptResult>;
  private readonly dequeueRunner: QueueScriptRunner<DequeueInput, DequeueResult>;

  constructor(
    private readonly redis: RedisService,
    private readonly clock: ClockService,
    private readonly workspaceBytes: WorkspaceBytesStore,
    metrics: MetricsRegistry,
  ) {
    this.joinRunner = new QueueScriptRunner(redis, scripts.join);
    this.dequeueRunner = new QueueScriptRunner(redis, scripts.dequeue);
    this.actionCounter = new Counter({
      name: 'anteroom_walk_in_actions_total',
      help: 'Joins, dequeues and other actions on walk-in entries, by outcome.',
      labelNames: ['action', 'outcome'],
      registers: [metrics],
    });
  }

  async join(queue: QueueConfig, entryId: string, fields: JoinFields): Promise<ScriptResult> {
    const result = await this.joinRunner.run({
      ...toQueueInput(queue),
      entryId,
      priority: fields.priority || undefined,
      isInPerson: fields.isInPerson || undefined,
      arrival: await this.createArrival(queue, fields.metadata, this.clock.nowMs()),
    });
    return this.recordAction('join', queue, result);
  }

  /** An empty queue yields no entry. */
  async dequeue(
    queue: QueueConfig,
    options: { entryId?: string; counter?: string },
    guards: ActionGuards = {},
  ): Promise<ScriptResult<Entry | undefined>> {
    const input = { ...toQueueInput(queue), ...options, ...toGuardInput(guards) };
    for (;;) {
      const result = this.recordAction('dequeue', queue, await this.dequeueRunner.run(input));
      if (result.outcome !== 'retry') return result;
    }
  }

  requeue(
    queue: QueueConfig,
    entryId: string,
    to: QueueSide,
    guards: ActionGuards = {},
  ): Promise<ScriptResult> {
    const utcOffsetMs = this.getCurrentUtcOffsetMs(queue);
    const input = { entryId, to, utcOffsetMs, ...toGuardInput(guards) };
    return this.runAction('requeue', scripts.requeue, queue, input);
  }

  recall(queue: QueueConfig, entryId: string, guards: ActionGuards = {}): Promise<ScriptResult> {
    return this.runAction('recall', scripts.recall, queue, { entryId, ...toGuardInput(guards) });
  }

  complete(
    queue: QueueConfig,
    entryId: string,
    outcome: CallOutcome,
    guards: ActionGuards = {},
  ): Promise<ScriptResult> {
    const input = { entryId, outcome, ...toGuardInput(guards) };
    return this.runAction('complete', scripts.complete, queue, input);
  }

  heartbeat(queue: QueueConfig, entryId: string): Promise<ScriptResult> {
    return this.runAction('heartbeat', scripts.heartbeat, queue, { entryId });
  }

  confirm(
    queue: QueueConfig,
    entryId: string,
    expectedVersions?: readonly string[],
  ): Promise<ScriptResult> {
    return this.runAction('confirm', scripts.confirm, queue, { entryId, expectedVersions });
  }

  /** Idempotent in itself, so it stores an idempotency record only if `guards` has a field. */
  leave(
    queue: QueueConfig,
    entryId: string,
    options: { removedBy: Remover; erase?: boolean },
    guards: ActionGuards = {},
  ): Promise<ScriptResult> {
    const isGuarded = guards.idempotencyId ?? guards.expectedVersions;
    const input = { entryId, ...options, ...(isGuarded && toGuardInput(guards)) };
    return this.runAction('leave', scripts.leave, queue, input);
  }

  /** `rejection` is the outcome, unless this is a repeat of a transfer that has begun. */
  beginTransfer(
    source: QueueConfig,
    entryId: string,
    transfer: EntryRef & { to: QueueSide },
    rejection: ScriptErrorCode | undefined,
    guards: ActionGuards,
  ): Promise<ScriptResult> {
    const input = { entryId, transfer, rejection, ...toGuardInput(guards) };
    return this.runAction('transfer', scripts.beginTransfer, source, input);
  }

  async acceptTransfer(
    target: QueueConfig,
    sourceQueueId: string,
    sourceEntry: Entry,
    { entryId, to = 'back' }: { entryId: string; to?: QueueSide },
  ): Promise<ScriptResult> {
    const { id, number, priority, isInPerson, metadata, finishedMs = 0 } = sourceEntry;
    const transferredFrom = { queueId: sourceQueueId, entryId: id };
    const label = getLabel(sourceEntry);
    return this.runAction('accept_transfer', scripts.acceptTransfer, target, {
      entry: { id: entryId, number, label, priority, isInPerson, transferredFrom },
      to,
      arrival: await this.createArrival(target, metadata, finishedMs),
    });
  }

  async endTransfer(
    source: QueueConfig,
    entryId: string,
    decision: { targetEntryId: string; isAccepted: boolean; targetTtlS: number },
  ): Promise<void> {
    const utcOffsetMs = this.getCurrentUtcOffsetMs(source);
    await this.runQueueScript(scripts.endTransfer, source, { entryId, utcOffsetMs, ...decision });
  }

  /** The entry that a deleted entry had been transferred to. */
  async getRedirect({ queueId, entryId }: EntryRef): Promise<EntryRef | null> {
    const key = `${getShard(queueId)}walk-in-redirect:${queueId}:${entryId}`;
    const stored = await this.redis.sendCommand((client) => client.get(key));
    return stored === null ? null : (JSON.parse(stored) as EntryRef);
  }

  async applySettings(queue: QueueConfig): Promise<void> {
    await this.runQueueScript(scripts.applySettings, queue, {});
  }

  async getEntry(queue: QueueConfig, entryId: string): Promise<Entry | null> {
    return (await this.runQueueScript(scripts.getEntry, queue, { entryId })) || null;
  }

  /** The entries' metadata, each as JSON text; null for one that Redis no longer has. */
  async getMetadata(queueId: string, entryIds: string[]): Promise<(string | null)[]> {
    if (entryIds.length === 0) return [];
    const key = `${getShard(queueId)}walk-in:${queueId}:metadata`;
    return this.redis.sendCommand((client) => client.hmget(key, ...entryIds));
  }

  async list(
    queue: QueueConfig,
    list: 'queued' | FinishedState,
    { limit, cursor }: PageRequest,
  ): Promise<Page<Entry>> {
    const entries = await this.runQueueScript(scripts.listEntries, queue, {
      list,
      count: limit + 1,
      after: cursor,
    });
    const page = createPage(toArray(entries), limit, (last) => last.cursor);
    return { ...page, data: await this.addMetadata(queue.id, page.data) };
  }

  async addMetadata(queueId: string, entries: EntryRecord[]): Promise<Entry[]> {
    const entryIds = entries.map(({ id }) => id);
    const metadata = await this.getMetadata(queueId, entryIds);
    return entries.map((entry, index) => ({ ...entry, metadata: metadata[index] ?? '{}' }));
  }

  /** `count` is the maximum number of latest dequeued entries, and of next entries, to include. */
  async getOverview(queue: QueueConfig, count = 0): Promise<QueueOverview> {
    const overview = await this.runQueueScript(scripts.getOverview, queue, { count });
    return {
      ...overview,
      dequeued: toArray(overview.dequeued),
      next: toArray(overview.next),
      serving: toArray(overview.serving),
    };
  }

  async delete({ id, workspaceId }: Pick<QueueConfig, 'id' | 'workspaceId'>): Promise<void> {
    await this.redis.runScript(scripts.deleteQueues, getShard(id), {
      workspace: workspaceId,
      queueId: id,
    });
  }

  /** Deletes the Redis state of all of a workspace's queues, and returns their ids. */
  async deleteByWorkspace(workspace: string): Promise<string[]> {
    const deleted: string[] = [];
    for (const shard of SHARDS) {
      let ids;
      do {
        ids = toArray(await this.redis.runScript(scripts.deleteQueues, shard, { workspace }));
        deleted.push(...ids);
      } while (ids.length > 0);
    }
    return deleted;
  }

  private async runAction<Input extends QueueInput, Result extends ActionResult>(
    action: string,
    script: Script<Input, Result>,
    queue: QueueConfig,
    input: Omit<Input, keyof QueueInput>,
  ): Promise<Result> {
    return this.recordAction(action, queue, await this.runQueueScript(script, queue, input));
  }

  private recordAction<Result extends ActionResult>(
    action: string,
    queue: QueueConfig,
    result: Result,
  ): Result {
    this.actionCounter.inc({ action, outcome: result.outcome });
    if (result.shardByteCount !== undefined) {
      this.workspaceBytes.recordShardBytes(queue, result.shardByteCount);
    }
    return result;
  }

  private async createArrival(
    queue: QueueConfig,
    metadata: string,
    atMs: number,
  ): Promise<Arrival> {
    return {
      metadata,
      isWithinHours: isWithinHours(queue.settings, atMs),
      maxShardBytes: await this.workspaceBytes.getShardLimit(queue),
      utcOffsetMs: this.getCurrentUtcOffsetMs(queue),
    };
  }

  private runQueueScript<Input extends QueueInput, Output>(
    script: Script<Input, Output>,
    queue: QueueConfig,
    input: Omit<Input, keyof QueueInput>,
  ): Promise<Output> {
    return this.redis.runScript(script, getShard(queue.id), {
      ...toQueueInput(queue),
      ...input,
    } as Input);
  }

  private getCurrentUtcOffsetMs(queue: QueueConfig): number {
    return getUtcOffsetMs(queue.settings.timezone, this.clock.nowMs());
  }
}
