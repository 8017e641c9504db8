import type { VNode } from 'preact';
import type { QueueResponseDto } from '../../../../src/modules/walk-in/queues/dto/queue-response.dto.js';
import { FAST_POLL_MS } from '../api.js';
import { ActionButton } from '../forms/action-button.js';
import { QUEUES_PATH } from '../paths.js';
import { hasScope } from '../session.js';
import { PageHeading } from '../ui/headings.js';
import { ResourcePage } from '../ui/resource-page.js';
import { Desk } from './desk/desk.js';
import { QueueBadge } from './queue-badge.js';
import { QueueDeliveries } from './queue-deliveries.js';
import { QueueLinks } from './queue-links.js';
import { QueueReport } from './queue-report.js';
import { openDeleteQueueDialog, openQueueSettingsDialog } from './settings/queue-dialogs.js';

const BACK: [string, string] = ['Walk-in queues', 'queues'];

interface TabProps {
  queue: QueueResponseDto;
  path: string;
}

interface Tab {
  segment: string;
  label: string;
  View(props: TabProps): VNode;
  isForManagers?: boolean;
}

const DESK_TAB: Tab = { segment: '', label: 'Desk', View: Desk };
const TABS: Tab[] = [
  DESK_TAB,
  { segment: 'pages', label: 'Public pages', View: QueueLinks },
  { segment: 'report', label: 'Report', View: QueueReport, isForManagers: true },
  { segment: 'deliveries', label: 'Deliveries', View: QueueDeliveries, isForManagers: true },
];

function QueueActions({ queue, path }: TabProps): VNode {
  return (
    <>
      <ActionButton
        request={{ method: 'PATCH', path, body: { open: !queue.open }, basedOn: queue }}
      >
        {queue.open ? 'Close to newcomers' : 'Open'}
      </ActionButton>
      <button onClick={() => openQueueSettingsDialog(queue)}>Settings</button>
      <button class="danger" onClick={() => openDeleteQueueDialog(queue)}>
        Delete
      </button>
    </>
  );
}

export function QueuePage({ id, tab }: { id: string; tab?: string }): VNode {
  const path = `${QUEUES_PATH}/${id}`;
  const canManage = hasScope('queues:manage');
  const tabs = TABS.filter(({ isForManagers }) => canManage || !isForManagers);
  const selectedTab = tabs.find(({ segment }) => segment === tab) ?? DESK_TAB;
  return (
    <ResourcePage<QueueResponseDto> path={path} noun="queue" back={BACK} intervalMs={FAST_POLL_MS}>
      {(queue) => (
        <>
          <PageHeading
            title={queue.name}
            back={BACK}
            badge={<QueueBadge queue={queue} />}
            note={canManage && <code>{id}</code>}
          >
            {canManage && <QueueActions queue={queue} path={path} />}
          </PageHeading>
          <nav class="tabs" aria-label="Queue">
            {tabs.map(({ segment, label }) => (
              <a
                key={segment}
                href={`#/queues/${id}/${segment}`}
                aria-current={segment === selectedTab.segment && 'page'}
              >
                {label}
              </a>
            ))}
          </nav>
          <selectedTab.View queue={queue} path={path} />
        </>
      )}
    </ResourcePage>
  );
}
