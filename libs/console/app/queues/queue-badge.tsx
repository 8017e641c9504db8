import type { VNode } from 'preact';
import type { QueueResponseDto } from '../../../../src/modules/walk-in/queues/dto/queue-response.dto.js';
import { Formats } from '../../shared/i18n/formats.js';
import { Badge } from '../ui/badges.js';

const FORMATS = new Formats('en');

export function QueueBadge({ queue }: { queue: QueueResponseDto }): VNode {
  if (queue.open_now) return <Badge tone="good">Open</Badge>;
  const { opens_at: opensAt, timezone } = queue;
  return (
    <Badge tone="warn">
      {opensAt ? `Opens ${FORMATS.formatWeekdayTime(opensAt, timezone)}` : 'Closed'}
    </Badge>
  );
}
