import { Readable } from 'node:stream';
import { applyDecorators, Controller, Get, Query, type StreamableFile } from '@nestjs/common';
import {
  ApiExtraModels,
  ApiOkResponse,
  ApiOperation,
  ApiTags,
  getSchemaPath,
} from '@nestjs/swagger';
import { createCsvFile } from '../../../common/csv.js';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import { type OwnerFilter, toOwnerFilter } from '../../../common/dto/operator-filter.dto.js';
import { createPageDto, mapPage, type Page } from '../../../common/pagination.js';
import { CurrentWorkspace } from '../../auth/principal.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import {
  AdminUsageQueryDto,
  getCsvColumns,
  toUsageResponse,
  UsageQueryDto,
  UsageResponseDto,
} from './dto/usage.dto.js';
import { UsageService } from './usage.service.js';

type UsageResponse = Page<UsageResponseDto> | StreamableFile;

const UsagePageDto = createPageDto(UsageResponseDto);

function ApiUsageResponse(): MethodDecorator {
  return applyDecorators(
    ApiExtraModels(UsagePageDto),
    ApiOkResponse({
      description: 'The intervals with any usage that start in the range, oldest first.',
      content: {
        'application/json': { schema: { $ref: getSchemaPath(UsagePageDto) } },
        'text/csv': { schema: { type: 'string' } },
      },
    }),
  );
}

@ApiTags('History and usage')
@Controller('api/v1')
export class UsageController {
  constructor(private readonly usage: UsageService) {}

  @Get('usage')
  @RequireScopes('sessions:write')
  @ApiOperation({ operationId: 'Usage_list', summary: "List or export the workspace's usage" })
  @ApiUsageResponse()
  listOwn(
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Query() query: UsageQueryDto,
  ): Promise<UsageResponse> {
    return this.buildResponse({ workspaceId: workspace.id }, query);
  }

  @Get('admin/usage')
  @RequireScopes('operator', 'metrics:read')
  @ApiOperation({
    operationId: 'AdminUsage_list',
    summary: 'List or export usage by workspace or by fleet',
  })
  @ApiUsageResponse()
  listAll(@Query() query: AdminUsageQueryDto): Promise<UsageResponse> {
    return this.buildResponse(toOwnerFilter(query), query);
  }

  private async buildResponse(
    owner: OwnerFilter,
    query: AdminUsageQueryDto,
  ): Promise<UsageResponse> {
    if (query.format !== 'csv')
      return mapPage(await this.usage.list(owner, query), toUsageResponse);
    const rows = Readable.from(this.usage.streamRows(owner, query)).map(toUsageResponse);
    return createCsvFile<UsageResponseDto>(
      'usage.csv',
      getCsvColumns(query.group_by ?? 'workspace'),
      rows,
    );
  }
}
