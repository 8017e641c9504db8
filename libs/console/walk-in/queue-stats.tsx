import type { VNode } from 'preact';
import type { PublicQueueResponseDto } from '../../../src/modules/walk-in/public/dto/public-responses.dto.js';
import { useWalkInLocale } from './catalogues.js';

const SIX_DAYS_MS = 6 * 86_400_000;

/** Omits seconds, because the estimate is not that precise. */
export function Wait({ seconds }: { seconds: number }): VNode {
  const { messages, formats } = useWalkInLocale();
  return <>{seconds < 60 ? messages.underOneMinute : formats.formatDuration(seconds)}</>;
}

/** A count, such as a position or the queue's length, beside its estimated wait. */
export function QueueStats(props: { countLabel: string; count: number; waitS: number }): VNode {
  const { messages, formats } = useWalkInLocale();
  return (
    <dl class="figures">
      <div>
        <dt>{props.countLabel}</dt>
        <dd>{formats.formatNumber(props.count)}</dd>
      </div>
      <div>
        <dt>{messages.estimatedWait}</dt>
        <dd>
          <Wait seconds={props.waitS} />
        </dd>
      </div>
    </dl>
  );
}

type Opening = Pick<PublicQueueResponseDto, 'opens_at' | 'timezone' | 'server_time'>;

/** Says that a queue is closed, and when it opens, in the queue's time zone. */
export function ClosedNotice({ queue }: { queue: Opening }): VNode {
  const { messages, formats } = useWalkInLocale();
  const { opens_at: opensAt, timezone: timeZone } = queue;
  const isWeekdayAmbiguous =
    Date.parse(opensAt ?? '') - Date.parse(queue.server_time) > SIX_DAYS_MS;
  const time =
    opensAt &&
    (isWeekdayAmbiguous
      ? formats.formatInstant(opensAt, { dateStyle: 'full', timeStyle: 'short', timeZone })
      : formats.formatWeekdayTime(opensAt, timeZone));
  return (
    <p class="notice warn">
      {messages.closed} {time && messages.formatOpening(time)}
    </p>
  );
}
