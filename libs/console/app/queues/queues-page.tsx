import type { VNode } from 'preact';
import type { QueueResponseDto } from '../../../../src/modules/walk-in/queues/dto/queue-response.dto.js';
import { formatCount, formatDuration } from '../../shared/format.js';
import { FAST_POLL_MS } from '../api.js';
import { QUEUES_PATH } from '../paths.js';
import { hasScope } from '../session.js';
import { ListPage } from '../ui/list-page.js';
import { EmptyState } from '../ui/states.js';
import { NameCell } from '../ui/table.js';
import { QueueBadge } from './queue-badge.js';
import { openNewQueueDialog } from './settings/queue-dialogs.js';

export function QueuesPage(): VNode {
  const canManage = hasScope('queues:manage');
  const emptyHint = canManage
    ? 'Create one, and print its QR code.'
    : 'A secret key can create one.';
  return (
    <ListPage<QueueResponseDto>
      title="Walk-in queues"
      note="People wait for a counter, and staff call them."
      create={canManage ? ['New queue', openNewQueueDialog] : undefined}
      path={QUEUES_PATH}
      intervalMs={FAST_POLL_MS}
      empty={<EmptyState title="No queues yet">{emptyHint}</EmptyState>}
      columns={{
        Name: ({ id, name }) => <NameCell name={name} detail={id} route={`queues/${id}`} />,
        State: (queue) => <QueueBadge queue={queue} />,
        'In line': ({ length }) => formatCount(length),
        'Wait for a newcomer': (queue) => formatDuration(queue.estimated_wait_seconds),
      }}
    />
  );
}
