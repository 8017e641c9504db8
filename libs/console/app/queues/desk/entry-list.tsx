import type { VNode } from 'preact';
import { formatCount, formatDuration } from '../../../shared/format.js';
import { ActionButton } from '../../forms/action-button.js';
import { useRouteParameter } from '../../route.js';
import { hasScope } from '../../session.js';
import { Badge } from '../../ui/badges.js';
import { Panel } from '../../ui/headings.js';
import { SearchField } from '../../ui/search-field.js';
import { EmptyState } from '../../ui/states.js';
import type { DeskData, Entry } from './desk-data.js';
import { openAddDialog, openLinkDialog, openRemoveDialog } from './entry-dialogs.js';
import { createEntryRequest } from './entry-requests.js';
import { EntryRows } from './entry-rows.js';

interface Props extends DeskData {
  onCall(entry: Entry): void;
  onShowMore(): void;
}

function isMatch({ label, metadata }: Entry, search: string): boolean {
  const values = typeof metadata === 'object' && metadata ? Object.values(metadata) : [metadata];
  return `${label} ${JSON.stringify(values)}`.toLowerCase().includes(search.trim().toLowerCase());
}

/** The queued entries of every queue that the desk serves. */
export function EntryList({ queues, queued, onCall, onShowMore }: Props): VNode {
  const [search, setSearch] = useRouteParameter('search');
  const totalCount = queues.reduce((sum, { length }) => sum + length, 0);
  const matches = queued.filter((entry) => isMatch(entry, search));
  const hasSeveralQueues = queues.length > 1;

  const renderDetails = (entry: Entry): VNode => (
    <>
      {hasSeveralQueues && `${queues.find(({ id }) => id === entry.queue_id)?.name} · `}
      Waited {formatDuration((Date.now() - Date.parse(entry.created_at)) / 1000)}{' '}
      {entry.priority > 0 && <Badge tone="bad">Priority {entry.priority}</Badge>}{' '}
      {entry.transferred_from && <Badge>Transferred</Badge>}{' '}
      {entry.state === 'confirmed' && <Badge tone="good">Confirmed</Badge>}
      {entry.state === 'confirmation_required' && <Badge tone="warn">Asked to confirm</Badge>}
    </>
  );

  const renderActions = (entry: Entry): VNode => (
    <>
      {entry.state === 'confirmation_required' && (
        <ActionButton
          aria-label={`Confirm number ${entry.label}`}
          request={createEntryRequest(entry, 'confirm')}
        >
          Confirm
        </ActionButton>
      )}
      <button aria-label={`Call number ${entry.label}`} onClick={() => onCall(entry)}>
        Call
      </button>
      <button aria-label={`Link of number ${entry.label}`} onClick={() => openLinkDialog(entry)}>
        Link
      </button>
      <button
        class="danger"
        aria-label={`Remove number ${entry.label}`}
        onClick={() => openRemoveDialog(entry)}
      >
        Remove
      </button>
    </>
  );

  const toolbar = (
    <>
      <SearchField label="Search the line" value={search} onChange={setSearch} />
      {hasScope('queues:join') &&
        queues.map((queue) => (
          <button key={queue.id} onClick={() => openAddDialog(queue)}>
            {hasSeveralQueues ? `Add to ${queue.name}` : 'Add a person'}
          </button>
        ))}
    </>
  );

  return (
    <Panel title={`${formatCount(totalCount)} in line`} toolbar={toolbar}>
      <EntryRows
        key={search}
        label="The line"
        entries={matches}
        renderDetails={renderDetails}
        renderActions={renderActions}
      />
      {queued.length === 0 && (
        <EmptyState title="Nobody is waiting">People appear here as they join.</EmptyState>
      )}
      {queued.length > 0 && matches.length === 0 && <EmptyState title="No matches" />}
      {queued.length < totalCount && (
        <div class="pager">
          <span class="muted">
            {search ? 'Searched' : 'Showing'} the first {formatCount(queued.length)}
          </span>
          <button onClick={onShowMore}>Show more</button>
        </div>
      )}
    </Panel>
  );
}
