import { Injectable } from '@nestjs/common';
import { HttpClientService } from '../../infrastructure/http-client/http-client.service.js';
import { createLruCache } from '../../infrastructure/cache/lru-cache.js';
import { ClockService } from '../../infrastructure/redis/clock.service.js';
import type { IssuerEntity } from './issuer.entity.js';
import { KeySet, type KeySetPredicate } from './key-set.js';
import { RemoteJwks } from './remote-jwks.js';

const MAX_KEY_SETS = 5000;

/** The public keys of issuers, whether given inline or fetched. */
@Injectable()
export class IssuerKeysService {
  private readonly inlineKeySets = createLruCache<KeySet>({
    max: MAX_KEY_SETS,
    memoMethod: (json) => new KeySet(json),
  });
  private readonly remoteKeySets = createLruCache<RemoteJwks>({
    max: MAX_KEY_SETS,
    memoMethod: (url) => new RemoteJwks(url, this.httpClient, this.clock),
  });

  constructor(
    private readonly httpClient: HttpClientService,
    private readonly clock: ClockService,
  ) {}

  /** False if the last fetch of the issuer's `jwks_url` failed. */
  hasCurrentKeys({ jwksUrl }: IssuerEntity): boolean {
    return !jwksUrl || this.remoteKeySets.memo(jwksUrl).isCurrent;
  }

  /** Returns the issuer's key set if it satisfies `predicate`. */
  async find({ jwks, jwksUrl }: IssuerEntity, predicate: KeySetPredicate): Promise<KeySet | null> {
    if (jwksUrl) return this.remoteKeySets.memo(jwksUrl).find(predicate);
    const keys = this.inlineKeySets.memo(jwks as string);
    return (await predicate(keys)) ? keys : null;
  }
}
