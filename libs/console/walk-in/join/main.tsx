import type { VNode } from 'preact';
import type {
  CustomerResponseDto,
  PublicQueueResponseDto,
} from '../../../../src/modules/walk-in/public/dto/public-responses.dto.js';
import { renderLocalizedPage } from '../../shared/i18n/locale.js';
import { QrCode } from '../../shared/qr-code.js';
import { ignoreRepeatedActivation } from '../../shared/repeat-guard.js';
import { useTitle } from '../../shared/use-title.js';
import { CATALOGUES, useWalkInLocale } from '../catalogues.js';
import { PollingPage } from '../polling-page.js';
import { getPathSegment, sendPublicRequest } from '../public-api.js';
import type { JoinViewProps } from './join-form.js';
import { KioskView } from './kiosk-view.js';
import { PhoneView } from './phone-view.js';
import { fetchSavedEntry } from './saved-entry.js';

const queueId = getPathSegment(1);
const parameters = new URLSearchParams(location.search);
const view = ['poster', 'kiosk'].find((name) => parameters.has(name)) ?? 'form';

interface JoinPageData {
  queue: PublicQueueResponseDto;
  entry?: CustomerResponseDto;
}

async function fetchJoinPageData(): Promise<JoinPageData> {
  const [queue, entry] = await Promise.all([
    sendPublicRequest<PublicQueueResponseDto>('GET', `queues/${queueId}`),
    view === 'form' ? fetchSavedEntry(queueId) : undefined,
  ]);
  return { queue, entry };
}

function Poster({ joinUrl }: { joinUrl: string }): VNode {
  const { messages } = useWalkInLocale();
  return (
    <>
      <h2>{messages.scanToJoin}</h2>
      <QrCode url={joinUrl} label={messages.qrCode} />
      <p class="muted" dir="ltr">
        {joinUrl}
      </p>
      <button class="screen-only" onClick={() => print()}>
        {messages.printPoster}
      </button>
    </>
  );
}

function JoinView({ entry, ...props }: JoinPageData & JoinViewProps): VNode {
  const { messages } = useWalkInLocale();
  useTitle(`${messages.join} · ${props.queue.name}`);
  return (
    <div class={`phone ${view}`}>
      <h1 dir="auto">{props.queue.name}</h1>
      {view === 'poster' && <Poster joinUrl={props.queue.join_url} />}
      {view === 'kiosk' && (
        <KioskView {...props} shouldPrint={parameters.get('kiosk') === 'print'} />
      )}
      {view === 'form' && <PhoneView {...props} entry={entry} />}
    </div>
  );
}

function JoinPage(): VNode {
  const { messages } = useWalkInLocale();
  return (
    <PollingPage<JoinPageData>
      fetchData={fetchJoinPageData}
      getIntervalMs={() => 5000}
      describeNotFound={() => messages.notJoinable}
    >
      {(data, refetch) => <JoinView {...data} refetch={refetch} />}
    </PollingPage>
  );
}

ignoreRepeatedActivation();
renderLocalizedPage(CATALOGUES, <JoinPage />, { isSharedDevice: view === 'kiosk' });
