import type { VNode } from 'preact';
import type { FleetResponseDto } from '../../../../src/modules/fleets/dto/fleet.dto.js';
import type { WorkspaceShareResponseDto } from '../../../../src/modules/fleets/dto/workspace-share.dto.js';
import type { WorkspaceLimitsDto } from '../../../../src/modules/workspaces/dto/workspace.dto.js';
import { formatCount, formatDuration } from '../../shared/format.js';
import { FAST_POLL_MS, useApiQuery } from '../api.js';
import { FLEETS_PATH, OWN_WORKSPACE_PATH } from '../paths.js';
import { Badge, DescriptionList } from '../ui/badges.js';
import { PageHeading, Panel } from '../ui/headings.js';
import { ListPanel } from '../ui/list-page.js';
import { StatTiles } from '../ui/stat-tiles.js';
import { EmptyState, QueryBoundary } from '../ui/states.js';
import { NameCell } from '../ui/table.js';

function formatLimit(limit: number | null): string {
  return limit === null ? 'None' : formatCount(limit);
}

/** A workspace's fair-share settings, by the labels of its form. */
export function formatLimits(limits: WorkspaceLimitsDto): Record<string, string> {
  return {
    'Seat cap': formatLimit(limits.max_seats),
    'Guaranteed seats': formatCount(limits.guaranteed_seats),
    Weight: formatCount(limits.weight),
    'Longest line': limits.max_waiting === null ? 'No limit' : formatCount(limits.max_waiting),
  };
}

function HeldSeats({ share, total }: { share: WorkspaceShareResponseDto; total: number }): VNode {
  const heldCount = share.seated + share.reserved;
  // The share and the fleet are polled separately, so `total` can be the older of the two.
  const max = Math.max(1, total, heldCount);
  return (
    <span class="seat-use">
      <progress aria-hidden value={heldCount} max={max} />
      {formatCount(heldCount)} ({Math.round((100 * heldCount) / max)}%)
      {heldCount >= (share.max_seats ?? Infinity) && <Badge tone="warn">At cap</Badge>}
    </span>
  );
}

/** Each workspace's live share of `fleet`. */
export function SharesPanel({ fleet: { id, stats } }: { fleet: FleetResponseDto }): VNode {
  const total = Math.max(stats.seats, stats.seated + stats.reserved);
  return (
    <ListPanel<WorkspaceShareResponseDto>
      title="Shares"
      path={`${FLEETS_PATH}/${id}/workspaces`}
      order="asc"
      intervalMs={FAST_POLL_MS}
      getRowKey={({ workspace_id }) => workspace_id}
      empty={
        <EmptyState title="No workspaces">Choose this fleet in a workspace’s settings.</EmptyState>
      }
      columns={{
        Workspace: ({ name, workspace_id }) => (
          <NameCell name={name} detail={workspace_id} route={`workspaces/${workspace_id}`} />
        ),
        'Seats held': (share) => <HeldSeats share={share} total={total} />,
        Waiting: ({ waiting, max_waiting: limit }) =>
          formatCount(waiting) + (limit === null ? '' : ` of ${formatCount(limit)}`),
        'Longest wait': ({ waiting, oldest_wait_s }) =>
          waiting ? formatDuration(oldest_wait_s) : '–',
        Guaranteed: ({ guaranteed_seats }) => formatCount(guaranteed_seats),
        Cap: ({ max_seats }) => formatLimit(max_seats),
        Weight: ({ weight }) => formatCount(weight),
      }}
    />
  );
}

/** A tenant's view of its own share. */
export function OwnSharePage(): VNode {
  const state = useApiQuery<WorkspaceShareResponseDto>(OWN_WORKSPACE_PATH, FAST_POLL_MS);
  return (
    <>
      <PageHeading title="Seats" note="This workspace’s share of its fleet." />
      <QueryBoundary state={state}>
        {(share) => (
          <>
            <StatTiles
              items={{
                'Seats in use': [
                  formatCount(share.seated),
                  `in use, ${formatCount(share.reserved)} reserved`,
                ],
                Waiting: [formatCount(share.waiting), 'in line'],
                'Longest wait': [formatDuration(share.oldest_wait_s), 'so far'],
              }}
            />
            <Panel title="Limits, set by the operator">
              <DescriptionList items={formatLimits(share)} />
            </Panel>
          </>
        )}
      </QueryBoundary>
    </>
  );
}
