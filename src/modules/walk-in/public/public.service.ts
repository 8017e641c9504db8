import { Injectable } from '@nestjs/common';
import { assertFound } from '../../../common/errors/api-error.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import type { JoinClient } from '../../rate-limit/join-client.js';
import { toEntryStatus } from '../entries/dto/entry-response.dto.js';
import { EntriesService } from '../entries/entries.service.js';
import type { IdempotencyContext } from '../entries/idempotency.js';
import { PublicUrlService } from '../public-url.service.js';
import { toJoinFields } from '../queues/dto/join-field.dto.js';
import type { WalkInQueueEntity } from '../queues/walk-in-queue.entity.js';
import { WalkInQueuesService } from '../queues/walk-in-queues.service.js';
import { type Entry, getLabel } from '../store/entry.js';
import { getStartOfDayMs } from '../store/local-time.js';
import { getOpenStatus } from '../store/opening-hours.js';
import { WalkInEntryStore } from '../store/walk-in-entry.store.js';
import {
  type BoardResponseDto,
  type BoardsResponseDto,
  type CustomerResponseDto,
  type PublicQueueResponseDto,
  toCalls,
  toQueueSummary,
} from './dto/public-responses.dto.js';
import { type SelfJoinDto, validateJoinFields } from './dto/self-join.dto.js';
import { type EntryAction, StatusTokenService } from './status-token.service.js';

const BOARD_ROW_COUNT = 12;

/** Serves the public pages. Requests are unauthenticated, so no response includes metadata. */
@Injectable()
export class PublicService {
  constructor(
    private readonly queues: WalkInQueuesService,
    private readonly entries: EntriesService,
    private readonly entryStore: WalkInEntryStore,
    private readonly statusTokens: StatusTokenService,
    private readonly publicUrls: PublicUrlService,
    private readonly clock: ClockService,
  ) {}

  async getQueue(queueId: string): Promise<PublicQueueResponseDto> {
    const queue = await this.getJoinableQueue(queueId);
    const fields = toJoinFields(queue.settings.join_fields);
    return {
      ...toQueueSummary(queue, await this.queues.getOverview(queue), this.clock.nowMs()),
      join_fields: fields.map(({ name }) => name),
      fields,
      join_url: this.publicUrls.getJoinUrl(queueId),
    };
  }

  async join(
    queueId: string,
    body: SelfJoinDto,
    client: JoinClient,
    context: IdempotencyContext,
  ): Promise<CustomerResponseDto> {
    const queue = await this.getJoinableQueue(queueId);
    const metadata = validateJoinFields(toJoinFields(queue.settings.join_fields), body);
    const limit = { id: context.principal.id, perMinute: queue.settings.joins_per_minute };
    const fields = { metadata, isInPerson: body.in_person, joinToken: body.join_token };
    const entry = await this.entries.join(queue, fields, { ...client, limit }, context);
    return this.toResponse(queue, entry);
  }

  async getBoard(queueId: string): Promise<BoardResponseDto> {
    return this.readBoard(await this.queues.getByIdOrThrow(queueId));
  }

  /** Omits unknown queues, so that one deletion does not blank a screen. 404 if all are unknown. */
  async getBoards(queueIds: string[]): Promise<BoardsResponseDto> {
    const found = await Promise.all([...new Set(queueIds)].map((id) => this.queues.findById(id)));
    const queues = found.filter((queue) => queue !== null);
    assertFound(queues[0], 'queue');
    return { queues: await Promise.all(queues.map((queue) => this.readBoard(queue))) };
  }

  getEntry(token: string): Promise<CustomerResponseDto> {
    return this.runOnEntry(token, async (queue, entryId) => {
      const entry = await this.entryStore.getEntry(queue, entryId);
      return entry ? { outcome: 'done', entry } : { outcome: 'no_entry' };
    });
  }

  confirm(token: string): Promise<CustomerResponseDto> {
    return this.runOnEntry(token, (queue, entryId) => this.entryStore.confirm(queue, entryId));
  }

  heartbeat(token: string): Promise<CustomerResponseDto> {
    return this.runOnEntry(token, (queue, entryId) => this.entryStore.heartbeat(queue, entryId));
  }

  async leave(token: string): Promise<void> {
    await this.statusTokens.runOnEntry(token, (queue, entryId) =>
      this.entryStore.leave(queue, entryId, { removedBy: 'customer' }),
    );
  }

  private async runOnEntry(token: string, action: EntryAction): Promise<CustomerResponseDto> {
    const { queue, entry } = await this.statusTokens.runOnEntry(token, action);
    return this.toResponse(queue, entry);
  }

  private async readBoard(queue: WalkInQueueEntity): Promise<BoardResponseDto> {
    const overview = await this.queues.getOverview(queue, BOARD_ROW_COUNT);
    const nowMs = this.clock.nowMs();
    const startOfDayMs = getStartOfDayMs(queue.settings.timezone, nowMs);
    return {
      ...toQueueSummary(queue, overview, nowMs),
      now_serving: toCalls(overview.dequeued, startOfDayMs),
      counters: toCalls(overview.serving, startOfDayMs),
      next: overview.next.map((entry) => entry.number),
      next_labels: overview.next.map(getLabel),
      join_url: this.findJoinUrl(queue),
    };
  }

  private async getJoinableQueue(queueId: string): Promise<WalkInQueueEntity> {
    const queue = await this.queues.getByIdOrThrow(queueId);
    return assertFound(queue.settings.self_join ? queue : null, 'queue');
  }

  private findJoinUrl({ id, settings }: WalkInQueueEntity): string | null {
    return settings.self_join ? this.publicUrls.getJoinUrl(id) : null;
  }

  private toResponse(queue: WalkInQueueEntity, entry: Entry): CustomerResponseDto {
    const { id, settings } = queue;
    const nowMs = this.clock.nowMs();
    const { isOpen, opensAt } = getOpenStatus(settings, nowMs);
    return {
      ...toEntryStatus(id, entry),
      queue_name: settings.name,
      queue_open: isOpen,
      opens_at: opensAt,
      timezone: settings.timezone,
      join_url: this.findJoinUrl(queue),
      status_url: this.publicUrls.getStatusUrl(id, entry.id),
      heartbeat_timeout: entry.isInPerson ? null : settings.heartbeat_timeout,
      server_time: new Date(nowMs).toISOString(),
    };
  }
}
