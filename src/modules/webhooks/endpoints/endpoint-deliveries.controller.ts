import { Controller, Param } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { ParseIdPipe } from '../../../common/pipes/parse-id.pipe.js';
import { DeliveriesService } from '../delivery/deliveries.service.js';
import { DeliveryLogController } from '../delivery/delivery-log.controller.js';
import { PING_EVENT_TYPE } from '../delivery/event-policy.js';
import { serializeEnvelope } from './envelope.js';
import { EndpointsService } from './endpoints.service.js';

const EndpointId = (): ParameterDecorator => Param('id', new ParseIdPipe('endpoint'));

@ApiTags('Webhook endpoints')
@Controller('api/v1/webhook-endpoints/:id')
export class EndpointDeliveriesController extends DeliveryLogController({
  scope: 'webhooks:manage',
  DestinationId: EndpointId,
  operationIdPrefix: 'EndpointDeliveries',
  summaries: {
    list: "List an endpoint's deliveries, newest first",
    replay: 'Send one delivery again',
    recover: 'Send again every delivery since a time that failed or awaits a retry',
    ping: 'Send a ping event, and return the result of the attempt',
  },
  resendErrors: ['endpoint_disabled'],
}) {
  constructor(
    deliveries: DeliveriesService,
    private readonly endpoints: EndpointsService,
  ) {
    super(deliveries);
  }

  protected async buildPingBody(workspaceId: string, endpointId: string): Promise<string> {
    await this.assertExists(workspaceId, endpointId);
    return serializeEnvelope(PING_EVENT_TYPE, workspaceId, { endpoint_id: endpointId }, Date.now());
  }

  protected async assertExists(workspaceId: string, endpointId: string): Promise<void> {
    await this.endpoints.get(workspaceId, endpointId);
  }

  protected override assertCanResend(workspaceId: string, endpointId: string): Promise<void> {
    return this.endpoints.assertEnabled(workspaceId, endpointId);
  }
}
