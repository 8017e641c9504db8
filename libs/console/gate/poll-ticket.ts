import type { GateStatusDto } from '../../../src/modules/gate/dto/gate.dto.js';
import { readStorage, writeStorage } from '../shared/storage.js';
import { pageData } from './page-data.js';
import type { View } from './view.js';

const TICKET_URL = `/gate/${pageData.workspace_id}/ticket`;
const PROGRESS_STORAGE_NAME = `gate-progress:${pageData.workspace_id}`;
/** With `FAILURE_RETRY_S`, short enough to replace a lost poll within the default `idle_s`. */
const REQUEST_TIMEOUT_MS = 5000;
const FAILURE_RETRY_S = 2;
/** A stored start position that no tab has refreshed for this long belongs to an earlier wait. */
const PROGRESS_TTL_MS = 300_000;
/** Slows the redirect loop that results if the proxy withholds the session cookie from `verify`. */
const MIN_REDIRECT_INTERVAL_MS = 3000;

interface PollOutcome {
  view: View;
  retryAfterS: number;
}

let startPosition = 0;

/** The share of the wait's highest position that is behind the visitor. Tabs and reloads share it. */
function updateProgress(position: number): number {
  const stored = readStorage('localStorage', PROGRESS_STORAGE_NAME) ?? '';
  const [storedPosition = 0, storedMs = 0] = stored.split(' ').map(Number);
  const isCurrent = Date.now() - storedMs < PROGRESS_TTL_MS;
  startPosition = Math.max(startPosition, position, isCurrent ? storedPosition : 0);
  writeStorage('localStorage', PROGRESS_STORAGE_NAME, `${startPosition} ${Date.now()}`);
  return 1 - position / startPosition;
}

function toView(status: GateStatusDto): View {
  const { state, position, opens_at: opensAt } = status;
  if (opensAt) {
    const clockOffsetMs = Date.parse(status.server_time) - Date.now();
    return { state: 'countdown', opening: { opensAt, clockOffsetMs } };
  }
  const progress = position ? updateProgress(position) : 1;
  return { state, position, etaS: status.eta_seconds, progress };
}

async function pollOnce(previous: View): Promise<PollOutcome> {
  const outage: View = { ...previous, state: 'outage', etaS: null };
  // The jitter spreads a crowd's retries.
  const jitterS = Math.random();
  try {
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    const response = await fetch(TICKET_URL, { method: 'POST', signal });
    if (response.ok) {
      const status = (await response.json()) as GateStatusDto;
      return { view: toView(status), retryAfterS: status.retry_after ?? 0 };
    }
    const viewsByStatus: Record<number, View> = {
      400: { state: 'cookiesBlocked' },
      // The gate has been removed, so the site decides.
      404: { state: 'admitted' },
      410: { state: 'refused' },
      429: { state: 'refused' },
    };
    const retryAfterS = Number(response.headers.get('retry-after')) || FAILURE_RETRY_S;
    return { view: viewsByStatus[response.status] ?? outage, retryAfterS: retryAfterS + jitterS };
  } catch {
    return { view: outage, retryAfterS: FAILURE_RETRY_S + jitterS };
  }
}

function returnToSite(): void {
  const { return_to: returnTo } = pageData;
  const elapsedMs = Date.now() - Number(readStorage('sessionStorage', 'gate-redirected'));
  writeStorage('localStorage', PROGRESS_STORAGE_NAME, null);
  setTimeout(
    () => {
      writeStorage('sessionStorage', 'gate-redirected', String(Date.now()));
      // The browser carries a deep link's fragment through the proxy's redirect.
      location.replace(returnTo.includes('#') ? returnTo : returnTo + location.hash);
    },
    Math.abs(elapsedMs) < MIN_REDIRECT_INTERVAL_MS ? MIN_REDIRECT_INTERVAL_MS : 0,
  );
}

/** Polls until the visitor is admitted, and then leaves the page. */
export async function pollUntilAdmitted(onView: (view: View) => void): Promise<void> {
  // Chromium does not freeze a hidden tab that holds a lock. Plain HTTP has no `navigator.locks`.
  void navigator.locks
    ?.request(TICKET_URL, { mode: 'shared' }, () => new Promise(() => undefined))
    .catch(() => undefined);
  for (let view: View = { state: 'joining' }; ;) {
    const outcome = await pollOnce(view);
    onView((view = outcome.view));
    if (view.state === 'admitted') return returnToSite();
    // A hidden tab throttles chained timers to one a minute, but not one set after a response.
    await new Promise((resolve) => setTimeout(resolve, outcome.retryAfterS * 1000));
  }
}
