import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { CustomerResponseDto } from '../../../../src/modules/walk-in/public/dto/public-responses.dto.js';
import { BASE_URL } from '../../shared/request.js';
import { useWalkInLocale } from '../catalogues.js';
import { getStatusToken } from '../public-api.js';
import { Ticket } from '../ticket.js';
import { JoinForm, type JoinViewProps } from './join-form.js';
import { getJoinToken, saveEntry } from './saved-entry.js';

function getStatusUrl(entry: CustomerResponseDto): string {
  return `${BASE_URL}t/${getStatusToken(entry)}`;
}

function PhoneForm({
  previousEntry,
  ...props
}: JoinViewProps & { previousEntry?: CustomerResponseDto }): VNode {
  function handleJoin(entry: CustomerResponseDto): void {
    saveEntry(props.queue.id, entry);
    const language = new URLSearchParams(location.search).get('lang');
    location.replace(
      getStatusUrl(entry) + (language ? `?${new URLSearchParams({ lang: language })}` : ''),
    );
  }
  return (
    <JoinForm
      {...props}
      getJoinToken={() => getJoinToken(props.queue.id, previousEntry)}
      onJoin={handleJoin}
    />
  );
}

/** The form, or for a customer who scans the code again, what became of their entry. */
export function PhoneView({
  entry,
  ...props
}: JoinViewProps & { entry?: CustomerResponseDto }): VNode {
  const { messages } = useWalkInLocale();
  const [isRejoining, setRejoining] = useState(() =>
    new URLSearchParams(location.search).has('again'),
  );
  const isQueued = typeof entry?.position === 'number';
  const isKnownToBeOver = entry?.removed_by === 'customer' || entry?.outcome === 'served';
  if (!entry || isKnownToBeOver || (isRejoining && !isQueued))
    return <PhoneForm {...props} previousEntry={entry} />;
  return (
    <>
      {/* Only the status page sends heartbeats and confirms, so its instructions do not apply. */}
      <Ticket entry={entry} advice={isQueued ? '' : undefined} />
      {isQueued ? (
        <a class="primary" href={getStatusUrl(entry)}>
          {messages.openStatusPage}
        </a>
      ) : (
        <button onClick={() => setRejoining(true)}>{messages.joinAgain}</button>
      )}
    </>
  );
}
