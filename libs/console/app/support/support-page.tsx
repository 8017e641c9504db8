import type { VNode } from 'preact';
import { isTicketId } from '../../shared/ticket-id.js';
import { useNames } from '../names.js';
import { WORKSPACES_PATH } from '../paths.js';
import { useRouteParameter } from '../route.js';
import { hasScope } from '../session.js';
import { SelectFilter, TextFilter } from '../ui/filter-bar.js';
import { PageHeading } from '../ui/headings.js';
import { HistoryPanel, SessionsPanel, TicketsPanel } from './support-panels.js';

/** Subject and ticket have separate fields, because a subject can be a UUID too. */
export function SupportPage(): VNode {
  const isOperator = hasScope('operator');
  const workspaces = useNames(WORKSPACES_PATH, isOperator);
  const [subject] = useRouteParameter('subject');
  const [ticket] = useRouteParameter('ticket');
  const [workspaceId] = useRouteParameter('workspace');
  const filter = {
    subject: subject.trim(),
    ticket: ticket.trim(),
    workspace_id: isOperator ? workspaceId : '',
  };
  return (
    <>
      <PageHeading title="Support" note="Where a user is now, and what happened before." />
      <div class="card filter-bar" role="search">
        <TextFilter label="Subject" name="subject" placeholder="The user’s exact id" />
        <TextFilter label="Ticket" name="ticket" placeholder="A ticket’s id" />
        {isOperator && (
          <SelectFilter label="Workspace" name="workspace" options={workspaces.data} />
        )}
      </div>
      {filter.ticket && !isTicketId(filter.ticket) ? (
        <p class="notice" role="status">
          Enter the whole ticket id, which is a UUID.
        </p>
      ) : (
        <>
          <TicketsPanel filter={filter} />
          {!filter.ticket && <SessionsPanel filter={filter} />}
          <HistoryPanel filter={filter} />
        </>
      )}
    </>
  );
}
