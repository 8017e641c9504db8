import type { VNode } from 'preact';
import type { FleetResponseDto } from '../../../../src/modules/fleets/dto/fleet.dto.js';
import { formatCount } from '../../shared/format.js';
import { Badge } from '../ui/badges.js';

export function FleetBadge({ fleet }: { fleet: FleetResponseDto }): VNode {
  if (fleet.paused) return <Badge tone="warn">Paused</Badge>;
  if (fleet.opens_at && Date.parse(fleet.opens_at) > Date.now())
    return <Badge tone="warn">Not open yet</Badge>;
  return fleet.stats.seats > 0 ? <Badge tone="good">Running</Badge> : <Badge>No seats</Badge>;
}

interface SeatCounts {
  seated: number;
  reserved: number;
  /** Seats that a newcomer can get. A draining or overfull pod has none. */
  free: number;
}

/** Shows counts and no total, because a draining pod's sessions are outside a fleet's `seats`. */
export function SeatUsage({ seated, reserved, free }: SeatCounts): VNode {
  return (
    <span class="seat-use">
      <progress aria-hidden value={seated + reserved} max={Math.max(1, seated + reserved + free)} />
      {formatCount(seated)} in use, {formatCount(free)} free
    </span>
  );
}
