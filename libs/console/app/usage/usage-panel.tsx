import type { ComponentChildren, VNode } from 'preact';
import type { UsageResponseDto } from '../../../../src/modules/usage/metering/dto/usage.dto.js';
import { usePolling } from '../../shared/use-polling.js';
import { appendQuery, fetchItems } from '../api.js';
import { getTenantPath } from '../paths.js';
import { useRouteParameter } from '../route.js';
import { session } from '../session.js';
import { DownloadCsvButton } from '../ui/download-button.js';
import { Filter } from '../ui/filter.js';
import { Panel } from '../ui/headings.js';
import { EmptyState, QueryBoundary } from '../ui/states.js';
import { UsageCharts } from './usage-charts.js';
import {
  DEFAULT_RANGE,
  getRangeStartMs,
  RANGES,
  toPoints,
  type UsageRange,
} from './usage-ranges.js';

const USAGE_POLL_MS = 15_000;
const RANGE_LABELS = Object.fromEntries([...RANGES].map(([name, { label }]) => [name, label]));

/** At most one field. With none, the session's workspace, or for the operator every workspace. */
export type UsageOwner = { fleet_id?: string; workspace_id?: string };

function useRange(): UsageRange {
  return RANGES.get(useRouteParameter('range')[0]) ?? DEFAULT_RANGE;
}

function getUsagePath(range: UsageRange, query: Record<string, string | undefined>): string {
  const from = new Date(getRangeStartMs(range, Date.now())).toISOString();
  return appendQuery(getTenantPath('usage'), { ...query, interval: range.interval, from });
}

/** Exports the selected range, with one row for each workspace and interval. */
export function UsageExportButton({ owner, label }: { owner: UsageOwner; label?: string }): VNode {
  const range = useRange();
  const name = ['usage', ...Object.values(owner), range.label.toLowerCase()].join('-');
  return (
    <DownloadCsvButton
      label={label}
      path={getUsagePath(range, { ...owner, format: 'csv' })}
      fileName={`${name}.csv`}
    />
  );
}

/** The stored usage of one fleet or workspace, over the range that is selected in the URL. */
export function UsagePanel({
  owner = {},
  filters,
}: {
  owner?: UsageOwner;
  filters?: ComponentChildren;
}): VNode {
  const [rangeName, setRangeName] = useRouteParameter('range');
  const range = useRange();
  const query = { ...owner, group_by: owner.fleet_id && 'fleet' };
  const state = usePolling(
    JSON.stringify(['usage', session.value?.workspaceId, owner, rangeName]),
    async () =>
      toPoints(range, await fetchItems<UsageResponseDto>(getUsagePath(range, query)), Date.now()),
    () => USAGE_POLL_MS,
  );
  const toolbar = (
    <>
      {filters}
      <Filter label="Range" options={RANGE_LABELS} value={rangeName} onChange={setRangeName} />
      <UsageExportButton owner={owner} />
    </>
  );
  return (
    <Panel
      title={`Usage by ${range.interval}${range.interval === 'day' ? ' (UTC)' : ''}`}
      toolbar={toolbar}
    >
      <QueryBoundary state={state}>
        {(points) =>
          points.some(({ row }) => row) ? (
            <UsageCharts points={points} />
          ) : (
            <EmptyState title={`No usage in the last ${range.label.toLowerCase()}`}>
              Waits and sessions appear here within a minute.
            </EmptyState>
          )
        }
      </QueryBoundary>
    </Panel>
  );
}
