import { Injectable } from '@nestjs/common';
import { ApiError, assertFound, createValidationError } from '../../../common/errors/api-error.js';
import { createId } from '../../../common/ids.js';
import type { Page } from '../../../common/pagination.js';
import type { ExpectedVersions } from '../../../common/versions.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import type { Principal } from '../../auth/principal.js';
import type { JoinClient } from '../../rate-limit/join-client.js';
import { normalizeClientIp } from '../../rate-limit/client-ip.js';
import { JoinRateLimiterService } from '../../rate-limit/join-rate-limiter.service.js';
import { DeliveriesService } from '../../webhooks/delivery/deliveries.service.js';
import type { WalkInQueueEntity } from '../queues/walk-in-queue.entity.js';
import { WalkInQueuesService } from '../queues/walk-in-queues.service.js';
import { type Entry, type EntryRef, isFinished } from '../store/entry.js';
import { getOpenStatus } from '../store/opening-hours.js';
import { type JoinFields, WalkInEntryStore } from '../store/walk-in-entry.store.js';
import type { ListEntriesQueryDto } from './dto/entry-queries.dto.js';
import type {
  CompleteEntryDto,
  DequeueEntryDto,
  RequeueEntryDto,
} from './dto/entry-requests.dto.js';
import {
  type ActionContext,
  deriveIdempotencyId,
  type IdempotencyContext,
  toActionGuards,
} from './idempotency.js';
import { unwrapResult } from './unwrap-result.js';

/** The operations on a walk-in queue's entries. */
@Injectable()
export class EntriesService {
  constructor(
    private readonly entryStore: WalkInEntryStore,
    private readonly queues: WalkInQueuesService,
    private readonly joinLimiter: JoinRateLimiterService,
    private readonly deliveries: DeliveriesService,
    private readonly clock: ClockService,
  ) {}

  /** Joins with the same `joinToken` yield one entry, with the fields of the last one. */
  async join(
    queue: WalkInQueueEntity,
    { joinToken, ...fields }: JoinFields & { joinToken?: string },
    client: JoinClient,
    context: IdempotencyContext,
  ): Promise<Entry> {
    assertMayJoin(context.principal, queue, fields);

    // Unrelated users share a join-only credential, so its replay must also match the metadata and,
    // unless it is a secret key, the client address.
    const canReadEntries = context.principal.scopes.has('queues:call');
    const replayScope = canReadEntries
      ? ['']
      : [fields.metadata, ...(client.limit ? [normalizeClientIp(client.ip)] : [])];
    const idempotencyId = joinToken
      ? deriveIdempotencyId({ ...context, idempotencyKey: joinToken }, queue.id, 'join_token')
      : deriveIdempotencyId(context, queue.id, ...replayScope);
    const entryId = idempotencyId ? `e_${idempotencyId}` : createId('e');
    const join = (): ReturnType<WalkInEntryStore['join']> =>
      this.entryStore.join(queue, entryId, fields);

    // A replay creates no entry, so it succeeds even if the client has reached its rate limit.
    const existingEntry = idempotencyId && (await this.entryStore.getEntry(queue, entryId));
    if (existingEntry && hasFields(existingEntry, fields)) return existingEntry;
    const result = existingEntry
      ? await join()
      : await this.joinLimiter.runJoin(client, join, ({ outcome }) => outcome === 'done');
    if (result.outcome === 'queue_closed') this.rejectIfOutsideHours(queue);
    return unwrapResult(result, queue);
  }

  /** A queued `state` filters each page of the queue, so a page can be shorter than `limit`. */
  async list(
    queue: WalkInQueueEntity,
    { state, ...paging }: ListEntriesQueryDto,
  ): Promise<Page<Entry>> {
    const page = await this.entryStore.list(queue, isFinished(state) ? state : 'queued', paging);
    return { ...page, data: page.data.filter((entry) => !state || entry.state === state) };
  }

  /** Each counter's current entry, newest first. */
  async listServing(queue: WalkInQueueEntity): Promise<Entry[]> {
    const { serving } = await this.entryStore.getOverview(queue, 1);
    return this.entryStore.addMetadata(queue.id, serving);
  }

  async getOrThrow(queue: WalkInQueueEntity, entryId: string): Promise<Entry> {
    return assertFound(await this.entryStore.getEntry(queue, entryId), 'entry');
  }

  async remove(
    queue: WalkInQueueEntity,
    entryId: string,
    erase: boolean,
    context: ActionContext,
  ): Promise<void> {
    const guards = toActionGuards(context, erase ? 'erase' : 'remove', entryId);
    const result = await this.entryStore.leave(
      queue,
      entryId,
      { removedBy: 'staff', erase },
      guards,
    );
    if (!erase || result.outcome === 'conflict') return void unwrapResult(result, queue);

    // The delivery log is retained days longer than the entry, and must stay erasable.
    const wasLogged = await this.deliveries.eraseMetadata(queue.id, entryId);
    if (!wasLogged) unwrapResult(result, queue);
    await this.eraseSourceEntries(queue.workspaceId, result.entry?.transferredFrom);
  }

  async requeue(
    queue: WalkInQueueEntity,
    entryId: string,
    { to }: RequeueEntryDto,
    context: ActionContext,
  ): Promise<Entry> {
    const guards = toActionGuards(context, 'requeue', entryId, to);
    return unwrapResult(await this.entryStore.requeue(queue, entryId, to, guards), queue);
  }

  async recall(queue: WalkInQueueEntity, entryId: string, context: ActionContext): Promise<Entry> {
    const guards = toActionGuards(context, 'recall', entryId);
    return unwrapResult(await this.entryStore.recall(queue, entryId, guards), queue);
  }

  async complete(
    queue: WalkInQueueEntity,
    entryId: string,
    { outcome }: CompleteEntryDto,
    context: ActionContext,
  ): Promise<Entry> {
    const guards = toActionGuards(context, 'complete', entryId, outcome);
    return unwrapResult(await this.entryStore.complete(queue, entryId, outcome, guards), queue);
  }

  async heartbeat(queue: WalkInQueueEntity, entryId: string): Promise<Entry> {
    return unwrapResult(await this.entryStore.heartbeat(queue, entryId), queue);
  }

  async confirm(
    queue: WalkInQueueEntity,
    entryId: string,
    expectedVersions: ExpectedVersions,
  ): Promise<Entry> {
    return unwrapResult(await this.entryStore.confirm(queue, entryId, expectedVersions), queue);
  }

  /** Returns undefined if the queue is empty. */
  async dequeue(
    queue: WalkInQueueEntity,
    { entry_id: entryId, counter }: DequeueEntryDto,
    context: ActionContext,
  ): Promise<Entry | undefined> {
    if (context.expectedVersions && !entryId) {
      throw createValidationError('entry_id', 'is required with If-Match');
    }
    const options = { entryId, counter: counter?.trim().normalize() || undefined };
    const result = await this.entryStore.dequeue(queue, options, toActionGuards(context));
    return unwrapResult(result, queue);
  }

  /** A transfer copies the metadata, so erasing it also erases the entries that it came from. */
  private async eraseSourceEntries(workspaceId: string, source?: EntryRef): Promise<void> {
    const queue = source && (await this.queues.find(workspaceId, source.queueId));
    if (!queue) return;
    const { entry } = await this.entryStore.leave(queue, source.entryId, {
      removedBy: 'staff',
      erase: true,
    });
    await this.deliveries.eraseMetadata(queue.id, source.entryId);
    await this.eraseSourceEntries(workspaceId, entry?.transferredFrom);
  }

  private rejectIfOutsideHours({ settings }: WalkInQueueEntity): void {
    const { opensAt } = getOpenStatus(settings, this.clock.nowMs());
    if (!opensAt) return;
    throw new ApiError(
      'queue_closed',
      `This queue is outside its opening_hours until ${opensAt}.`,
      {
        details: { opens_at: opensAt },
      },
    );
  }
}

function assertMayJoin(principal: Principal, queue: WalkInQueueEntity, fields: JoinFields): void {
  if (principal.kind === 'publishable' && !queue.settings.self_join) {
    throw new ApiError('forbidden', 'A publishable key can join only a queue with self_join.');
  }
  if (principal.scopes.has('queues:call')) return;
  if (fields.priority) {
    throw new ApiError(
      'priority_not_allowed',
      'A priority above 0 requires the scope queues:call.',
    );
  }
  if (fields.isInPerson && !queue.settings.self_join) {
    throw new ApiError(
      'forbidden',
      'in_person requires the scope queues:call, or a queue with self_join.',
    );
  }
}

function hasFields(
  entry: Entry,
  { metadata, priority = 0, isInPerson = false }: JoinFields,
): boolean {
  return (
    entry.metadata === metadata &&
    (entry.priority ?? 0) === priority &&
    (entry.isInPerson ?? false) === isInPerson
  );
}
