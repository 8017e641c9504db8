import { Body, Get, Header, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiAcceptedResponse, ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import { RequireScopes, type Scope } from '../../../common/decorators/access.decorator.js';
import { ApiErrors } from '../../../common/decorators/api-errors.decorator.js';
import type { ErrorCode } from '../../../common/errors/api-error.js';
import { ApiPageResponse } from '../../../common/pagination.js';
import { ParseIdPipe } from '../../../common/pipes/parse-id.pipe.js';
import { Idempotent } from '../../../infrastructure/idempotency/idempotent.decorator.js';
import { CurrentWorkspace } from '../../auth/principal.js';
import type { WorkspaceEntity } from '../../workspaces/workspace.entity.js';
import type { DeliveriesService } from './deliveries.service.js';
import {
  DeliveryResponseDto,
  ListDeliveriesQueryDto,
  PingResponseDto,
} from './dto/delivery.dto.js';
import { RecoverDeliveriesDto, RecoveryResponseDto } from './dto/recover-deliveries.dto.js';

interface DeliveryLogRouteOptions {
  /** Required by these routes. A subclass's `@RequireScopes` does not apply to inherited methods. */
  scope: Scope;
  /** Reads, validates and documents the path's `:id`. */
  DestinationId: () => ParameterDecorator;
  operationIdPrefix: string;
  summaries: { list: string; replay: string; recover: string; ping: string };
  /** The error codes that `assertCanResend` adds, for the OpenAPI document. */
  resendErrors?: ErrorCode[];
  /** The error codes that `buildPingBody` adds. */
  pingErrors?: ErrorCode[];
}

/** The checks that each kind of destination supplies to the delivery-log routes. */
abstract class DestinationChecks {
  /** Throws 404 unless the destination belongs to the workspace. */
  protected abstract assertExists(workspaceId: string, destinationId: string): Promise<void>;

  /** Returns the body of a test ping. Throws if the destination cannot be pinged. */
  protected abstract buildPingBody(workspaceId: string, destinationId: string): Promise<string>;

  /** Throws unless the destination's deliveries may be replayed or recovered. */
  protected assertCanResend(workspaceId: string, destinationId: string): Promise<void> {
    return this.assertExists(workspaceId, destinationId);
  }
}

/**
 * Creates a base class with the list, replay, recover and test routes, for a controller whose path has a
 * destination's `:id`. It is a mixin because each subclass has its own operation ids.
 */
export function DeliveryLogController({
  scope,
  DestinationId,
  operationIdPrefix,
  summaries,
  resendErrors = [],
  pingErrors = [],
}: DeliveryLogRouteOptions): abstract new (deliveries: DeliveriesService) => DestinationChecks {
  @RequireScopes(scope)
  abstract class DeliveryLogRoutes extends DestinationChecks {
    constructor(private readonly deliveries: DeliveriesService) {
      super();
    }

    @Get('deliveries')
    @Header('content-type', 'application/json; charset=utf-8')
    @ApiOperation({ operationId: `${operationIdPrefix}_list`, summary: summaries.list })
    @ApiPageResponse(DeliveryResponseDto)
    async list(
      @CurrentWorkspace() workspace: WorkspaceEntity,
      @DestinationId() id: string,
      @Query() query: ListDeliveriesQueryDto,
    ): Promise<string> {
      await this.assertExists(workspace.id, id);
      return this.deliveries.listAsJson(id, query);
    }

    @Post('deliveries/:delivery_id/replay')
    @Idempotent({ usesRedis: true })
    @HttpCode(202)
    @ApiOperation({ operationId: `${operationIdPrefix}_replay`, summary: summaries.replay })
    @ApiErrors('not_subscribed', ...resendErrors)
    @ApiAcceptedResponse()
    async replay(
      @CurrentWorkspace() workspace: WorkspaceEntity,
      @DestinationId() id: string,
      @Param('delivery_id', new ParseIdPipe('delivery')) deliveryId: string,
    ): Promise<void> {
      await this.assertCanResend(workspace.id, id);
      await this.deliveries.replay(workspace.id, id, deliveryId);
    }

    @Post('recover')
    @Idempotent({ usesRedis: true })
    @HttpCode(202)
    @ApiOperation({ operationId: `${operationIdPrefix}_recover`, summary: summaries.recover })
    @ApiErrors(...resendErrors)
    @ApiAcceptedResponse({ type: RecoveryResponseDto })
    async recover(
      @CurrentWorkspace() workspace: WorkspaceEntity,
      @DestinationId() id: string,
      @Body() { since }: RecoverDeliveriesDto,
    ): Promise<RecoveryResponseDto> {
      await this.assertCanResend(workspace.id, id);
      return { count: await this.deliveries.recover(workspace.id, id, Date.parse(since)) };
    }

    @Post('test')
    @Idempotent({ usesRedis: true })
    @HttpCode(200)
    @ApiOperation({ operationId: `${operationIdPrefix}_ping`, summary: summaries.ping })
    @ApiErrors('rate_limit', ...pingErrors)
    @ApiOkResponse({ type: PingResponseDto })
    async ping(
      @CurrentWorkspace() workspace: WorkspaceEntity,
      @DestinationId() id: string,
    ): Promise<PingResponseDto> {
      return this.deliveries.sendPing(workspace.id, id, await this.buildPingBody(workspace.id, id));
    }
  }
  return DeliveryLogRoutes;
}
