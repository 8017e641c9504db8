import { Controller, Get, Query, type StreamableFile } from '@nestjs/common';
import {
  ApiExtraModels,
  ApiOkResponse,
  ApiOperation,
  ApiTags,
  getSchemaPath,
} from '@nestjs/swagger';
import { createCsvFile } from '../../../common/csv.js';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import type { WalkInQueueEntity } from '../queues/walk-in-queue.entity.js';
import { WorkspaceQueue } from '../queues/workspace-queue.pipe.js';
import { ReportQueryDto, ReportResponseDto } from './dto/report.dto.js';
import { CSV_COLUMNS, ReportsService } from './reports.service.js';

@ApiTags('Walk-in queues')
@RequireScopes('queues:manage')
@Controller('v1/queues/:id/report')
export class ReportsController {
  constructor(private readonly reports: ReportsService) {}

  @Get()
  @ApiOperation({
    operationId: 'Queues_report',
    summary: 'Report on the entries that joined in a time range',
  })
  @ApiExtraModels(ReportResponseDto)
  @ApiOkResponse({
    description: 'With `format=csv`, one row for each entry.',
    content: {
      'application/json': { schema: { $ref: getSchemaPath(ReportResponseDto) } },
      'text/csv': { schema: { type: 'string' } },
    },
  })
  async get(
    @WorkspaceQueue() queue: WalkInQueueEntity,
    @Query() query: ReportQueryDto,
  ): Promise<ReportResponseDto | StreamableFile> {
    if (query.format !== 'csv') return this.reports.getReport(queue, query);
    return createCsvFile(
      `${queue.id}.csv`,
      CSV_COLUMNS,
      await this.reports.getCsvRows(queue, query),
    );
  }
}
