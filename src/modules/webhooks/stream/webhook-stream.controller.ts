import { Controller, Get, Req, Res } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiProduces, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { RequireScopes } from '../../../common/decorators/access.decorator.js';
import { CurrentWorkspace, getAuthorization } from '../../auth/principal.js';
import { ApiErrors } from '../../../common/decorators/api-errors.decorator.js';
import { SseWriter } from '../../../common/sse-writer.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import { StreamMessageDto } from './dto/stream-message.dto.js';
import { WebhookStreamService } from './webhook-stream.service.js';

/** A subscriber with this many unsent bytes is disconnected. */
const MAX_BUFFERED_BYTES = 4 * 1024 * 1024;

@ApiTags('Webhook endpoints')
@Controller('api/v1/webhook-listener')
export class WebhookStreamController {
  constructor(private readonly stream: WebhookStreamService) {}

  @Get()
  @RequireScopes('webhooks:manage')
  @ApiOperation({
    operationId: 'Listeners_listen',
    summary: "Stream the workspace's webhooks, signed, for `anteroom listen`",
  })
  @ApiErrors('quota_exceeded')
  @ApiProduces('text/event-stream')
  @ApiOkResponse({ type: StreamMessageDto })
  async listen(
    @CurrentWorkspace() workspace: WorkspaceEntity,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const subscriber = await this.stream.addSubscriber(
      workspace.id,
      getAuthorization(request),
      () => new SseWriter(reply.hijack().raw, MAX_BUFFERED_BYTES),
    );
    if (request.socket.destroyed || reply.raw.writableEnded)
      await this.stream.removeSubscriber(subscriber);
    else reply.raw.once('close', () => void this.stream.removeSubscriber(subscriber));
  }
}
