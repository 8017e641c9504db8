import type { VNode } from 'preact';
import { formatLabel } from '../../shared/format.js';
import { session } from '../session.js';
import { PageHeading, Panel } from '../ui/headings.js';
import { DescriptionList, Time } from '../ui/badges.js';
import { SCOPE_DESCRIPTIONS } from './scope-descriptions.js';

export function CurrentKeyPage(): VNode | null {
  if (!session.value) return null;
  const { kind, scopes, workspaces, fleet_id, expires_at } = session.value.me;
  return (
    <>
      <PageHeading title="This key" note="It is kept until you sign out or close this tab." />
      <div class="card">
        <DescriptionList
          items={{
            Kind: formatLabel(kind),
            'Acts for': workspaces.map(({ name }) => name).join(', ') || fleet_id,
            Expires: expires_at ? <Time at={expires_at} /> : 'Never',
          }}
        />
      </div>
      <Panel title="What it allows">
        <DescriptionList
          items={Object.fromEntries(scopes.map((scope) => [scope, SCOPE_DESCRIPTIONS[scope]]))}
        />
      </Panel>
    </>
  );
}
