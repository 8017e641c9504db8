import { Body, Controller, Delete, Get, HttpCode, Param, Put, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiParam, ApiTags } from '@nestjs/swagger';
import { SearchQueryDto } from '../../common/dto/search-query.dto.js';
import { RequireScopes } from '../../common/decorators/access.decorator.js';
import { ApiError, assertFound } from '../../common/errors/api-error.js';
import { ApiPageResponse, type Page, mapPage } from '../../common/pagination.js';
import { fromRequest } from '../../common/decorators/parameters.decorator.js';
import { isId } from '../../common/ids.js';
import { FleetsService } from './fleets.service.js';
import { PutPodDto, PodResponseDto, toPodResponse } from './dto/pod.dto.js';
import { ParseHostPipe } from './parse-host.pipe.js';
import { PodsService } from './pods.service.js';
import { Idempotent } from '../../infrastructure/idempotency/idempotent.decorator.js';
import { type ExpectedVersions, IfMatch, IfNoneMatch } from '../../common/versions.js';

/** The `id` path parameter. A fleet key is authorized only for its own fleet. */
function AuthorizedFleetId(): ParameterDecorator {
  return fromRequest(
    ({ params, principal }) => {
      const { id } = params as { id: string };
      if (principal.fleetId !== undefined && principal.fleetId !== id) {
        throw new ApiError('forbidden', 'This key belongs to another fleet.');
      }
      return assertFound(isId(id) ? id : null, 'fleet');
    },
    ApiParam({ name: 'id', type: String }),
  );
}

@ApiTags('Pods')
@RequireScopes('operator', 'fleet')
@Controller('api/v1/admin/fleets/:id/pods')
export class PodsController {
  constructor(
    private readonly fleets: FleetsService,
    private readonly pods: PodsService,
  ) {}

  @Get()
  @ApiOperation({ operationId: 'Pods_list', summary: "List a fleet's pods" })
  @ApiPageResponse(PodResponseDto)
  async list(
    @AuthorizedFleetId() id: string,
    @Query() query: SearchQueryDto,
  ): Promise<Page<PodResponseDto>> {
    return mapPage(await this.pods.list(await this.fleets.getOrThrow(id), query), toPodResponse);
  }

  @Get(':host')
  @ApiOperation({ operationId: 'Pods_read', summary: 'Read a pod' })
  @ApiOkResponse({ type: PodResponseDto })
  async read(
    @AuthorizedFleetId() id: string,
    @Param('host', ParseHostPipe) host: string,
  ): Promise<PodResponseDto> {
    return toPodResponse(await this.pods.getOrThrow(await this.fleets.getOrThrow(id), host));
  }

  @Put(':host')
  @Idempotent({ usesRedis: true })
  @ApiOperation({
    operationId: 'Pods_put',
    summary: 'Add or update a pod, and report its sessions',
  })
  @ApiOkResponse({ type: PodResponseDto })
  async put(
    @AuthorizedFleetId() id: string,
    @Param('host', ParseHostPipe) host: string,
    @Body() body: PutPodDto,
    @IfMatch() expectedVersions: ExpectedVersions,
    @IfNoneMatch() mustBeNew: boolean,
  ): Promise<PodResponseDto> {
    const { pod, sessions } = await this.pods.put(await this.fleets.getOrThrow(id), host, body, {
      expectedVersions,
      mustBeNew,
    });
    return { ...toPodResponse(pod), sessions };
  }

  @Delete(':host')
  @Idempotent({ usesRedis: true })
  @HttpCode(204)
  @ApiOperation({ operationId: 'Pods_remove', summary: 'Remove a pod, and end its sessions' })
  async remove(
    @AuthorizedFleetId() id: string,
    @Param('host', ParseHostPipe) host: string,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<void> {
    await this.pods.remove(await this.fleets.getOrThrow(id), host, expectedVersions);
  }
}
