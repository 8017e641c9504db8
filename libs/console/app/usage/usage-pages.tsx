import type { VNode } from 'preact';
import { useNames } from '../names.js';
import { FLEETS_PATH, WORKSPACES_PATH } from '../paths.js';
import { useRouteParameter } from '../route.js';
import { hasScope } from '../session.js';
import { PageHeading } from '../ui/headings.js';
import { EmptyState, QueryBoundary } from '../ui/states.js';
import { UsageExportButton, UsagePanel } from './usage-panel.js';

const NOTE = 'Seats, waits and abandonment, kept for 400 days.';

export function OwnUsagePage(): VNode {
  return (
    <>
      <PageHeading title="Usage" note={NOTE} />
      <UsagePanel />
    </>
  );
}

/** The usage of any fleet and, for a key that can list them, of any workspace. */
export function AllUsagePage(): VNode {
  const fleets = useNames(FLEETS_PATH);
  const { data: workspaces = {} } = useNames(WORKSPACES_PATH, hasScope('operator'));
  const [selectedOwner, setOwner] = useRouteParameter('of');
  const options = [
    ...Object.entries(fleets.data ?? {}).map(([id, name]) => ({
      id,
      label: `Fleet: ${name}`,
      owner: { fleet_id: id },
    })),
    ...Object.entries(workspaces).map(([id, name]) => ({
      id,
      label: `Workspace: ${name}`,
      owner: { workspace_id: id },
    })),
  ];
  const selected = options.find(({ id }) => id === selectedOwner) ?? options[0];
  const menu = (
    <select
      class="search"
      aria-label="Usage of"
      value={selected?.id}
      onChange={(event) => setOwner(event.currentTarget.value)}
    >
      {options.map(({ id, label }) => (
        <option key={id} value={id}>
          {label}
        </option>
      ))}
    </select>
  );
  return (
    <>
      <PageHeading title="Usage" note={NOTE}>
        <UsageExportButton owner={{}} label="Download CSV of every workspace" />
      </PageHeading>
      <QueryBoundary state={fleets}>
        {() =>
          selected ? (
            <UsagePanel owner={selected.owner} filters={menu} />
          ) : (
            <EmptyState title="No fleets yet" />
          )
        }
      </QueryBoundary>
    </>
  );
}
