import type { VNode } from 'preact';
import type { EndpointResponseDto } from '../../../../src/modules/webhooks/endpoints/dto/endpoint.dto.js';
import { ENDPOINTS_PATH } from '../paths.js';
import { IS_PORTAL } from '../session.js';
import { Tags, Time } from '../ui/badges.js';
import { ListPage } from '../ui/list-page.js';
import { EmptyState } from '../ui/states.js';
import { NameCell } from '../ui/table.js';
import { EndpointBadge } from './endpoint-badge.js';
import { createEndpoint } from './endpoint-dialogs.js';
import { createPortalLink } from './portal-link.js';

export function EndpointsPage(): VNode {
  return (
    <ListPage<EndpointResponseDto>
      title="Webhooks"
      note="Endpoints get this workspace’s ticket and session events."
      create={['New endpoint', createEndpoint]}
      filters={!IS_PORTAL && <button onClick={createPortalLink}>Portal link</button>}
      path={ENDPOINTS_PATH}
      empty={
        <EmptyState title="No endpoints yet">Add one to be told when a seat is ready.</EmptyState>
      }
      columns={{
        URL: ({ id, url, description }) => (
          <NameCell name={url} detail={description ?? id} route={`webhooks/${id}`} />
        ),
        State: (endpoint) => <EndpointBadge {...endpoint} />,
        Events: ({ events }) => <Tags items={events} />,
        Created: ({ created_at }) => <Time at={created_at} />,
      }}
    />
  );
}
