import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { SearchQueryDto } from '../../common/dto/search-query.dto.js';
import { ParseIdPipe } from '../../common/pipes/parse-id.pipe.js';
import { RequireScopes } from '../../common/decorators/access.decorator.js';
import { ApiPageResponse, mapPage, type Page } from '../../common/pagination.js';
import { AccountsService } from './accounts.service.js';
import {
  CreateAccountDto,
  UpdateAccountDto,
  AccountResponseDto,
  toAccountResponse,
} from './dto/account.dto.js';
import { Idempotent } from '../../infrastructure/idempotency/idempotent.decorator.js';
import { type ExpectedVersions, IfMatch } from '../../common/versions.js';

@ApiTags('Accounts')
@RequireScopes('operator')
@Controller('api/v1/admin/accounts')
export class AccountsController {
  constructor(private readonly accounts: AccountsService) {}

  @Post()
  @Idempotent()
  @ApiOperation({ operationId: 'Accounts_create', summary: 'Create an account' })
  @ApiCreatedResponse({ type: AccountResponseDto })
  async create(@Body() body: CreateAccountDto): Promise<AccountResponseDto> {
    return toAccountResponse(await this.accounts.create(body.name));
  }

  @Get()
  @ApiOperation({ operationId: 'Accounts_list', summary: 'List accounts' })
  @ApiPageResponse(AccountResponseDto)
  async list(@Query() page: SearchQueryDto): Promise<Page<AccountResponseDto>> {
    return mapPage(await this.accounts.list(page), toAccountResponse);
  }

  @Get(':id')
  @ApiOperation({ operationId: 'Accounts_read', summary: 'Read an account' })
  @ApiOkResponse({ type: AccountResponseDto })
  async read(@Param('id', new ParseIdPipe('account')) id: string): Promise<AccountResponseDto> {
    return toAccountResponse(await this.accounts.getOrThrow(id));
  }

  @Patch(':id')
  @Idempotent()
  @ApiOperation({ operationId: 'Accounts_update', summary: 'Rename an account' })
  @ApiOkResponse({ type: AccountResponseDto })
  async update(
    @Param('id', new ParseIdPipe('account')) id: string,
    @Body() patch: UpdateAccountDto,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<AccountResponseDto> {
    return toAccountResponse(await this.accounts.update(id, patch, expectedVersions));
  }

  @Delete(':id')
  @Idempotent()
  @HttpCode(204)
  @ApiOperation({
    operationId: 'Accounts_delete',
    summary: 'Delete an account, with its workspaces, keys and issuers',
  })
  async delete(
    @Param('id', new ParseIdPipe('account')) id: string,
    @IfMatch() expectedVersions: ExpectedVersions,
  ): Promise<void> {
    await this.accounts.delete(id, expectedVersions);
  }
}
