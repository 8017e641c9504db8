import type { VNode } from 'preact';
import type { QueueResponseDto } from '../../../../../src/modules/walk-in/queues/dto/queue-response.dto.js';
import { formatPlural } from '../../../shared/format.js';
import { negotiateLanguage } from '../../../shared/i18n/languages.js';
import { FAST_POLL_MS, useApiQuery } from '../../api.js';
import {
  openCreateDialog,
  openDeleteDialog,
  openEditDialog,
} from '../../forms/resource-dialogs.js';
import { QUEUES_PATH } from '../../paths.js';
import { navigateTo } from '../../route.js';
import { toJoinFieldRows } from './join-fields-editor.js';
import { toHoursText } from './opening-hours-editor.js';
import { getQueueFields, type QueueFormBody } from './queue-fields.js';

export function openNewQueueDialog(): void {
  openCreateDialog<QueueFormBody, QueueResponseDto>({
    title: 'New walk-in queue',
    path: QUEUES_PATH,
    fields: getQueueFields,
    values: {
      self_join: true,
      join_fields: [],
      opening_hours: toHoursText(null),
      on_events: ['position_changed', 'confirmation_required', 'expired', 'dequeued'],
      timezone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
      language: negotiateLanguage(navigator.languages),
    },
    onSuccess: ({ id }) => navigateTo(`queues/${id}`),
  });
}

export function openQueueSettingsDialog(queue: QueueResponseDto): void {
  openEditDialog<QueueFormBody, QueueResponseDto>({
    title: 'Queue settings',
    path: `${QUEUES_PATH}/${queue.id}`,
    resource: queue,
    fields: getQueueFields,
    toValues: (current) => ({
      ...current,
      join_fields: toJoinFieldRows(current.join_fields),
      opening_hours: toHoursText(current.opening_hours),
    }),
    toBody: ({ remove_secret: isSecretRemoved, ...body }) =>
      isSecretRemoved ? { ...body, webhook_secret: null } : body,
  });
}

function DeletionImpact({ queue }: { queue: QueueResponseDto }): VNode {
  const { length } =
    useApiQuery<QueueResponseDto>(`${QUEUES_PATH}/${queue.id}`, FAST_POLL_MS).data ?? queue;
  return (
    <p>
      This ends <strong>{formatPlural(length, 'place')} in line</strong>, and deletes the queue’s
      report and delivery log. Its printed codes stop working.
    </p>
  );
}

export function openDeleteQueueDialog(queue: QueueResponseDto): void {
  openDeleteDialog({
    name: queue.name,
    resource: queue,
    description: <DeletionImpact queue={queue} />,
    path: `${QUEUES_PATH}/${queue.id}`,
    onSuccess: () => navigateTo('queues'),
  });
}
