import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { SearchQueryDto } from '../../common/dto/search-query.dto.js';
import { ParseIdPipe } from '../../common/pipes/parse-id.pipe.js';
import { RequireScopes } from '../../common/decorators/access.decorator.js';
import type { FleetEntity } from '../fleet-config/fleet.entity.js';
import { ApiPageResponse, type Page } from '../../common/pagination.js';
import { ApiErrors } from '../../common/decorators/api-errors.decorator.js';
import {
  DrainFleetDto,
  DrainResponseDto,
  CreateFleetDto,
  UpdateFleetDto,
  FleetResponseDto,
  toFleetResponse,
  DrainFleetQueryDto,
  getNewFleetStats,
} from './dto/fleet.dto.js';
import { FleetsService } from './fleets.service.js';
import { Idempotent } from '../../infrastructure/idempotency/idempotent.decorator.js';
import { type ExpectedVersions, IfMatch, withCurrentOnConflict } from '../../common/versions.js';

@ApiTags('Fleets')
@RequireScopes('operator')
@Controller('api/v1/admin/fleets')
export class FleetsController {
  constructor(private readonly fleets: FleetsService) {}

  @Post()
  @Idempotent()
  @ApiOperation({ operationId: 'Fleets_create', summary: 'Create a fleet' })
  @ApiCreatedResponse({ type: FleetResponseDto })
  async create(@Body() body: CreateFleetDto): Promise<FleetResponseDto> {
    const fleet = await this.fleets.create(body);
    return toFleetResponse(fleet, getNewFleetStats(fleet));
  }

  @Get()
  @RequireScopes('operator', 'metrics:read')
  @ApiOperation({ operationId: 'Fleets_list', summary: 'List fleets' })
  @ApiPageResponse(FleetResponseDto)
  async list(@Query() query: SearchQueryDto): Promise<Page<FleetResponseDto>> {
    const page = await this.fleets.list(query);
    return {
      ...page,
      data: await Promise.all(page.data.map((fleet) => this.toResponseWithStats(fleet))),
    };
  }

  @Get(':id')
  @RequireScopes('operator', 'metrics:read')
  @ApiOperation({
    operationId: 'Fleets_read',
    summary: 'Read a fleet, with its seat and queue statistics',
  })
  @ApiOkResponse({ type: FleetResponseDto })
  async read(@Param('id', new ParseIdPipe('fleet')) id: string): Promise<FleetResponseDto> {
    return this.toResponseWithStats(await this.fleets.getOrThrow(id));
  }

  @Patch(':id')
  @Idempotent({ usesRedis: true })
  @ApiOperation({
    operationId: 'Fleets_update',
    summary: 'Change a fleet while its queue is active',
  })
  @ApiOkResponse({ type: FleetResponseDto })
  async update(
    @Param('id', new ParseIdPipe('fleet')) id: string,
    @Body() patch: UpdateFleetDto,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<FleetResponseDto> {
    // Throws if Redis is unavailable, so that a 503 does not follow a committed change.
    await this.read(id);
    const update = this.fleets.update(id, patch, expectedVersions);
    return this.toResponseWithStats(
      await withCurrentOnConflict(update, () => this.readCurrent(id)),
    );
  }

  @Delete(':id')
  @Idempotent()
  @HttpCode(204)
  @ApiOperation({
    operationId: 'Fleets_delete',
    summary: 'Delete a fleet that no workspace uses',
  })
  @ApiErrors('in_use')
  async delete(
    @Param('id', new ParseIdPipe('fleet')) id: string,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<void> {
    await withCurrentOnConflict(this.fleets.delete(id, expectedVersions), () =>
      this.readCurrent(id),
    );
  }

  @Post(':id/drain')
  @Idempotent({ usesRedis: true })
  @HttpCode(200)
  @ApiOperation({ operationId: 'Fleets_drain', summary: 'Drop every ticket; sessions continue' })
  @ApiOkResponse({ type: DrainResponseDto })
  async drain(
    @Param('id', new ParseIdPipe('fleet')) id: string,
    @Query() query: DrainFleetQueryDto,
    @Body() body: DrainFleetDto,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<DrainResponseDto> {
    const drain = this.fleets.drain(id, body.workspace_id ?? query.workspace_id, expectedVersions);
    return { dropped: await withCurrentOnConflict(drain, () => this.readCurrent(id)) };
  }

  private async readCurrent(id: string): Promise<FleetResponseDto> {
    return this.toResponseWithStats(await this.fleets.getUncachedOrThrow(id));
  }

  private async toResponseWithStats(fleet: FleetEntity): Promise<FleetResponseDto> {
    return toFleetResponse(fleet, await this.fleets.getStats(fleet));
  }
}
