import type { VNode } from 'preact';
import type { QueueResponseDto } from '../../../../src/modules/walk-in/queues/dto/queue-response.dto.js';
import { BASE_URL } from '../../shared/request.js';
import { Panel } from '../ui/headings.js';

const LOOPBACK_HOST_PATTERN = /^(localhost|127\.[\d.]+|\[::1\])$/;

type PageLink = [label: string, suffix: string, description: string];

const BOARD_LINK: PageLink = [
  'Board',
  '/board',
  'For a wall screen. Its sound is chosen on the page.',
];
const JOIN_LINKS: PageLink[] = [
  ['Poster', '?poster', 'The QR code of the join page, to print.'],
  ['Join page', '', 'What a customer’s phone shows.'],
  ['Kiosk', '?kiosk', 'For a shared tablet. It resets for the next person.'],
  ['Kiosk with a printer', '?kiosk=print', 'The same, and it prints every ticket.'],
];

/** The queue's public pages. */
export function QueueLinks({ queue }: { queue: QueueResponseDto }): VNode {
  const links = queue.self_join ? [BOARD_LINK, ...JOIN_LINKS] : [BOARD_LINK];
  return (
    <>
      {LOOPBACK_HOST_PATTERN.test(new URL(queue.join_url).hostname) && (
        <p class="notice">
          QR codes point at this machine. Set <code>PUBLIC_URL</code> to an address that phones can
          reach.
        </p>
      )}
      <Panel title="Public pages">
        <dl class="facts">
          {links.map(([label, suffix, description]) => (
            <div key={label}>
              <dt>
                <a href={`${BASE_URL}q/${queue.id}${suffix}`} target="_blank">
                  {label} ↗
                </a>
              </dt>
              <dd>{description}</dd>
            </div>
          ))}
        </dl>
      </Panel>
      {!queue.self_join && (
        <p class="muted">
          The join page, poster and kiosk need the setting “People may join by themselves”.
        </p>
      )}
    </>
  );
}
