import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type {
  BoardResponseDto,
  BoardsResponseDto,
} from '../../../../src/modules/walk-in/public/dto/public-responses.dto.js';
import { renderLocalizedPage } from '../../shared/i18n/locale.js';
import { QrCode } from '../../shared/qr-code.js';
import { useTitle } from '../../shared/use-title.js';
import { CATALOGUES, useWalkInLocale } from '../catalogues.js';
import { PollingPage } from '../polling-page.js';
import { getPathSegment, sendPublicRequest } from '../public-api.js';
import { ClosedNotice, Wait } from '../queue-stats.js';
import { type SoundMode, useAnnouncements } from './announcements.js';
import { type Call, listCurrentCalls } from './calls.js';
import { readSoundMode, SoundSwitch } from './sound-switch.js';
import './board.css';

const MAX_NEXT_LABEL_COUNT = 12;
const LABELS_PER_ROW = 3;

const queueIds = [
  getPathSegment(2),
  ...new URLSearchParams(location.search).getAll('with'),
].flatMap((ids) => ids.match(/[\w-]+/g) ?? []);

function CurrentCalls({ calls }: { calls: Call[] }): VNode {
  const { messages, language } = useWalkInLocale();
  const [latest] = calls;
  // In the order of their names, so that a counter keeps its position on the screen.
  const callsByCounter = [...calls].sort((a, b) =>
    (a.counter ?? '').localeCompare(b.counter ?? '', language, { numeric: true }),
  );
  return (
    <section
      class="card serving"
      aria-labelledby="serving"
      style={{ '--call-count': calls.length }}
    >
      <h2 id="serving">{messages.nowServing}</h2>
      <div class="latest" role="status">
        {latest ? (
          <p key={latest.key}>
            <strong dir="auto">{latest.label}</strong> <bdi>{latest.counter}</bdi>
          </p>
        ) : (
          <span class="muted">{messages.noCall}</span>
        )}
      </div>
      {calls.length > 1 && (
        <ul>
          {callsByCounter.map(({ key, label, counter }) => (
            <li key={key} aria-current={key === latest?.key}>
              <strong dir="auto">{label}</strong> <bdi>{counter}</bdi>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

function NextLabels({ queue, queueCount }: { queue: BoardResponseDto; queueCount: number }): VNode {
  const { messages } = useWalkInLocale();
  const rowCount = Math.max(1, Math.floor(MAX_NEXT_LABEL_COUNT / LABELS_PER_ROW / queueCount));
  const title = queueCount > 1 ? queue.name : messages.next;
  return (
    <section class="card next" aria-label={title}>
      <div>
        <h2>
          <bdi>{title}</bdi>
        </h2>
        <p class="muted">
          {queue.length === 0 ? messages.nobodyWaiting : messages.formatWaitingCount(queue.length)}
          {queue.open && queue.length > 0 && (
            <>
              {' · '}
              <span class="unseen">{messages.estimatedWait} </span>
              <Wait seconds={queue.estimated_wait_seconds} />
            </>
          )}
        </p>
        <ol>
          {queue.next_labels.slice(0, rowCount * LABELS_PER_ROW).map((label, index) => (
            <li key={index} dir="auto">
              {label}
            </li>
          ))}
        </ol>
        {!queue.open && <ClosedNotice queue={queue} />}
      </div>
      {queue.open && queue.join_url && (
        <p class="invitation">
          <QrCode url={queue.join_url} label={messages.qrCode} /> {messages.scanToJoin}
        </p>
      )}
    </section>
  );
}

function Board({ queues, soundMode }: BoardsResponseDto & { soundMode: SoundMode }): VNode {
  const { messages } = useWalkInLocale();
  const calls = listCurrentCalls(queues);
  const title = queues.map(({ name }) => name).join(' · ');
  useTitle(`${messages.nowServing} · ${title}`);
  useAnnouncements(calls, soundMode);
  return (
    <div
      class={`board ${queues.length > 1 ? 'several' : ''}`}
      style={{ '--queue-count': queues.length }}
    >
      <h1 class={queues.length > 1 ? 'unseen' : undefined}>
        <bdi>{title}</bdi>
      </h1>
      <CurrentCalls calls={calls} />
      <div class="queues">
        {queues.map((queue) => (
          <NextLabels key={queue.id} queue={queue} queueCount={queues.length} />
        ))}
      </div>
    </div>
  );
}

function BoardPage(): VNode {
  const { messages } = useWalkInLocale();
  const [soundMode, setSoundMode] = useState(readSoundMode);
  return (
    <PollingPage<BoardsResponseDto>
      fetchData={() => sendPublicRequest('GET', `boards?queues=${queueIds.join()}`)}
      getIntervalMs={() => 1000}
      describeNotFound={() => messages.noQueue}
      controls={<SoundSwitch mode={soundMode} onChange={setSoundMode} />}
    >
      {({ queues }) => <Board queues={queues} soundMode={soundMode} />}
    </PollingPage>
  );
}

renderLocalizedPage(CATALOGUES, <BoardPage />);
