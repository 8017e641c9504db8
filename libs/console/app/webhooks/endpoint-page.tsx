import type { VNode } from 'preact';
import type { EndpointResponseDto } from '../../../../src/modules/webhooks/endpoints/dto/endpoint.dto.js';
import { FAST_POLL_MS } from '../api.js';
import { DescriptionList, Tags, Time } from '../ui/badges.js';
import { PageHeading } from '../ui/headings.js';
import { ResourcePage } from '../ui/resource-page.js';
import { DeliveryLog } from './delivery-log.js';
import { EndpointBadge } from './endpoint-badge.js';
import {
  deleteEndpoint,
  editEndpoint,
  getEndpointPath,
  toggleEndpoint,
} from './endpoint-dialogs.js';
import { ENDPOINT_EVENTS } from './endpoint-fields.js';
import { PingButton } from './ping-button.js';
import { rotateSecret, RotationNotice } from './secret-rotation.js';

const BACK: [string, string] = ['Webhooks', 'webhooks'];

const DISABLED_REASON_MESSAGES = {
  manual: 'This endpoint is disabled, and gets no events.',
  gone: 'This endpoint answered 410 Gone, so it was disabled.',
  failing: 'This endpoint failed for too long, so it was disabled.',
};

export function EndpointPage({ id }: { id: string }): VNode {
  const path = getEndpointPath({ id });
  return (
    <ResourcePage<EndpointResponseDto>
      path={path}
      noun="endpoint"
      back={BACK}
      intervalMs={FAST_POLL_MS}
    >
      {(endpoint) => (
        <>
          <PageHeading
            title={endpoint.description ?? new URL(endpoint.url).host}
            back={BACK}
            badge={<EndpointBadge {...endpoint} />}
            note={<code>{id}</code>}
          >
            <PingButton ownerPath={path} />
            <button onClick={() => editEndpoint(endpoint)}>Edit</button>
            <button onClick={() => rotateSecret(endpoint)}>Rotate secret</button>
            <button onClick={() => toggleEndpoint(endpoint)}>
              {endpoint.enabled ? 'Disable' : 'Enable'}
            </button>
            <button class="danger" onClick={() => deleteEndpoint(endpoint)}>
              Delete
            </button>
          </PageHeading>
          {endpoint.disabled_reason && (
            <p class="notice warn">{DISABLED_REASON_MESSAGES[endpoint.disabled_reason]}</p>
          )}
          <RotationNotice endpoint={endpoint} />
          <div class="card">
            <DescriptionList
              items={{
                URL: endpoint.url,
                Events: <Tags items={endpoint.events} />,
                'Request headers': endpoint.headers.length > 0 && <Tags items={endpoint.headers} />,
                'Failing since': endpoint.failing_since && <Time at={endpoint.failing_since} />,
              }}
            />
          </div>
          <DeliveryLog ownerPath={path} events={ENDPOINT_EVENTS} />
        </>
      )}
    </ResourcePage>
  );
}
