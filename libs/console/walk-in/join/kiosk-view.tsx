import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { CustomerResponseDto } from '../../../../src/modules/walk-in/public/dto/public-responses.dto.js';
import { QrCode } from '../../shared/qr-code.js';
import { useWalkInLocale } from '../catalogues.js';
import { Ticket } from '../ticket.js';
import { createJoinToken, JoinForm, type JoinViewProps } from './join-form.js';

const TICKET_TIMEOUT_MS = 20_000;
const FORM_TIMEOUT_MS = 60_000;
const ACTIVITY_EVENTS = ['pointerdown', 'keydown', 'input'];

/** Calls `onTimeout` after `timeoutMs` without user activity. A new `resetKey` restarts it. */
function useIdleTimeout(timeoutMs: number, resetKey: string, onTimeout: () => void): void {
  useLayoutEffect(() => {
    let timer = setTimeout(onTimeout, timeoutMs);
    function restartTimer(): void {
      clearTimeout(timer);
      timer = setTimeout(onTimeout, timeoutMs);
    }
    for (const type of ACTIVITY_EVENTS) addEventListener(type, restartTimer);
    return () => {
      clearTimeout(timer);
      for (const type of ACTIVITY_EVENTS) removeEventListener(type, restartTimer);
    };
  }, [timeoutMs, resetKey]);
}

function KioskTicket(props: {
  entry: CustomerResponseDto;
  shouldPrint: boolean;
  onDone(): void;
}): VNode {
  const { entry, shouldPrint, onDone } = props;
  const { messages, formats } = useWalkInLocale();
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Not a button, which a second press of Enter on the form would activate.
    element.current?.focus();
    if (shouldPrint) print();
  }, []);
  return (
    <div class="receipt" ref={element} tabIndex={-1}>
      <Ticket entry={entry} advice={messages.scanToFollow} />
      <QrCode url={entry.status_url} label={messages.qrCode} />
      <p class="muted">
        {formats.formatInstant(entry.server_time, {
          dateStyle: 'medium',
          timeStyle: 'short',
          timeZone: entry.timezone,
        })}
      </p>
      <div class="buttons screen-only">
        <button onClick={() => print()}>{messages.printTicket}</button>
        <button class="primary" onClick={onDone}>
          {messages.done}
        </button>
      </div>
    </div>
  );
}

/** Joins one person after another. It stores nothing, and resets its answers and language. */
export function KioskView({
  shouldPrint,
  ...props
}: JoinViewProps & { shouldPrint: boolean }): VNode {
  const { setLanguage } = useWalkInLocale();
  const [joinToken, setJoinToken] = useState(createJoinToken);
  const [entry, setEntry] = useState<CustomerResponseDto>();

  function resetKiosk(): void {
    setEntry(undefined);
    setJoinToken(createJoinToken());
    setLanguage();
  }
  useIdleTimeout(entry ? TICKET_TIMEOUT_MS : FORM_TIMEOUT_MS, joinToken, resetKiosk);

  return entry ? (
    <KioskTicket entry={entry} shouldPrint={shouldPrint} onDone={resetKiosk} />
  ) : (
    <JoinForm
      key={joinToken}
      {...props}
      getJoinToken={() => joinToken}
      isSharedDevice
      onJoin={setEntry}
    />
  );
}
