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
} from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ParseIdPipe } from '../../../common/pipes/parse-id.pipe.js';
import { Public } from '../../../common/decorators/access.decorator.js';
import { ApiErrors } from '../../../common/decorators/api-errors.decorator.js';
import { CurrentJoinClient, type JoinClient } from '../../rate-limit/join-client.js';
import {
  ApiIdempotencyKey,
  CurrentIdempotencyContext,
  type IdempotencyContext,
} from '../entries/idempotency.js';
import {
  BoardResponseDto,
  BoardsResponseDto,
  CustomerResponseDto,
  PublicQueueResponseDto,
} from './dto/public-responses.dto.js';
import { BoardsQueryDto } from './dto/board-query.dto.js';
import { SelfJoinDto } from './dto/self-join.dto.js';
import { PublicService } from './public.service.js';

const NoStore = Header('cache-control', 'no-store');

/** The unauthenticated routes that the join, board and status pages call. */
@ApiTags('Walk-in public pages')
@Public()
@Controller('v1/public')
export class PublicController {
  constructor(private readonly publicService: PublicService) {}

  @Get('queues/:id')
  @NoStore
  @ApiOperation({
    operationId: 'Public_queue',
    summary: 'Read a queue that has `self_join`',
  })
  @ApiOkResponse({ type: PublicQueueResponseDto })
  async getQueue(
    @Param('id', new ParseIdPipe('queue')) id: string,
  ): Promise<PublicQueueResponseDto> {
    return this.publicService.getQueue(id);
  }

  @Post('queues/:id/entries')
  @ApiOperation({ operationId: 'Public_join', summary: 'Join a queue that has `self_join`' })
  @ApiErrors('queue_closed', 'queue_full', 'quota_exceeded', 'rate_limit')
  @ApiIdempotencyKey()
  @ApiCreatedResponse({ type: CustomerResponseDto })
  async join(
    @Param('id', new ParseIdPipe('queue')) id: string,
    @Body() body: SelfJoinDto,
    @CurrentJoinClient() client: JoinClient,
    @CurrentIdempotencyContext() context: IdempotencyContext,
  ): Promise<CustomerResponseDto> {
    return this.publicService.join(id, body, client, context);
  }

  @Get('queues/:id/board')
  @NoStore
  @ApiOperation({
    operationId: 'Public_board',
    summary: 'Read a board: the latest calls and the next entries',
  })
  @ApiOkResponse({ type: BoardResponseDto })
  async getBoard(@Param('id', new ParseIdPipe('queue')) id: string): Promise<BoardResponseDto> {
    return this.publicService.getBoard(id);
  }

  @Get('boards')
  @NoStore
  @ApiOperation({ operationId: 'Public_boards', summary: 'Read the boards of several queues' })
  @ApiErrors('not_found')
  @ApiOkResponse({ type: BoardsResponseDto })
  async getBoards(@Query() { queues }: BoardsQueryDto): Promise<BoardsResponseDto> {
    return this.publicService.getBoards(queues.split(/, ?/));
  }

  @Get('entries/:token')
  @NoStore
  @ApiOperation({
    operationId: 'Public_see',
    summary: 'Read the entry of a status token, without a heartbeat',
  })
  @ApiOkResponse({ type: CustomerResponseDto })
  async getEntry(@Param('token') token: string): Promise<CustomerResponseDto> {
    return this.publicService.getEntry(token);
  }

  @Post('entries/:token/confirm')
  @HttpCode(200)
  @ApiOperation({ operationId: 'Public_confirm', summary: 'Confirm the entry of a status token' })
  @ApiErrors('not_confirmable', 'gone')
  @ApiOkResponse({ type: CustomerResponseDto })
  async confirm(@Param('token') token: string): Promise<CustomerResponseDto> {
    return this.publicService.confirm(token);
  }

  @Post('entries/:token/heartbeat')
  @HttpCode(200)
  @ApiOperation({
    operationId: 'Public_heartbeat',
    summary: 'Record a heartbeat for the entry of a status token',
  })
  @ApiErrors('gone')
  @ApiOkResponse({ type: CustomerResponseDto })
  async heartbeat(@Param('token') token: string): Promise<CustomerResponseDto> {
    return this.publicService.heartbeat(token);
  }

  @Delete('entries/:token')
  @HttpCode(204)
  @ApiOperation({
    operationId: 'Public_leave',
    summary: 'Remove the entry of a status token from its queue',
  })
  async leave(@Param('token') token: string): Promise<void> {
    await this.publicService.leave(token);
  }
}
