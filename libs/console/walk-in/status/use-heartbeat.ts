import { useEffect } from 'preact/hooks';
import { sendPublicRequest } from '../public-api.js';

const MAX_INTERVAL_MS = 5000;

/**
 * Sends heartbeats while the status page is open. Messaging apps load links to preview them, so
 * none is sent on load, or until the page has been visible at a timer tick.
 */
export function useHeartbeat(entryPath: string, timeoutS: number | null): void {
  useEffect(() => {
    if (timeoutS === null) return;
    let wasVisible = false;
    function sendHeartbeat(): void {
      wasVisible ||= !document.hidden;
      // Errors are ignored, because the page's polling reports them.
      if (wasVisible) sendPublicRequest('POST', `${entryPath}/heartbeat`).catch(() => null);
    }
    const timer = setInterval(sendHeartbeat, Math.min(MAX_INTERVAL_MS, (timeoutS * 1000) / 3));
    return () => clearInterval(timer);
  }, [timeoutS]);
}
