import type { VNode } from 'preact';
import type { AuditEntryResponseDto } from '../../../../src/modules/audit/dto/audit-entry.dto.js';
import { formatLabel, formatPlural } from '../../shared/format.js';
import { appendQuery } from '../api.js';
import { useNames } from '../names.js';
import { FLEETS_PATH, getTenantPath, WORKSPACES_PATH } from '../paths.js';
import { useRouteParameter } from '../route.js';
import { hasScope } from '../session.js';
import { Time } from '../ui/badges.js';
import { SelectFilter, TextFilter, TimeRangeFilter, useTimeRange } from '../ui/filter-bar.js';
import { PageHeading } from '../ui/headings.js';
import { EmptyState } from '../ui/states.js';
import { NameCell, Table } from '../ui/table.js';

const MAX_EXPANDED_CHANGE_COUNT = 2;

function formatValue(value: unknown): string {
  if (value === null || value === undefined) return 'none';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function Changes({ changes }: Pick<AuditEntryResponseDto, 'changes'>): VNode {
  const lines = Object.entries(changes).map(([field, { from, to }]) => (
    <p key={field} class="wrap">
      <code>{field}</code>: {formatValue(from)} → {formatValue(to)}
    </p>
  ));
  return lines.length <= MAX_EXPANDED_CHANGE_COUNT ? (
    <>{lines}</>
  ) : (
    <details>
      <summary>{formatPlural(lines.length, 'field')}</summary>
      {lines}
    </details>
  );
}

export function AuditLogPage(): VNode {
  const isOperator = hasScope('operator');
  const { data: workspaces } = useNames(WORKSPACES_PATH, isOperator);
  const { data: fleets } = useNames(FLEETS_PATH, isOperator);
  const [resourceId] = useRouteParameter('resource');
  const [workspaceId] = useRouteParameter('workspace');
  const [fleetId] = useRouteParameter('fleet');
  const path = appendQuery(getTenantPath('audit-log'), {
    resource_id: resourceId.trim(),
    ...useTimeRange(),
    ...(isOperator && { workspace_id: workspaceId, fleet_id: fleetId }),
  });
  return (
    <>
      <PageHeading
        title="Audit log"
        note="Who changed what, newest first. It is kept for 400 days."
      />
      <div class="card">
        <div class="filter-bar" role="search">
          <TextFilter label="Resource" name="resource" placeholder="An id, ticket or pod host" />
          {isOperator && <SelectFilter label="Workspace" name="workspace" options={workspaces} />}
          {isOperator && <SelectFilter label="Fleet" name="fleet" options={fleets} />}
          <TimeRangeFilter />
        </div>
        <Table<AuditEntryResponseDto>
          label="Audit log"
          path={path}
          empty={<EmptyState title="No entries" />}
          columns={{
            Action: ({ action, resource_id: id }) => (
              <NameCell
                name={formatLabel(action.replace('.', ' '))}
                detail={id}
                route={appendQuery('audit-log', { resource: id })}
              />
            ),
            ...(isOperator && {
              In: ({ workspace_id, fleet_id }) => {
                const id = workspace_id ?? fleet_id;
                return id ? (
                  <span class="wrap">{workspaces?.[id] ?? fleets?.[id] ?? id}</span>
                ) : (
                  '–'
                );
              },
            }),
            By: ({ actor, ip }) => (
              <NameCell
                name={actor.name ?? actor.id}
                detail={[formatLabel(actor.kind), ip].filter(Boolean).join(', ')}
              />
            ),
            When: ({ created_at, request_id }) => (
              <>
                <Time at={created_at} /> <small>Request {request_id}</small>
              </>
            ),
            Changes: ({ changes }) => <Changes changes={changes} />,
          }}
        />
      </div>
    </>
  );
}
