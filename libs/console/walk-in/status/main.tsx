import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { CustomerResponseDto } from '../../../../src/modules/walk-in/public/dto/public-responses.dto.js';
import { renderLocalizedPage } from '../../shared/i18n/locale.js';
import { ignoreRepeatedActivation } from '../../shared/repeat-guard.js';
import { BASE_URL } from '../../shared/request.js';
import { useTitle } from '../../shared/use-title.js';
import { CATALOGUES, useWalkInLocale } from '../catalogues.js';
import { PollingPage } from '../polling-page.js';
import { getPathSegment, getStatusToken, sendPublicRequest } from '../public-api.js';
import { describeEntry, Ticket } from '../ticket.js';
import { useSubmit } from '../use-submit.js';
import { Countdown } from './countdown.js';
import { useHeartbeat } from './use-heartbeat.js';

const token = getPathSegment(1);
const path = `entries/${token}`;

interface Props {
  entry: CustomerResponseDto;
  refetch(): Promise<void>;
}

function EntryActions({ entry, refetch }: Props): VNode {
  const { messages } = useWalkInLocale();
  const { submit, isBusy, error } = useSubmit(refetch);
  const confirmEntry = (): void => submit(() => sendPublicRequest('POST', `${path}/confirm`));
  function leaveQueue(): void {
    if (!isBusy && confirm(messages.leaveQuestion)) submit(() => sendPublicRequest('DELETE', path));
  }
  return (
    <>
      {error && (
        <p class="notice bad" role="alert">
          {error.isOutcomeUnknown ? messages.unknownOutcome : messages.rejected}
        </p>
      )}
      {entry.confirm_by && (
        <>
          <button class="primary" aria-disabled={isBusy} aria-busy={isBusy} onClick={confirmEntry}>
            {messages.confirm}
          </button>
          <Countdown until={entry.confirm_by} serverTime={entry.server_time} />
        </>
      )}
      <button class="danger" aria-disabled={isBusy} aria-busy={isBusy} onClick={leaveQueue}>
        {messages.leave}
      </button>
    </>
  );
}

function EntryStatus({ entry, refetch }: Props): VNode {
  const { messages } = useWalkInLocale();
  const [headline, , tone] = describeEntry(entry, messages);
  const isQueued = entry.position !== null;
  useTitle(`${headline} · ${entry.label}`);
  useHeartbeat(path, isQueued ? entry.heartbeat_timeout : null);
  useEffect(() => void (tone && navigator.vibrate?.([200, 100, 200])), [tone, entry.recalled_at]);

  return (
    <div class="phone">
      <h1 dir="auto">{entry.queue_name}</h1>
      {isQueued && getStatusToken(entry) !== token && (
        <p class="notice" role="status">
          {messages.formatTransfer(entry.queue_name)}
        </p>
      )}
      <Ticket entry={entry} />
      {/* The key discards an error once the state shows the action's outcome. */}
      {isQueued && <EntryActions key={entry.state} entry={entry} refetch={refetch} />}
      {isQueued && !entry.queue_open && <p class="notice">{messages.closedWhileWaiting}</p>}
      {!isQueued && !tone && entry.join_url && (
        <a href={`${BASE_URL}q/${entry.queue_id}?again`}>{messages.joinAgain}</a>
      )}
    </div>
  );
}

function StatusPage(): VNode {
  const { messages } = useWalkInLocale();
  const notFoundMessages: Record<string, string> = {
    queue_deleted: messages.queueDeleted,
    entry_deleted: messages.entryDeleted,
  };
  return (
    <PollingPage<CustomerResponseDto>
      fetchData={() => sendPublicRequest('GET', path)}
      // The poll interval grows with the position, which limits the load from a long queue.
      getIntervalMs={(entry) =>
        entry?.state === 'dequeued' && !entry.outcome
          ? 1000
          : Math.min(10_000, 1000 + 100 * (entry?.position ?? 30))
      }
      describeNotFound={({ details }) =>
        notFoundMessages[details.reason ?? ''] ?? messages.invalidLink
      }
    >
      {(entry, refetch) => <EntryStatus entry={entry} refetch={refetch} />}
    </PollingPage>
  );
}

ignoreRepeatedActivation();
renderLocalizedPage(CATALOGUES, <StatusPage />);
