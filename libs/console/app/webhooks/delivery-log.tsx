import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { DeliveryResponseDto } from '../../../../src/modules/webhooks/delivery/dto/delivery.dto.js';
import { formatPlural } from '../../shared/format.js';
import { isTicketId } from '../../shared/ticket-id.js';
import { appendQuery, FAST_POLL_MS } from '../api.js';
import { openFormDialog } from '../forms/form-dialog.js';
import { useRouteParameter } from '../route.js';
import { Time } from '../ui/badges.js';
import { SelectFilter, TimeRangeFilter, useTimeRange } from '../ui/filter-bar.js';
import { Filter } from '../ui/filter.js';
import { Panel } from '../ui/headings.js';
import { PaginatedList } from '../ui/paginated-list.js';
import { SearchField } from '../ui/search-field.js';
import { EmptyState } from '../ui/states.js';
import { showToast } from '../ui/toast.js';
import { DeliveryDetail, StatusBadge } from './delivery-detail.js';
import './delivery-log.css';

const STATUS_LABELS = {
  '': 'All',
  failed: 'Failed',
  pending: 'Pending',
  succeeded: 'Succeeded',
  superseded: 'Superseded',
};

function recoverDeliveries(ownerPath: string): void {
  const options = { 1: 'The last hour', 24: 'The last day', 168: 'The last week' };
  openFormDialog<{ hours: string }, { count: number }>({
    title: 'Recover failed deliveries',
    description:
      'Each one that failed or awaits a retry is sent now, with the same id and body, unless a later event has superseded it.',
    submitLabel: 'Recover',
    fields: [{ name: 'hours', label: 'Events of', type: 'choice', options }],
    values: { hours: 24 },
    request: ({ hours }) => ({
      method: 'POST',
      path: `${ownerPath}/recover`,
      body: { since: new Date(Date.now() - Number(hours) * 3_600_000).toISOString() },
    }),
    onSuccess: ({ count }) =>
      showToast(
        count === 0
          ? 'There was nothing to send.'
          : `Sending ${formatPlural(count, 'delivery', 'deliveries')} again.`,
      ),
  });
}

function DeliveryRows({ page }: { page: DeliveryResponseDto[] }): VNode {
  const [selectedId, setSelectedId] = useRouteParameter('delivery');
  useLayoutEffect(() => {
    if (selectedId === '' && page[0]) setSelectedId(page[0].id);
  }, [selectedId]);

  function selectDelivery(id: string): void {
    setSelectedId(id);
    // In one column the detail pane is above the list, and may be scrolled out of view.
    document.querySelector('.log article')?.scrollIntoView({ block: 'nearest' });
  }

  return (
    <ul aria-label="Deliveries">
      {page.map(({ id, event, status, created_at }) => (
        <li key={id}>
          <button aria-current={id === selectedId} onClick={() => selectDelivery(id)}>
            <StatusBadge status={status} /> <span>{event}</span> <Time at={created_at} />
          </button>
        </li>
      ))}
    </ul>
  );
}

interface Props {
  ownerPath: string;
  /** The event names that the log offers as a filter. */
  events?: string[];
}

/** The log of an endpoint or of a walk-in queue. Its filter and selection are kept in the URL. */
export function DeliveryLog({ ownerPath, events }: Props): VNode {
  const path = `${ownerPath}/deliveries`;
  const [status, setStatus] = useRouteParameter('status');
  const [selectedId, setSelectedId] = useRouteParameter('delivery');
  const [search, setSearch] = useRouteParameter('search');
  const ticket = isTicketId(search.trim()) ? search.trim() : undefined;
  const [event] = useRouteParameter('event');
  const listPath = appendQuery(path, { status, ticket, event, ...useTimeRange() });
  const resetSelection = (): void => setSelectedId('');
  function withSelectionReset(setFilter: (value: string) => void): (value: string) => void {
    return (value) => {
      setFilter(value);
      resetSelection();
    };
  }
  const toolbar = (
    <>
      <Filter
        label="Status"
        options={STATUS_LABELS}
        value={status}
        onChange={withSelectionReset(setStatus)}
      />
      <SearchField
        label="Search deliveries"
        placeholder="Event, id or ticket"
        value={search}
        onChange={withSelectionReset(setSearch)}
      />
      <button onClick={() => recoverDeliveries(ownerPath)}>Recover failed</button>
    </>
  );
  return (
    <Panel title="Deliveries" toolbar={toolbar}>
      <div class="filter-bar">
        {events && (
          <SelectFilter
            label="Event"
            name="event"
            options={Object.fromEntries(events.map((name) => [name, name]))}
            onChange={resetSelection}
          />
        )}
        <TimeRangeFilter onChange={resetSelection} />
      </div>
      <div class="log">
        <div>
          <PaginatedList<DeliveryResponseDto>
            key={`${listPath} ${search}`}
            search={ticket ? undefined : search}
            path={listPath}
            intervalMs={FAST_POLL_MS}
            limit={15}
            empty={
              <EmptyState title={`No ${status} deliveries`}>The log keeps seven days.</EmptyState>
            }
          >
            {(page) => <DeliveryRows page={page} />}
          </PaginatedList>
        </div>
        {/^[\w-]+$/.test(selectedId) && <DeliveryDetail logPath={path} id={selectedId} />}
      </div>
    </Panel>
  );
}
