import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { formatCountdown } from '../../shared/i18n/formats.js';
import { useWalkInLocale } from '../catalogues.js';

const TICK_MS = 250;

/** Counts down from `serverTime`, so the device's clock has no effect. */
export function Countdown({ until, serverTime }: { until: string; serverTime: string }): VNode {
  const { messages } = useWalkInLocale();
  const deadlineMs = useMemo(
    () => performance.now() + Date.parse(until) - Date.parse(serverTime),
    [until, serverTime],
  );
  const [, setTickCount] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTickCount((count) => count + 1), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <p class="muted" role="timer">
      {messages.formatTimeLeft(formatCountdown((deadlineMs - performance.now()) / 1000))}
    </p>
  );
}
