import { runBestEffort, sleep } from './backoff.js';
import { sendRequest, isRetryable } from './http.js';

/** The 201 response of POST /api/v1/sessions. */
export interface ReadyResponse {
  status: 'ready';
  session_id: string;
  /** A JWT for the pod. An extension replaces it, and `expires_at`. */
  session_token: string;
  pod_host: string;
  connect_url: string | null;
  /** Epoch seconds. */
  expires_at: number;
  subject?: string;
  metadata?: unknown;
}

/** An occupied seat. It sends heartbeats until the session ends. */
export interface Session extends ReadyResponse {
  /** Releases the seat. It never rejects, is idempotent, and works during page unload. */
  end: () => Promise<void>;
  /** Moves `expires_at`. It needs a key with `sessions:write`, and may reject with `seat_contended`. */
  extend: () => Promise<void>;
  /** Resolves when the session has ended, for any reason. */
  ended: Promise<void>;
}

/** What a session needs from the client that acquired it. */
export interface SessionOwner {
  mintUrl: URL;
  extendSession(sessionId: string): Promise<Partial<ReadyResponse>>;
  saveForReload(session: ReadyResponse): void;
  discardSavedState(): void;
}

/** A previous page's deferred end may arrive after the first heartbeat, and takes effect in 4 s. */
const SECOND_HEARTBEAT_DELAY_S = 2;

export async function releaseSession(
  mintUrl: URL,
  ready: ReadyResponse,
  defer?: 'true' | 'if_shared',
): Promise<void> {
  const url = new URL(`${mintUrl.href}/${ready.session_id}${defer ? `?defer=${defer}` : ''}`);
  await runBestEffort(() =>
    sendRequest(url, ready.session_token, { method: 'DELETE', keepalive: true }),
  );
}

/** Also updates the token and expiry in `ready`, if the session has been extended. */
export async function sendHeartbeat(mintUrl: URL, ready: ReadyResponse): Promise<ReadyResponse> {
  const url = new URL(`${mintUrl.href}/${ready.session_id}/heartbeat?renew_token=true`);
  return Object.assign(ready, await sendRequest(url, ready.session_token, { method: 'POST' }));
}

export function startSession(
  owner: SessionOwner,
  ready: ReadyResponse,
  heartbeatS: number,
  shouldEndOnClose: boolean,
): Session {
  const { mintUrl } = owner;
  const session = ready as Session;
  const endController = new AbortController();
  const { signal } = endController;

  // Browsers throttle a hidden tab's repeating timers to one per minute, but not a timer set after
  // a fetch.
  async function runHeartbeatLoop(): Promise<void> {
    for (let maxDelayS = SECOND_HEARTBEAT_DELAY_S; !signal.aborted;) {
      try {
        await sendHeartbeat(mintUrl, session);
      } catch (error) {
        if (!isRetryable(error)) return endController.abort();
      }
      await sleep(Math.min(heartbeatS, maxDelayS), signal);
      // Heartbeats get more frequent near the expiry, to receive a late extension's token in time.
      maxDelayS = Math.max(1, Math.abs(session.expires_at - Date.now() / 1000) / 2);
    }
  }

  globalThis.addEventListener?.(
    'pagehide',
    () => {
      owner.saveForReload(session);
      if (shouldEndOnClose) void releaseSession(mintUrl, session, 'true');
    },
    { signal },
  );
  // A page restored by Back revokes its deferred end.
  globalThis.addEventListener?.(
    'pageshow',
    () => {
      owner.discardSavedState();
      sendHeartbeat(mintUrl, session).catch(() => undefined);
    },
    { signal },
  );

  session.end = (): Promise<void> => {
    endController.abort();
    owner.discardSavedState();
    return releaseSession(mintUrl, session);
  };
  session.extend = async (): Promise<void> => {
    Object.assign(session, await owner.extendSession(session.session_id));
  };
  session.ended = runHeartbeatLoop();
  return session;
}
