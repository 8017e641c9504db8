import { Logger } from '@nestjs/common';
import type { HttpClientService } from '../../infrastructure/http-client/http-client.service.js';
import type { ClockService } from '../../infrastructure/redis/clock.service.js';
import { KeySet, type KeySetPredicate } from './key-set.js';

const KEY_SET_TTL_MS = 5 * 60_000;
/** The minimum time between fetches, since anyone can send a token that matches no key. */
const COOLDOWN_MS = 5000;
const ACCEPTED_TYPES = 'application/jwk-set+json, application/json, */*;q=0.1';
const MAX_JWKS_BYTES = 256 * 1024;

const logger = new Logger('Issuers');

/**
 * The keys at one `jwks_url`. Unlike jose's remote key set, it keeps the last valid keys
 * while the issuer is down, and waits `COOLDOWN_MS` after a failed fetch.
 */
export class RemoteJwks {
  /** False until a fetch succeeds, and after one fails. The issuer may then have unknown keys. */
  isCurrent = false;
  private keys: KeySet | null = null;
  private staleAtMs = 0;
  private nextFetchMs = 0;
  private pendingFetch: Promise<void> | undefined;

  constructor(
    private readonly url: string,
    private readonly httpClient: HttpClientService,
    private readonly clock: ClockService,
  ) {}

  /** Returns the key set if it satisfies `predicate`. Otherwise refetches it, in case of a key rotation. */
  async find(predicate: KeySetPredicate): Promise<KeySet | null> {
    const cached = this.keys;
    if (cached && (await predicate(cached))) {
      if (this.staleAtMs <= this.clock.nowMs()) void this.refresh();
      return cached;
    }
    await this.refresh();
    const fetched = this.keys;
    return fetched && fetched !== cached && (await predicate(fetched)) ? fetched : null;
  }

  private async refresh(): Promise<void> {
    if (this.nextFetchMs > this.clock.nowMs()) return;
    this.pendingFetch ??= this.reloadKeys().finally(() => (this.pendingFetch = undefined));
    await this.pendingFetch;
  }

  private async reloadKeys(): Promise<void> {
    const fetched = await this.fetchKeySet().catch((error: Error) => {
      // Omits the query string, which may contain a secret.
      logger.warn(`Failed to fetch the JWKS at ${this.url.split('?')[0]}: ${error.message}`);
      return null;
    });
    const nowMs = this.clock.nowMs();
    const isFirstLoad = fetched && !this.keys;
    if (!isFirstLoad) this.nextFetchMs = nowMs + COOLDOWN_MS;
    this.isCurrent = fetched !== null;
    if (!fetched) return;
    this.staleAtMs = nowMs + KEY_SET_TTL_MS;
    if (fetched.json !== this.keys?.json) this.keys = fetched;
  }

  private async fetchKeySet(): Promise<KeySet> {
    const response = await this.httpClient.send({
      method: 'GET',
      url: this.url,
      headers: { accept: ACCEPTED_TYPES, 'user-agent': 'Anteroom' },
      maxResponseBytes: MAX_JWKS_BYTES,
    });
    if ('failure' in response) throw new Error(response.message);
    if (response.status !== 200)
      throw new Error(`Expected status 200, received ${response.status}`);
    if (!response.isComplete)
      throw new Error(`The response was truncated, or exceeds ${MAX_JWKS_BYTES / 1024} KiB`);
    return new KeySet(response.body.trim());
  }
}
