import type { VNode } from 'preact';
import type { QueueResponseDto } from '../../../../src/modules/walk-in/queues/dto/queue-response.dto.js';
import { DescriptionList, Tags } from '../ui/badges.js';
import { Panel } from '../ui/headings.js';
import { EmptyState } from '../ui/states.js';
import { DeliveryLog } from '../webhooks/delivery-log.js';
import { PingButton } from '../webhooks/ping-button.js';

export function QueueDeliveries({ queue, path }: { queue: QueueResponseDto; path: string }): VNode {
  return (
    <>
      <Panel title="Webhook" toolbar={queue.webhook_url && <PingButton ownerPath={path} />}>
        {queue.webhook_url ? (
          <DescriptionList
            items={{
              URL: <code>{queue.webhook_url}</code>,
              Secret: queue.signs_events
                ? 'Set: events are signed'
                : 'Not set: events are not signed',
              Events: <Tags items={queue.on_events} />,
            }}
          />
        ) : (
          <EmptyState title="No webhook is set">
            No events are sent. Add a Webhook URL under Settings, More settings.
          </EmptyState>
        )}
      </Panel>
      <DeliveryLog ownerPath={path} events={queue.on_events} />
    </>
  );
}
