import { computeBackoffS, runBestEffort, sleep } from './backoff.js';
import { AnteroomError } from './error.js';
import { readEventStream } from './event-stream.js';
import { sendRequest, isRetryable, createRequest } from './http.js';
import { saveState, takeState } from './page-state.js';
import { type ReadyResponse, releaseSession, sendHeartbeat, type SessionOwner } from './session.js';
import type { QueuePosition, WaitOptions } from './wait-options.js';

/** The minimum interval between attempts to open the event stream. The client polls in between. */
const STREAM_RETRY_MS = 30_000;
const MAX_BACKOFF_S = 10;

type TicketStatus = (QueuePosition | { state: 'expired'; claimed?: true }) & {
  retry_after: number;
};
type QueuedResponse = QueuePosition & {
  status: 'queued';
  queue_ticket: string;
  retry_after: number;
};

interface SavedState {
  idempotencyKey: string;
  ticket: string | undefined;
  session: ReadyResponse | undefined;
}

const createIdempotencyKey = (): string => crypto.getRandomValues(new BigUint64Array(3)).join('-');

/** Takes one ticket from join to claim. */
export class QueueClient implements SessionOwner {
  readonly mintUrl: URL;
  /** Sent with every mint, so that a retry after a lost response creates no duplicate. */
  private idempotencyKey = createIdempotencyKey();
  private key = '';
  private ticket: string | undefined;
  /** Once queued, at most `retry_after`: a longer backoff could exceed the idle timeout. */
  private maxBackoffS = MAX_BACKOFF_S;
  private nextStreamAttemptMs = 0;
  private isMintOutcomeUnknown = false;
  /** Identifies the options that a reloaded page must repeat to resume. Set once the key is known. */
  private statePrefix = '';
  private resumedState: SavedState | undefined;
  /** The next page may resume the ticket or session, so releasing either is deferred. */
  private isPageLeft = false;

  constructor(
    private readonly options: WaitOptions,
    private readonly signal: AbortSignal,
  ) {
    const base = String(options.url).replace(/\/*$/, '/');
    this.mintUrl = new URL('api/v1/sessions', new URL(base, globalThis.location?.href));
    this.ticket = options.ticket;
  }

  async acquireSeat(): Promise<ReadyResponse> {
    await this.renewKey();
    this.signal.throwIfAborted();
    const resumedSession = await this.resumeSavedState();
    if (resumedSession) return resumedSession;
    for (;;) {
      if (this.ticket) await this.waitUntilClaimable(this.ticket);
      try {
        const response = await this.retryRequest(() => this.mint());
        if (response.status === 'ready') return response;
        this.reportProgress(response.queue_ticket, response);
      } catch (error) {
        const code = (error as AnteroomError | undefined)?.code;
        if (code === 'ticket_claimed') {
          throw new AnteroomError('claimed', 'The seat was claimed elsewhere.', 409);
        }
        if (code !== 'ticket_cancelled' || !this.resumedState) throw error;
        // The reload took longer than the previous page's deferred cancel.
        this.idempotencyKey = createIdempotencyKey();
        this.ticket = this.resumedState = undefined;
      }
    }
  }

  saveForReload(session = this.resumedState?.session): void {
    const { statePrefix, idempotencyKey, ticket } = this;
    this.isPageLeft = true;
    const state: SavedState = { idempotencyKey, ticket, session };
    if (statePrefix) saveState(statePrefix + idempotencyKey, state);
  }

  discardSavedState(): void {
    takeState(this.statePrefix + this.idempotencyKey);
  }

  async extendSession(sessionId: string): Promise<Partial<ReadyResponse>> {
    await this.renewKey();
    return sendRequest(this.getUrl(`${sessionId}/extend`), this.key, { method: 'POST' });
  }

  /** With `one_per_subject`, another client may be using the same session. */
  releaseUnusedSession(ready: ReadyResponse): Promise<void> {
    return releaseSession(this.mintUrl, ready, this.isPageLeft ? 'true' : 'if_shared');
  }

  /** Starts its request synchronously, as a `pagehide` handler requires. */
  async cancelTicket(): Promise<void> {
    if (!this.ticket || !this.key) return;
    const url = this.getTicketUrl(this.ticket);
    if (this.isPageLeft) url.searchParams.set('defer', 'true');
    this.ticket = undefined;
    await runBestEffort(() => sendRequest(url, this.key, { method: 'DELETE', keepalive: true }));
  }

  /**
   * Releases the ticket or seat. A mint whose response was lost may have taken a seat, so it is
   * replayed first.
   */
  async releaseResources(): Promise<void> {
    const response = this.isMintOutcomeUnknown ? await runBestEffort(() => this.mint()) : undefined;
    await (response?.status === 'ready'
      ? this.releaseUnusedSession(response)
      : this.cancelTicket());
  }

  /** Adopts what the previous page saved, and returns its session if that is still live. */
  private async resumeSavedState(): Promise<ReadyResponse | undefined> {
    const { persona, workspaceId, ticket } = this.options;
    // A JWT may differ on every page load, whereas another API key may be another workspace's.
    const keySuffix = this.key.includes('.') ? '' : this.key.slice(-8);
    this.statePrefix = `anteroom${JSON.stringify([this.mintUrl, keySuffix, persona, workspaceId, ticket])}`;
    const state = (this.resumedState = takeState<SavedState>(this.statePrefix));
    if (!state) return undefined;
    this.idempotencyKey = state.idempotencyKey;
    const { session } = state;
    this.ticket = session ? ticket : state.ticket;
    return (
      session &&
      this.retryRequest(() => sendHeartbeat(this.mintUrl, session)).catch(
        () => (state.session = undefined),
      )
    );
  }

  /** Resolves when the next step is a mint: to claim, to get a claimed session, or to rejoin. */
  private async waitUntilClaimable(ticket: string): Promise<void> {
    for await (const status of this.watchStatus(ticket)) {
      if (status.state !== 'expired') this.reportProgress(ticket, status);
      if (status.state !== 'waiting') return;
    }
  }

  private async *watchStatus(ticket: string): AsyncGenerator<TicketStatus> {
    for (;;) {
      this.signal.throwIfAborted();
      if (Date.now() >= this.nextStreamAttemptMs) {
        const openedMs = Date.now();
        yield* readEventStream(
          createRequest(this.getTicketUrl(ticket, '/events'), this.key),
          this.signal,
        );
        this.nextStreamAttemptMs = openedMs + STREAM_RETRY_MS;
      }
      const status = await this.retryRequest(() =>
        sendRequest<TicketStatus>(this.getTicketUrl(ticket), this.key),
      );
      yield status;
      await sleep(status.retry_after, this.signal);
    }
  }

  /** Never aborted by `signal`, because its response identifies the ticket or seat to release. */
  private async mint(): Promise<ReadyResponse | QueuedResponse> {
    const { persona, priority, workspaceId } = this.options;
    const body = { persona, priority, workspace_id: workspaceId, queue_ticket: this.ticket };
    const response = await sendRequest<ReadyResponse | QueuedResponse>(this.mintUrl, this.key, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'idempotency-key': this.idempotencyKey },
      body: JSON.stringify(body),
    }).catch((error: AnteroomError) => {
      this.isMintOutcomeUnknown ||= (error.status ?? 500) >= 500;
      throw error;
    });
    this.isMintOutcomeUnknown = false;
    if (response.status === 'queued') this.ticket = response.queue_ticket;
    return response;
  }

  private async retryRequest<Result>(attempt: () => Promise<Result>): Promise<Result> {
    for (let failureCount = 0, isKeyFresh = false; ; failureCount++) {
      this.signal.throwIfAborted();
      try {
        return await attempt();
      } catch (error) {
        this.signal.throwIfAborted();
        isKeyFresh = !isKeyFresh && (error as AnteroomError).status === 401;
        if (isKeyFresh && (await this.renewKey())) continue;
        if (!isRetryable(error)) throw error;
        const seconds = computeBackoffS(error, failureCount, this.maxBackoffS);
        this.options.onProgress?.({ state: 'retrying', error, retry_in_seconds: seconds });
        await sleep(seconds, this.signal);
      }
    }
  }

  /** Returns whether the key changed. */
  private async renewKey(): Promise<boolean> {
    const [previousKey, { key }] = [this.key, this.options];
    this.key = typeof key === 'function' ? await key() : key;
    return this.key !== previousKey;
  }

  private reportProgress(ticket: string, status: QueuePosition & { retry_after: number }): void {
    this.signal.throwIfAborted();
    const { state, position, eta_seconds, retry_after } = status;
    this.maxBackoffS = Math.min(retry_after, MAX_BACKOFF_S);
    this.options.onProgress?.({ state, ticket, position, eta_seconds });
  }

  private getTicketUrl(ticket: string, suffix = ''): URL {
    return this.getUrl(`queue/${encodeURIComponent(ticket)}${suffix}`);
  }

  private getUrl(path: string): URL {
    const url = new URL(`${this.mintUrl.href}/${path}`);
    if (this.options.workspaceId) url.searchParams.set('workspace_id', this.options.workspaceId);
    return url;
  }
}
