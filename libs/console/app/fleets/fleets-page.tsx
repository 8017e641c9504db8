import type { VNode } from 'preact';
import type { FleetResponseDto } from '../../../../src/modules/fleets/dto/fleet.dto.js';
import { formatCount, formatDuration } from '../../shared/format.js';
import { FAST_POLL_MS } from '../api.js';
import { FLEETS_PATH } from '../paths.js';
import { hasScope } from '../session.js';
import { ListPage } from '../ui/list-page.js';
import { EmptyState } from '../ui/states.js';
import { NameCell } from '../ui/table.js';
import { createFleet } from './fleet-dialogs.js';
import { FleetBadge, SeatUsage } from './fleet-indicators.js';

export function FleetsPage(): VNode {
  return (
    <ListPage<FleetResponseDto>
      title="Fleets"
      note="A fleet is a pool of seats with one line."
      create={hasScope('operator') ? ['New fleet', createFleet] : undefined}
      path={FLEETS_PATH}
      intervalMs={FAST_POLL_MS}
      empty={
        <EmptyState title="No fleets yet">Create one, then add pods to give it seats.</EmptyState>
      }
      columns={{
        Name: ({ id, name }) => <NameCell name={name} detail={id} route={`fleets/${id}`} />,
        State: (fleet) => <FleetBadge fleet={fleet} />,
        Seats: ({ stats }) => <SeatUsage {...stats} />,
        Reserved: ({ stats }) => formatCount(stats.reserved),
        Waiting: ({ stats }) => formatCount(stats.waiting),
        'Longest wait': ({ stats }) => (stats.waiting ? formatDuration(stats.oldest_wait_s) : '–'),
      }}
    />
  );
}
