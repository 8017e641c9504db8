import type { ComponentChildren, VNode } from 'preact';
import type {
  LiveSessionResponseDto,
  LiveTicketResponseDto,
} from '../../../../src/modules/seat-queue/lookup/dto/lookup.dto.js';
import type { HistoryRowResponseDto } from '../../../../src/modules/usage/history/dto/history.dto.js';
import { formatCount, formatDuration, formatLabel } from '../../shared/format.js';
import { appendQuery, FAST_POLL_MS } from '../api.js';
import { useNames } from '../names.js';
import { getTenantPath, WORKSPACES_PATH } from '../paths.js';
import { hasScope } from '../session.js';
import { Badge, Time } from '../ui/badges.js';
import { TimeRangeFilter, useTimeRange } from '../ui/filter-bar.js';
import { Panel } from '../ui/headings.js';
import { ResourceLink } from '../ui/resource-link.js';
import { EmptyState } from '../ui/states.js';
import { NameCell, Table } from '../ui/table.js';
import { endSession, eraseHistory, promoteTicket, removeTicket } from './support-dialogs.js';

const PAGE_SIZE = 10;

const OUTCOME_LABELS: Record<string, string> = {
  cancelled: 'Left the line',
  idle: 'Went silent',
  lapsed: 'Did not claim the seat',
  drained: 'Removed from the line',
  released: 'Session ended',
  max_duration: 'Reached the session cap',
  pod_lost: 'Its pod was lost',
};

interface Props {
  /** A blank value does not filter. */
  filter: Record<'subject' | 'ticket' | 'workspace_id', string>;
}

interface UserRow {
  workspace_id: string;
  subject?: string | null;
  persona: string | null;
  metadata?: unknown;
}

/** The columns that say whose row it is. A subject links to the search for that subject. */
function useUserColumns<Row extends UserRow>(
  getId: (row: Row) => string | null,
): Record<string, (row: Row) => ComponentChildren> {
  const isOperator = hasScope('operator');
  const workspaces = useNames(WORKSPACES_PATH, isOperator);
  return {
    User(row) {
      const { subject, persona, metadata, workspace_id } = row;
      const query = { subject: subject ?? '', workspace: isOperator ? workspace_id : '' };
      return (
        <>
          <NameCell
            name={subject ?? 'No subject'}
            detail={getId(row)}
            route={subject ? appendQuery('support', query) : undefined}
          />
          {persona && <small>Persona: {persona}</small>}
          {metadata !== undefined && <small>{JSON.stringify(metadata)}</small>}
        </>
      );
    },
    ...(isOperator && {
      Workspace: ({ workspace_id: id }) => (
        <ResourceLink section="workspaces" id={id} names={workspaces} />
      ),
    }),
  };
}

export function TicketsPanel({ filter }: Props): VNode {
  return (
    <Panel title="In line">
      <Table<LiveTicketResponseDto>
        label="Tickets"
        path={appendQuery(getTenantPath('sessions/queue'), filter)}
        intervalMs={FAST_POLL_MS}
        limit={PAGE_SIZE}
        getRowKey={({ ticket }) => ticket}
        empty={<EmptyState title="No tickets" />}
        columns={{
          ...useUserColumns<LiveTicketResponseDto>(({ ticket }) => ticket),
          Position: ({ state, position }) =>
            state === 'claimable' ? (
              <Badge tone="good">Seat reserved</Badge>
            ) : (
              formatCount(position)
            ),
          Priority: ({ priority }) => priority,
          Joined: ({ joined_at }) => <Time at={joined_at} />,
          Estimate: ({ eta_seconds }) => (eta_seconds === null ? '–' : formatDuration(eta_seconds)),
        }}
        actions={(ticket) => (
          <>
            <button onClick={() => promoteTicket(ticket)}>Promote</button>
            <button class="danger" onClick={() => removeTicket(ticket)}>
              Remove
            </button>
          </>
        )}
      />
    </Panel>
  );
}

export function SessionsPanel({ filter }: Props): VNode {
  return (
    <Panel title="In session">
      <Table<LiveSessionResponseDto>
        label="Sessions"
        path={appendQuery(getTenantPath('sessions'), filter)}
        intervalMs={FAST_POLL_MS}
        limit={PAGE_SIZE}
        getRowKey={({ session_id }) => session_id}
        empty={<EmptyState title="No sessions" />}
        columns={{
          ...useUserColumns<LiveSessionResponseDto>(({ session_id }) => session_id),
          Pod: ({ pod_host }) => <span class="wrap">{pod_host}</span>,
          Started: ({ started_at }) => <Time at={started_at} />,
          Expires: ({ expires_at }) => <Time at={expires_at * 1000} />,
        }}
        actions={(session) => (
          <button class="danger" onClick={() => endSession(session)}>
            End
          </button>
        )}
      />
    </Panel>
  );
}

function formatElapsed(from: string, to: string): string {
  return formatDuration((Date.parse(to) - Date.parse(from)) / 1000);
}

export function HistoryPanel({ filter }: Props): VNode {
  const { subject, workspace_id: workspaceId } = filter;
  const eraseButton = subject && (
    <button class="danger" onClick={() => eraseHistory(subject, workspaceId)}>
      Erase history
    </button>
  );
  return (
    <Panel title="History" toolbar={eraseButton}>
      <div class="filter-bar">
        <TimeRangeFilter />
      </div>
      <Table<HistoryRowResponseDto>
        label="History"
        path={appendQuery(getTenantPath('history'), { ...filter, ...useTimeRange() })}
        limit={PAGE_SIZE}
        getRowKey={({ ticket, session_id }) => `${ticket} ${session_id}`}
        empty={
          <EmptyState title="No history">
            Finished waits and sessions are kept for 30 days.
          </EmptyState>
        }
        columns={{
          ...useUserColumns<HistoryRowResponseDto>(
            ({ ticket, session_id }) => ticket ?? session_id,
          ),
          Joined: ({ joined_at }) => <Time at={joined_at} />,
          Waited: ({ joined_at, seated_at, ended_at }) =>
            formatElapsed(joined_at, seated_at ?? ended_at),
          Session: ({ seated_at, ended_at }) =>
            seated_at ? formatElapsed(seated_at, ended_at) : '–',
          Ended: ({ ended_at }) => <Time at={ended_at} />,
          Outcome: ({ outcome }) => OUTCOME_LABELS[outcome] ?? formatLabel(outcome),
        }}
      />
    </Panel>
  );
}
