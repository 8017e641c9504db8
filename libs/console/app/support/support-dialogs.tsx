import type { VNode } from 'preact';
import type { Page } from '../../../../src/common/pagination.js';
import type {
  LiveSessionResponseDto,
  LiveTicketResponseDto,
  TicketPriorityDto,
} from '../../../../src/modules/seat-queue/lookup/dto/lookup.dto.js';
import { formatPlural } from '../../shared/format.js';
import { appendQuery, FAST_POLL_MS, MAX_PAGE_SIZE, useApiQuery } from '../api.js';
import { openFormDialog } from '../forms/form-dialog.js';
import { FLEETS_PATH, getTenantPath } from '../paths.js';
import { hasScope } from '../session.js';
import { QueryBoundary } from '../ui/states.js';
import { showToast } from '../ui/toast.js';

interface RemovalOptions {
  verb: string;
  target: string;
  description: VNode | string;
  path: string;
  /** Describes the state and not the action, because a retry may find it done by somebody else. */
  successText: string;
}

function confirmRemoval({ verb, target, description, path, successText }: RemovalOptions): void {
  openFormDialog({
    title: `${verb} ${target}?`,
    description,
    submitLabel: verb,
    isDestructive: true,
    request: () => ({ method: 'DELETE', path }),
    onSuccess: () => showToast(successText, 'good'),
  });
}

function describeTicket({ subject, ticket }: LiveTicketResponseDto): string {
  return subject ? `the ticket of ${subject}` : `ticket ${ticket}`;
}

export function promoteTicket(ticket: LiveTicketResponseDto): void {
  openFormDialog<TicketPriorityDto, LiveTicketResponseDto>({
    title: `Promote ${describeTicket(ticket)}`,
    description: `Its priority is ${ticket.priority}. It keeps its arrival time.`,
    submitLabel: 'Promote',
    fields: [
      {
        name: 'priority',
        label: 'New priority',
        type: 'number',
        isRequired: true,
        hint: '0 to 9; higher goes first.',
      },
    ],
    request: (body) => ({
      method: 'PATCH',
      path: getTenantPath(`sessions/queue/${ticket.ticket}`),
      body,
    }),
    toFieldErrors: ({ code }) =>
      code === 'priority_not_allowed'
        ? { priority: 'This is above the workspace’s Highest priority, which the operator sets.' }
        : undefined,
    onSuccess: ({ position }) => showToast(`The ticket is at position ${position}.`, 'good'),
  });
}

export function removeTicket(ticket: LiveTicketResponseDto): void {
  confirmRemoval({
    verb: 'Remove',
    target: describeTicket(ticket),
    description: 'They lose their place, and cannot be put back.',
    path: hasScope('operator')
      ? `${FLEETS_PATH}/${ticket.fleet_id}/tickets/${ticket.ticket}`
      : getTenantPath(`sessions/tickets/${ticket.ticket}`),
    successText: 'The ticket is out of the line.',
  });
}

export function endSession({ session_id: id, fleet_id, subject }: LiveSessionResponseDto): void {
  confirmRemoval({
    verb: 'End',
    target: subject ? `the session of ${subject}` : `session ${id}`,
    description: 'Its seat goes to the next in line at once.',
    path: hasScope('operator')
      ? `${FLEETS_PATH}/${fleet_id}/sessions/${id}`
      : getTenantPath(`sessions/${id}`),
    successText: 'The session has ended.',
  });
}

function ErasureImpact({ path, extent }: { path: string; extent: string }): VNode {
  const limit = String(MAX_PAGE_SIZE);
  const state = useApiQuery<Page<object>>(appendQuery(path, { limit }), FAST_POLL_MS);
  return (
    <QueryBoundary state={state}>
      {({ data, next_cursor: nextCursor }) => (
        <p>
          This erases{' '}
          <strong>
            {nextCursor && 'more than '}
            {formatPlural(data.length, 'finished wait or session', 'finished waits and sessions')}
          </strong>{' '}
          in {extent} for good, whatever the dates. Usage totals stay.
        </p>
      )}
    </QueryBoundary>
  );
}

export function eraseHistory(subject: string, workspaceId: string): void {
  const extent = hasScope('operator') && !workspaceId ? 'every workspace' : 'this workspace';
  const path = appendQuery(getTenantPath('history'), { subject, workspace_id: workspaceId });
  confirmRemoval({
    verb: 'Erase',
    target: `the history of ${subject}`,
    description: <ErasureImpact path={path} extent={extent} />,
    path,
    successText: 'Erased the history.',
  });
}
