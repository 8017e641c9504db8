import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ParseIdPipe } from '../../common/pipes/parse-id.pipe.js';
import { omitUndefined } from '../../common/omit-undefined.js';
import { ApiPageResponse, mapPage, type Page } from '../../common/pagination.js';
import { RequireScopes } from '../../common/decorators/access.decorator.js';
import {
  IssuedApiKeyResponseDto,
  CreateApiKeyDto,
  ListApiKeysQueryDto,
  UpdateApiKeyDto,
  ApiKeyResponseDto,
  toNewKey,
  toIssuedApiKeyResponse,
  toApiKeyResponse,
} from './dto/api-key.dto.js';
import { ApiKeysService, type KeyAuthorizer, type KeyFilter } from './api-keys.service.js';
import { Idempotent } from '../../infrastructure/idempotency/idempotent.decorator.js';
import { type ExpectedVersions, IfMatch } from '../../common/versions.js';
import { CurrentPrincipal, type Principal } from '../auth/principal.js';
import { assertExpiresWithCaller } from './key-expiry.js';

@ApiTags('Keys')
@RequireScopes('operator')
@Controller('api/v1/admin/keys')
export class AdminKeysController {
  constructor(private readonly keys: ApiKeysService) {}

  @Post()
  @Idempotent()
  @ApiOperation({
    operationId: 'AdminKeys_create',
    summary: 'Create a key for any workspace, account or fleet, or an operator key',
  })
  @ApiCreatedResponse({ type: IssuedApiKeyResponseDto })
  async create(
    @CurrentPrincipal() principal: Principal,
    @Body() body: CreateApiKeyDto,
  ): Promise<IssuedApiKeyResponseDto> {
    return toIssuedApiKeyResponse(
      await this.keys.create(toNewKey(body), createAuthorizer(principal)),
    );
  }

  @Get()
  @ApiOperation({ operationId: 'AdminKeys_list', summary: 'List all keys' })
  @ApiPageResponse(ApiKeyResponseDto)
  async list(@Query() query: ListApiKeysQueryDto): Promise<Page<ApiKeyResponseDto>> {
    const filter: KeyFilter = omitUndefined({
      kind: query.kind,
      workspaceId: query.workspace_id,
      accountId: query.account_id,
      fleetId: query.fleet_id,
    });
    const page =
      query.include === 'account_keys'
        ? this.keys.listWithAccountKeys(filter, query)
        : this.keys.list(filter, query);
    return mapPage(await page, toApiKeyResponse);
  }

  @Get(':id')
  @ApiOperation({ operationId: 'AdminKeys_read', summary: 'Read any key' })
  @ApiOkResponse({ type: ApiKeyResponseDto })
  async read(@Param('id', new ParseIdPipe('key')) id: string): Promise<ApiKeyResponseDto> {
    return toApiKeyResponse(await this.keys.getOrThrow({}, id));
  }

  @Patch(':id')
  @Idempotent()
  @ApiOperation({ operationId: 'AdminKeys_update', summary: 'Change any key' })
  @ApiOkResponse({ type: ApiKeyResponseDto })
  async update(
    @CurrentPrincipal() principal: Principal,
    @Param('id', new ParseIdPipe('key')) id: string,
    @Body() patch: UpdateApiKeyDto,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<ApiKeyResponseDto> {
    return toApiKeyResponse(
      await this.keys.update({}, id, patch, expectedVersions, createAuthorizer(principal)),
    );
  }

  @Delete(':id')
  @Idempotent()
  @HttpCode(204)
  @ApiOperation({ operationId: 'AdminKeys_revoke', summary: 'Revoke any key' })
  async revoke(
    @Param('id', new ParseIdPipe('key')) id: string,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<void> {
    await this.keys.revoke({}, id, expectedVersions);
  }
}

function createAuthorizer(principal: Principal): KeyAuthorizer {
  return {
    assertCanGrant: (key) => {
      if (key.scopes.includes('operator')) assertExpiresWithCaller(principal, key);
    },
  };
}
