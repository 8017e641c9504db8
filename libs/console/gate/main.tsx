import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { formatCountdown } from '../shared/i18n/formats.js';
import { LanguageSwitch, renderLocalizedPage, useLocale } from '../shared/i18n/locale.js';
import type { Messages } from './messages/en.js';
import { pageData } from './page-data.js';
import { pollUntilAdmitted } from './poll-ticket.js';
import { createPreview, type View } from './view.js';
import './gate.css';

const COUNTDOWN_REFRESH_MS = 250;
const preview = new URLSearchParams(location.search).get('preview');

function Countdown({ opensAt, clockOffsetMs }: NonNullable<View['opening']>): VNode {
  const { messages, formats } = useLocale<Messages>();
  const getRemainingS = (): number =>
    Math.ceil((Date.parse(opensAt) - Date.now() - clockOffsetMs) / 1000);
  const [remainingS, setRemainingS] = useState(getRemainingS);
  useEffect(() => {
    const timer = setInterval(() => setRemainingS(getRemainingS()), COUNTDOWN_REFRESH_MS);
    return () => clearInterval(timer);
  }, [opensAt, clockOffsetMs]);
  return (
    <dl class="figures">
      <div>
        <dt>{messages.opensIn}</dt>
        <dd>
          <span class="countdown" role="timer" dir="ltr">
            {formatCountdown(remainingS)}
          </span>
          <time dateTime={opensAt}>
            {formats.formatInstant(opensAt, { dateStyle: 'medium', timeStyle: 'short' })}
          </time>
        </dd>
      </div>
    </dl>
  );
}

function QueueProgress({ position, etaS, progress }: View & { position: number }): VNode {
  const { messages, formats } = useLocale<Messages>();
  return (
    <>
      <dl class="figures">
        {typeof etaS === 'number' && (
          <div>
            <dt>{messages.estimatedWait}</dt>
            <dd>{formats.formatDuration(etaS)}</dd>
          </div>
        )}
        <div>
          <dt>{messages.position}</dt>
          <dd>{formats.formatNumber(position)}</dd>
        </div>
      </dl>
      <progress aria-label={messages.progress} value={progress} />
    </>
  );
}

/** A logo that fails to load is left out. */
function Logo({ url }: { url: string }): VNode | null {
  const [hasFailed, setHasFailed] = useState(false);
  return hasFailed ? null : <img src={url} alt="" onError={() => setHasFailed(true)} />;
}

function WaitingPage(): VNode {
  const { messages } = useLocale<Messages>();
  const [view, setView] = useState<View>(
    preview === null ? { state: 'joining' } : createPreview(preview),
  );
  const [headline, advice] = messages.states[view.state];
  useEffect(() => void (preview === null && pollUntilAdmitted(setView)), []);
  useEffect(() => void (document.title = `${headline} · ${pageData.title}`), [headline]);

  return (
    <main>
      {preview !== null && <p class="notice">{messages.preview}</p>}
      <header>
        {pageData.logo_url && <Logo url={pageData.logo_url} />}
        <h1 dir="auto">{pageData.title}</h1>
        {pageData.message && (
          <p class="message" dir="auto">
            {pageData.message}
          </p>
        )}
      </header>
      <section class="card">
        <div role="status">
          <h2>{headline}</h2>
          <p class="muted">{advice}</p>
        </div>
        {view.opening && <Countdown {...view.opening} />}
        {view.position && <QueueProgress {...view} position={view.position} />}
      </section>
      <LanguageSwitch label={messages.language} />
    </main>
  );
}

if (pageData.accent_color) {
  document.documentElement.style.setProperty('--brand', pageData.accent_color);
}
renderLocalizedPage(import.meta.glob<{ default: Messages }>('./messages/*.ts'), <WaitingPage />);
