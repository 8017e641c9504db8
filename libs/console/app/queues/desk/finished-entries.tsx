import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useRouteParameter } from '../../route.js';
import { Time } from '../../ui/badges.js';
import { Filter } from '../../ui/filter.js';
import { Panel } from '../../ui/headings.js';
import { EmptyState, QueryBoundary } from '../../ui/states.js';
import { type Entry, useFinishedEntries } from './desk-data.js';
import { openRequeueDialog } from './entry-dialogs.js';
import { EXPIRY_LABELS, OUTCOME_LABELS } from './entry-requests.js';
import { EntryRows } from './entry-rows.js';

const INITIAL_ROW_COUNT = 5;

function renderDetails({
  finished_at: finishedAt,
  counter,
  outcome = '',
  reason = '',
}: Entry): VNode {
  const facts = [counter, OUTCOME_LABELS[outcome], EXPIRY_LABELS[reason]].filter(Boolean);
  return (
    <>
      {finishedAt && <Time at={finishedAt} />} {facts.map((fact) => `· ${fact}`).join(' ')}
    </>
  );
}

function renderActions(entry: Entry): VNode {
  return (
    <button aria-label={`Put back number ${entry.label}`} onClick={() => openRequeueDialog(entry)}>
      Put back
    </button>
  );
}

function FinishedList({ queueIds, state }: { queueIds: string[]; state: string }): VNode {
  const [rowCount, setRowCount] = useState(INITIAL_ROW_COUNT);
  // One more than is shown, to learn whether more exist.
  const query = useFinishedEntries(queueIds, state, rowCount + 1);
  return (
    <QueryBoundary state={query}>
      {(entries) => (
        <>
          <EntryRows
            label="Recent"
            entries={entries.slice(0, rowCount)}
            renderDetails={renderDetails}
            renderActions={renderActions}
          />
          {entries.length === 0 && <EmptyState title="Nobody yet" />}
          {entries.length > rowCount && (
            <div class="pager">
              <span />
              <button onClick={() => setRowCount(rowCount * 4)}>Show older</button>
            </div>
          )}
        </>
      )}
    </QueryBoundary>
  );
}

/** Recently dequeued or expired entries, which can be requeued. */
export function FinishedEntries({ queueIds }: { queueIds: string[] }): VNode {
  const [filter, setFilter] = useRouteParameter('recent');
  const state = filter === 'expired' ? 'expired' : 'dequeued';
  const options = { '': 'Called', expired: 'Expired' };
  return (
    <Panel
      title="Recent"
      toolbar={<Filter label="Show" options={options} value={filter} onChange={setFilter} />}
    >
      <FinishedList key={state} queueIds={queueIds} state={state} />
    </Panel>
  );
}
