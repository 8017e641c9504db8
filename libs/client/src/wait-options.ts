import type { AnteroomError } from './error.js';

export interface WaitOptions {
  /** Anteroom's base URL, such as `https://queue.example.com`. */
  url: string | URL;
  /** A credential that can mint. A function is called again after a 401 response. */
  key: string | (() => string | Promise<string>);
  persona?: string;
  /** Secret keys only. */
  priority?: number;
  /** For a credential that is not bound to one workspace. */
  workspaceId?: string;
  /** An existing ticket, such as one that your backend created with a priority. */
  ticket?: string;
  /** Aborting cancels the ticket. It has no effect once `waitForSeat` has resolved. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Keep it well under the fleet's `session_idle_s`. The default is 10. */
  heartbeatS?: number;
  /** False keeps the session for `session_idle_s` after its page is closed or left, not for 4 s. */
  endOnClose?: boolean;
}

export interface QueuePosition {
  state: 'waiting' | 'claimable';
  position: number;
  eta_seconds: number | null;
}

export type Progress =
  | (QueuePosition & { ticket: string })
  | { state: 'retrying'; error: AnteroomError; retry_in_seconds: number };
