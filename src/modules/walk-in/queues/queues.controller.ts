import { Body, Controller, Delete, Get, HttpCode, Patch, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { SearchQueryDto } from '../../../common/dto/search-query.dto.js';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import { type Principal, CurrentPrincipal, CurrentWorkspace } from '../../auth/principal.js';
import { ApiPageResponse, type Page } from '../../../common/pagination.js';
import { ApiErrors } from '../../../common/decorators/api-errors.decorator.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import { PublicUrlService } from '../public-url.service.js';
import { WorkspaceQueue } from './workspace-queue.pipe.js';
import { CreateQueueDto, UpdateQueueDto } from './dto/create-queue.dto.js';
import { QueueResponseDto, getQueueVersion } from './dto/queue-response.dto.js';
import type { WalkInQueueEntity } from './walk-in-queue.entity.js';
import { WalkInQueuesService } from './walk-in-queues.service.js';
import { Idempotent } from '../../../infrastructure/idempotency/idempotent.decorator.js';
import { type ExpectedVersions, IfMatch, withCurrentOnConflict } from '../../../common/versions.js';
import { assertFound } from '../../../common/errors/api-error.js';
import { ClockService } from '../../../infrastructure/redis/clock.service.js';
import { getOpenStatus } from '../store/opening-hours.js';

@ApiTags('Walk-in queues')
@RequireScopes('queues:manage')
@Controller('v1/queues')
export class QueuesController {
  constructor(
    private readonly queues: WalkInQueuesService,
    private readonly publicUrls: PublicUrlService,
    private readonly clock: ClockService,
  ) {}

  @Post()
  @Idempotent()
  @ApiOperation({ operationId: 'Queues_create', summary: 'Create a walk-in queue' })
  @ApiErrors('invalid_webhook_url')
  @ApiCreatedResponse({ type: QueueResponseDto })
  async create(
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @CurrentPrincipal() principal: Principal,
    @Body() fields: CreateQueueDto,
  ): Promise<QueueResponseDto> {
    const queue = await this.queues.create(workspace.id, fields);
    // Redis is not queried: a 503 here would hide that the queue was created.
    return this.toResponse(queue, principal, {
      length: 0,
      waitS: queue.settings.typical_service_s,
    });
  }

  @Get()
  @RequireScopes('queues:call')
  @ApiOperation({ operationId: 'Queues_list', summary: 'List walk-in queues' })
  @ApiPageResponse(QueueResponseDto)
  async list(
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @CurrentPrincipal() principal: Principal,
    @Query() paging: SearchQueryDto,
  ): Promise<Page<QueueResponseDto>> {
    const page = await this.queues.list(workspace.id, paging);
    return {
      ...page,
      data: await Promise.all(page.data.map((queue) => this.toResponseWithStats(queue, principal))),
    };
  }

  @Get(':id')
  @RequireScopes('queues:call')
  @ApiOperation({ operationId: 'Queues_read', summary: 'Read a walk-in queue' })
  @ApiOkResponse({ type: QueueResponseDto })
  async get(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @CurrentPrincipal() principal: Principal,
  ): Promise<QueueResponseDto> {
    return this.toResponseWithStats(queue, principal);
  }

  @Patch(':id')
  @Idempotent({ usesRedis: true })
  @ApiOperation({
    operationId: 'Queues_update',
    summary: 'Change the settings of a walk-in queue',
  })
  @ApiErrors('invalid_webhook_url')
  @ApiOkResponse({ type: QueueResponseDto })
  async update(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @CurrentPrincipal() principal: Principal,
    @Body() patch: UpdateQueueDto,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<QueueResponseDto> {
    // Throws if Redis is unavailable, so that a 503 does not follow a committed change.
    await this.queues.getOverview(queue);
    const updated = await withCurrentOnConflict(
      this.queues.update(queue, patch, expectedVersions),
      () => this.readCurrent(queue, principal),
    );
    return this.toResponseWithStats(updated, principal);
  }

  @Delete(':id')
  @Idempotent()
  @HttpCode(204)
  @ApiOperation({
    operationId: 'Queues_delete',
    summary: 'Delete a walk-in queue, with its entries and its delivery log',
  })
  async delete(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @CurrentPrincipal() principal: Principal,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<void> {
    await withCurrentOnConflict(this.queues.delete(queue, expectedVersions), () =>
      this.readCurrent(queue, principal),
    );
  }

  private async readCurrent(
    { id }: WalkInQueueEntity,
    principal: Principal,
  ): Promise<QueueResponseDto> {
    return this.toResponseWithStats(
      assertFound(await this.queues.findUncached(id), 'queue'),
      principal,
    );
  }

  private async toResponseWithStats(
    queue: WalkInQueueEntity,
    principal: Principal,
  ): Promise<QueueResponseDto> {
    return this.toResponse(queue, principal, await this.queues.getOverview(queue));
  }

  private toResponse(
    queue: WalkInQueueEntity,
    principal: Principal,
    stats: { length: number; waitS: number },
  ): QueueResponseDto {
    const { isOpen, opensAt } = getOpenStatus(queue.settings, this.clock.nowMs());
    return {
      id: queue.id,
      workspace_id: queue.workspaceId,
      ...queue.settings,
      webhook_url: principal.scopes.has('queues:manage') ? queue.settings.webhook_url : undefined,
      signs_events: queue.encryptedSecret !== null,
      open_now: isOpen,
      opens_at: opensAt,
      length: stats.length,
      estimated_wait_seconds: stats.waitS,
      join_url: this.publicUrls.getJoinUrl(queue.id),
      board_url: this.publicUrls.getBoardUrl(queue.id),
      created_at: new Date(queue.createdMs).toISOString(),
      version: getQueueVersion(queue),
    };
  }
}
