import {
  Body,
  Controller,
  Delete,
  Get,
  Header,
  HttpCode,
  Param,
  Post,
  Query,
  Req,
  Res,
  UseFilters,
} from '@nestjs/common';
import {
  ApiCreatedResponse,
  ApiNoContentResponse,
  ApiOkResponse,
  ApiOperation,
  ApiTags,
} from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ParseIdPipe } from '../../../common/pipes/parse-id.pipe.js';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import { type ExpectedVersions, IfMatch } from '../../../common/versions.js';
import { ApiPageResponse, serializePage } from '../../../common/pagination.js';
import { ApiErrors } from '../../../common/decorators/api-errors.decorator.js';
import { CurrentJoinClient, type JoinClient } from '../../rate-limit/join-client.js';
import type { Entry } from '../store/entry.js';
import { PublicUrlService } from '../public-url.service.js';
import { WorkspaceQueue } from '../queues/workspace-queue.pipe.js';
import type { WalkInQueueEntity } from '../queues/walk-in-queue.entity.js';
import { extractRawMetadata } from '../raw-json.js';
import {
  CompleteEntryDto,
  DequeueEntryDto,
  CreateEntryDto,
  RequeueEntryDto,
  TransferEntryDto,
} from './dto/entry-requests.dto.js';
import { ListEntriesQueryDto, RemoveEntryQueryDto } from './dto/entry-queries.dto.js';
import {
  serializeEntry,
  EntryResponseDto,
  ServingEntriesResponseDto,
} from './dto/entry-response.dto.js';
import { EntriesService } from './entries.service.js';
import {
  ApiIdempotencyKey,
  CurrentIdempotencyContext,
  type IdempotencyContext,
  toActionGuards,
} from './idempotency.js';
import { EntryConflictFilter } from './entry-conflict.filter.js';
import { TransfersService } from './transfers.service.js';

const JsonContentType = Header('content-type', 'application/json; charset=utf-8');
const EntryId = (): ParameterDecorator => Param('entry_id', new ParseIdPipe('entry'));

@ApiTags('Walk-in entries')
@RequireScopes('queues:call')
@UseFilters(EntryConflictFilter)
@Controller('v1/queues/:id')
export class EntriesController {
  constructor(
    private readonly entries: EntriesService,
    private readonly transfers: TransfersService,
    private readonly publicUrls: PublicUrlService,
  ) {}

  @Post('entries')
  @RequireScopes('queues:join')
  @JsonContentType
  @ApiOperation({ operationId: 'Entries_join', summary: 'Add an entry to a queue' })
  @ApiErrors('queue_closed', 'queue_full', 'quota_exceeded', 'rate_limit', 'priority_not_allowed')
  @ApiIdempotencyKey()
  @ApiCreatedResponse({ type: EntryResponseDto })
  async join(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @Body() body: CreateEntryDto,
    @CurrentJoinClient() client: JoinClient,
    @CurrentIdempotencyContext() context: IdempotencyContext,
    @Req() request: FastifyRequest,
  ): Promise<string> {
    const fields = {
      metadata: extractRawMetadata(request.bodyText),
      priority: body.priority,
      isInPerson: body.in_person,
      joinToken: body.join_token,
    };
    return this.serializeResponse(queue, await this.entries.join(queue, fields, client, context));
  }

  @Get('entries')
  @JsonContentType
  @ApiOperation({
    operationId: 'Entries_list',
    summary: 'List queued entries in order, or finished entries newest first',
  })
  @ApiPageResponse(EntryResponseDto)
  async list(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @Query() query: ListEntriesQueryDto,
  ): Promise<string> {
    const page = await this.entries.list(queue, query);
    return serializePage(page, (entry) => this.serializeResponse(queue, entry));
  }

  @Get('counters')
  @JsonContentType
  @ApiOperation({
    operationId: 'Entries_counters',
    summary: "List each counter's current entry, newest call first",
  })
  @ApiOkResponse({ type: ServingEntriesResponseDto })
  async listServing(@WorkspaceQueue() queue: WalkInQueueEntity): Promise<string> {
    const entries = await this.entries.listServing(queue);
    return `{"data":[${entries.map((entry) => this.serializeResponse(queue, entry)).join()}]}`;
  }

  @Get('entries/:entry_id')
  @JsonContentType
  @ApiOperation({ operationId: 'Entries_read', summary: 'Read an entry' })
  @ApiOkResponse({ type: EntryResponseDto })
  async get(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @EntryId() entryId: string,
  ): Promise<string> {
    return this.serializeResponse(queue, await this.entries.getOrThrow(queue, entryId));
  }

  @Delete('entries/:entry_id')
  @HttpCode(204)
  @ApiIdempotencyKey()
  @ApiErrors('conflict')
  @ApiOperation({ operationId: 'Entries_remove', summary: 'Remove an entry from its queue' })
  async remove(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @EntryId() entryId: string,
    @Query() { erase }: RemoveEntryQueryDto,
    @CurrentIdempotencyContext() context: IdempotencyContext,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<void> {
    await this.entries.remove(queue, entryId, erase, { ...context, expectedVersions });
  }

  @Post('entries/:entry_id/requeue')
  @HttpCode(200)
  @JsonContentType
  @ApiOperation({
    operationId: 'Entries_requeue',
    summary: 'Requeue a dequeued or expired entry, or move a queued one',
  })
  @ApiIdempotencyKey()
  @ApiErrors('gone', 'queue_full', 'conflict')
  @ApiOkResponse({ type: EntryResponseDto })
  async requeue(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @EntryId() entryId: string,
    @Body() body: RequeueEntryDto,
    @CurrentIdempotencyContext() context: IdempotencyContext,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<string> {
    const entry = await this.entries.requeue(queue, entryId, body, {
      ...context,
      expectedVersions,
    });
    return this.serializeResponse(queue, entry);
  }

  @Post('entries/:entry_id/recall')
  @HttpCode(200)
  @JsonContentType
  @ApiOperation({ operationId: 'Entries_recall', summary: 'Announce a call again' })
  @ApiIdempotencyKey()
  @ApiErrors('conflict')
  @ApiOkResponse({ type: EntryResponseDto })
  async recall(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @EntryId() entryId: string,
    @CurrentIdempotencyContext() context: IdempotencyContext,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<string> {
    const entry = await this.entries.recall(queue, entryId, { ...context, expectedVersions });
    return this.serializeResponse(queue, entry);
  }

  @Post('entries/:entry_id/complete')
  @HttpCode(200)
  @JsonContentType
  @ApiOperation({ operationId: 'Entries_complete', summary: 'Record how a call ended' })
  @ApiIdempotencyKey()
  @ApiErrors('conflict')
  @ApiOkResponse({ type: EntryResponseDto })
  async complete(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @EntryId() entryId: string,
    @Body() body: CompleteEntryDto,
    @CurrentIdempotencyContext() context: IdempotencyContext,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<string> {
    const entry = await this.entries.complete(queue, entryId, body, {
      ...context,
      expectedVersions,
    });
    return this.serializeResponse(queue, entry);
  }

  @Post('entries/:entry_id/transfer')
  @JsonContentType
  @ApiOperation({
    operationId: 'Entries_transfer',
    summary: 'Move a queued or called entry to another queue',
  })
  @ApiIdempotencyKey()
  @ApiErrors('gone', 'queue_closed', 'queue_full', 'quota_exceeded', 'conflict')
  @ApiCreatedResponse({ type: EntryResponseDto })
  async transfer(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @EntryId() entryId: string,
    @Body() { queue_id: targetId, to }: TransferEntryDto,
    @CurrentIdempotencyContext() context: IdempotencyContext,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<string> {
    const guards = toActionGuards({ ...context, expectedVersions }, 'transfer', entryId);
    const entry = await this.transfers.transfer(queue, entryId, { targetId, to }, guards);
    return this.serializeResponse({ id: targetId }, entry);
  }

  @Post('entries/:entry_id/heartbeat')
  @HttpCode(200)
  @JsonContentType
  @ApiOperation({ operationId: 'Entries_heartbeat', summary: 'Record a heartbeat for an entry' })
  @ApiErrors('gone')
  @ApiOkResponse({ type: EntryResponseDto })
  async heartbeat(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @EntryId() entryId: string,
  ): Promise<string> {
    return this.serializeResponse(queue, await this.entries.heartbeat(queue, entryId));
  }

  @Post('entries/:entry_id/confirm')
  @HttpCode(200)
  @JsonContentType
  @ApiOperation({
    operationId: 'Entries_confirm',
    summary: 'Confirm an entry in `confirmation_required`',
  })
  @ApiErrors('not_confirmable', 'gone', 'conflict')
  @ApiOkResponse({ type: EntryResponseDto })
  async confirm(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @EntryId() entryId: string,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<string> {
    const entry = await this.entries.confirm(queue, entryId, expectedVersions);
    return this.serializeResponse(queue, entry);
  }

  @Post('dequeue')
  @HttpCode(200)
  @JsonContentType
  @ApiOperation({
    operationId: 'Entries_dequeue',
    summary: 'Dequeue the first entry, or `entry_id`',
  })
  @ApiIdempotencyKey()
  @ApiErrors('gone', 'conflict')
  @ApiOkResponse({ type: EntryResponseDto })
  @ApiNoContentResponse({ description: 'The queue is empty.' })
  async dequeue(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @Body() body: DequeueEntryDto,
    @CurrentIdempotencyContext() context: IdempotencyContext,
    @IfMatch() expectedVersions: ExpectedVersions,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string | undefined> {
    const entry = await this.entries.dequeue(queue, body, { ...context, expectedVersions });
    if (!entry) reply.status(204);
    return entry && this.serializeResponse(queue, entry);
  }

  private serializeResponse(queue: { id: string }, entry: Entry): string {
    return serializeEntry(queue.id, entry, this.publicUrls.getStatusUrl(queue.id, entry.id));
  }
}
