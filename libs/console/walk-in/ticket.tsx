import type { VNode } from 'preact';
import type { CustomerResponseDto } from '../../../src/modules/walk-in/public/dto/public-responses.dto.js';
import { type Messages, useWalkInLocale } from './catalogues.js';
import { QueueStats } from './queue-stats.js';

type StatusMessage = [headline: string, advice: string, tone?: 'good' | 'warn'];

function describeCall(entry: CustomerResponseDto, messages: Messages): StatusMessage {
  if (entry.outcome === 'served') return [messages.served, messages.closePage];
  if (entry.outcome === 'no_show') return [messages.noShow, messages.askForRequeue];
  return [
    entry.recalled_at ? messages.recalled : messages.called,
    entry.counter ? messages.formatDirections(entry.counter) : messages.goToCounter,
    'good',
  ];
}

export function describeEntry(entry: CustomerResponseDto, messages: Messages): StatusMessage {
  switch (entry.state) {
    case 'dequeued':
      return describeCall(entry, messages);
    case 'confirmation_required':
      return [messages.confirmationRequired, messages.confirmNow, 'warn'];
    case 'confirmed':
      return [messages.confirmed, messages.stayClose];
    case 'expired': {
      const causes: Record<string, string> = {
        ttl: messages.expiredByTtl,
        heartbeat: messages.expiredByHeartbeat,
        confirmation_timeout: messages.expiredByConfirmation,
      };
      return [messages.expired, `${causes[entry.reason ?? '']} ${messages.askForRequeue}`];
    }
    case 'left':
      return entry.removed_by === 'staff'
        ? [messages.removed, messages.askIfMistaken]
        : [messages.left, messages.closePage];
    default:
      return [
        entry.position === 1 ? messages.first : messages.waiting,
        entry.heartbeat_timeout ? messages.keepOpen : messages.updatesItself,
      ];
  }
}

/** An entry's label, state and position. `advice` replaces the instruction for its state. */
export function Ticket({ entry, advice }: { entry: CustomerResponseDto; advice?: string }): VNode {
  const { messages } = useWalkInLocale();
  const [headline, stateAdvice, tone = ''] = describeEntry(entry, messages);
  const isOver = entry.position === null && tone === '';
  return (
    <div class={`card ticket ${tone} ${isOver ? 'over' : ''}`}>
      <p>
        {messages.yourNumber} <strong dir="auto">{entry.label}</strong>
      </p>
      <div role="status">
        <h2 key={entry.recalled_at}>{headline}</h2>
        <p>{advice ?? stateAdvice}</p>
        {entry.position !== null && !entry.confirm_by && (
          <QueueStats
            countLabel={messages.yourPosition}
            count={entry.position}
            waitS={entry.estimated_wait_seconds ?? 0}
          />
        )}
      </div>
    </div>
  );
}
