import { Controller } from '@nestjs/common';
import { ApiParam, ApiTags } from '@nestjs/swagger';
import { fromRequest } from '../../../common/decorators/parameters.decorator.js';
import { ApiError, assertFound } from '../../../common/errors/api-error.js';
import { ParseIdPipe } from '../../../common/pipes/parse-id.pipe.js';
import { DeliveriesService } from '../../webhooks/delivery/deliveries.service.js';
import { DeliveryLogController } from '../../webhooks/delivery/delivery-log.controller.js';
import { PING_EVENT_TYPE } from '../../webhooks/delivery/event-policy.js';
import { formatIsoSeconds } from '../time-format.js';
import { WalkInQueuesService } from '../queues/walk-in-queues.service.js';

/**
 * Unlike `@Param`, this documents `id` after `delivery_id`. Generated clients take their arguments
 * in the documented order, so it must not change.
 */
function QueueId(): ParameterDecorator {
  const pipe = new ParseIdPipe('queue');
  return fromRequest(
    ({ params }) => pipe.transform((params as { id: string }).id),
    ApiParam({ name: 'id', type: String }),
  );
}

@ApiTags('Walk-in queues')
@Controller('v1/queues/:id')
export class QueueDeliveriesController extends DeliveryLogController({
  scope: 'queues:manage',
  DestinationId: QueueId,
  operationIdPrefix: 'QueueDeliveries',
  summaries: {
    list: "List a queue's deliveries, newest first",
    replay: "Send one of a queue's deliveries again",
    recover: "Send again each of a queue's deliveries since a time that failed or awaits a retry",
    ping: "Send a ping event to a queue's webhook_url, and return the result of the attempt",
  },
  pingErrors: ['not_subscribed'],
}) {
  constructor(
    deliveries: DeliveriesService,
    private readonly queues: WalkInQueuesService,
  ) {
    super(deliveries);
  }

  protected async assertExists(workspaceId: string, queueId: string): Promise<void> {
    assertFound(await this.queues.find(workspaceId, queueId), 'queue');
  }

  protected async buildPingBody(workspaceId: string, queueId: string): Promise<string> {
    const { settings } = assertFound(await this.queues.find(workspaceId, queueId), 'queue');
    if (!settings.webhook_url)
      throw new ApiError('not_subscribed', 'The queue has no webhook_url.');
    return JSON.stringify({
      event: PING_EVENT_TYPE,
      queue_id: queueId,
      occurred_at: formatIsoSeconds(Date.now()),
    });
  }
}
