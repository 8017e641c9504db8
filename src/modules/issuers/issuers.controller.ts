import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ParseIdPipe } from '../../common/pipes/parse-id.pipe.js';
import { omitUndefined } from '../../common/omit-undefined.js';
import { ApiPageResponse, mapPage, type Page } from '../../common/pagination.js';
import { RequireScopes } from '../../common/decorators/access.decorator.js';
import {
  CreateIssuerDto,
  ListIssuersQueryDto,
  UpdateIssuerDto,
  toIssuerFields,
  IssuerResponseDto,
  toIssuerResponse,
} from './dto/issuer.dto.js';
import { type IssuerFilter, IssuersService } from './issuers.service.js';
import { Idempotent } from '../../infrastructure/idempotency/idempotent.decorator.js';
import { type ExpectedVersions, IfMatch } from '../../common/versions.js';

@ApiTags('Issuers')
@RequireScopes('operator')
@Controller('api/v1/admin/issuers')
export class IssuersController {
  constructor(private readonly issuers: IssuersService) {}

  @Post()
  @Idempotent()
  @ApiOperation({
    operationId: 'Issuers_create',
    summary: "Trust an identity provider's id_tokens",
  })
  @ApiCreatedResponse({ type: IssuerResponseDto })
  async create(@Body() body: CreateIssuerDto): Promise<IssuerResponseDto> {
    return toIssuerResponse(await this.issuers.create(toIssuerFields(body)));
  }

  @Get()
  @ApiOperation({ operationId: 'Issuers_list', summary: 'List issuers' })
  @ApiPageResponse(IssuerResponseDto)
  async list(@Query() query: ListIssuersQueryDto): Promise<Page<IssuerResponseDto>> {
    const filter: IssuerFilter = omitUndefined({ accountId: query.account_id });
    return mapPage(await this.issuers.list(filter, query), toIssuerResponse);
  }

  @Get(':id')
  @ApiOperation({ operationId: 'Issuers_read', summary: 'Read an issuer' })
  @ApiOkResponse({ type: IssuerResponseDto })
  async read(@Param('id', new ParseIdPipe('issuer')) id: string): Promise<IssuerResponseDto> {
    return toIssuerResponse(await this.issuers.getOrThrow(id));
  }

  @Patch(':id')
  @Idempotent()
  @ApiOperation({ operationId: 'Issuers_update', summary: 'Change an issuer' })
  @ApiOkResponse({ type: IssuerResponseDto })
  async update(
    @Param('id', new ParseIdPipe('issuer')) id: string,
    @Body() patch: UpdateIssuerDto,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<IssuerResponseDto> {
    return toIssuerResponse(await this.issuers.update(id, toIssuerFields(patch), expectedVersions));
  }

  @Delete(':id')
  @Idempotent()
  @HttpCode(204)
  @ApiOperation({ operationId: 'Issuers_delete', summary: 'Stop trusting an issuer' })
  async delete(
    @Param('id', new ParseIdPipe('issuer')) id: string,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<void> {
    await this.issuers.delete(id, expectedVersions);
  }
}
