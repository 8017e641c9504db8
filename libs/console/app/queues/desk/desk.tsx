import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { BASE_URL } from '../../../shared/request.js';
import { FormField } from '../../forms/form-field.js';
import { type Names, useNames } from '../../names.js';
import { QUEUES_PATH } from '../../paths.js';
import { useRouteParameter } from '../../route.js';
import { QueryBoundary } from '../../ui/states.js';
import { CounterPanel } from './counter-panel.js';
import { type DeskData, type Queue, useDeskData } from './desk-data.js';
import { openCallDialog } from './entry-dialogs.js';
import { EntryList } from './entry-list.js';
import { FinishedEntries } from './finished-entries.js';
import { useStoredText } from './use-stored-text.js';
import './desk.css';

const INITIAL_ROW_COUNT = 25;
/** The API has no search of entries, so a search reads at least this many. */
const SEARCHED_ROW_COUNT = 1000;

interface QueueChoiceProps {
  queueId: string;
  queueNames: Names;
  selectedIds: string[];
  onChange(ids: string[]): void;
}

function OtherQueues({
  queueId,
  queueNames,
  selectedIds,
  onChange,
}: QueueChoiceProps): VNode | null {
  const { [queueId]: _ownName, ...otherNames } = queueNames;
  if (Object.keys(otherNames).length === 0) return null;
  return (
    <details>
      <summary>
        Serve other queues too{selectedIds.length > 0 && ` (${selectedIds.length})`}
      </summary>
      <div class="fields">
        <FormField
          field={{ name: 'queues', label: 'Also call from', loadedOptions: { data: otherNames } }}
          value={selectedIds}
          onChange={(ids) => onChange(ids as string[])}
        />
        {selectedIds.length > 0 && (
          <a href={`${BASE_URL}q/${queueId}/board?with=${selectedIds.join()}`} target="_blank">
            Board of these queues ↗
          </a>
        )}
      </div>
    </details>
  );
}

/** One counter that serves `queue`, and any other queues that its user selects. */
export function Desk({ queue }: { queue: Queue }): VNode {
  const [counterText, setCounterText] = useStoredText('counter');
  const [otherIdsText, setOtherIdsText] = useStoredText(`other-queues/${queue.id}`);
  const [isNameRequested, setNameRequested] = useState(false);
  const [rowCount, setRowCount] = useState(INITIAL_ROW_COUNT);
  const [search] = useRouteParameter('search');
  const counterForm = useRef<HTMLFormElement>(null);

  const queueNames = useNames(QUEUES_PATH).data;
  const otherIds = otherIdsText.split(',').filter((id) => id && (!queueNames || id in queueNames));
  const queueIds = [queue.id, ...otherIds];
  const fetchedCount = Math.max(rowCount, search ? SEARCHED_ROW_COUNT : 0);
  const state = useDeskData(queueIds, fetchedCount);
  // The API stores a counter's name in this form.
  const name = counterText.trim().normalize();

  function requireCounterName(): boolean {
    setNameRequested(name === '');
    if (name === '') counterForm.current?.querySelector('input')?.focus();
    return name !== '';
  }

  function renderDesk(data: DeskData): VNode {
    const counter = { name, current: data.serving.find((entry) => entry.counter === name) };
    return (
      <div class="desk">
        <section class="card counter" aria-label="Your counter">
          <form
            ref={counterForm}
            onSubmit={(event) => {
              event.preventDefault();
              event.currentTarget.parentElement?.querySelector<HTMLElement>('.primary')?.focus();
            }}
          >
            <FormField
              field={{ name: 'counter', label: 'Your counter' }}
              value={counterText}
              error={
                isNameRequested && !name
                  ? 'Name your counter first, such as “Counter 2”.'
                  : undefined
              }
              onChange={(text) => setCounterText(text as string)}
            />
          </form>
          <CounterPanel
            counter={counter}
            nextQueueId={data.queued[0]?.queue_id ?? counter.current?.queue_id ?? queue.id}
            queueNames={{ [queue.id]: queue.name, ...queueNames }}
            requireCounterName={requireCounterName}
          />
          <OtherQueues
            queueId={queue.id}
            queueNames={queueNames ?? {}}
            selectedIds={otherIds}
            onChange={(ids) => setOtherIdsText(ids.join())}
          />
        </section>
        <EntryList
          {...data}
          onCall={(entry) => requireCounterName() && openCallDialog(counter, entry)}
          onShowMore={() => setRowCount(fetchedCount * 4)}
        />
        <FinishedEntries queueIds={queueIds} />
      </div>
    );
  }

  return <QueryBoundary state={state}>{renderDesk}</QueryBoundary>;
}
