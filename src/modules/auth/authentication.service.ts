import { Inject, Injectable } from '@nestjs/common';
import { type RowDependency, trackRowDependencies } from '../../infrastructure/cache/row-cache.js';
import { ApiError } from '../../common/errors/api-error.js';
import { createLruCache } from '../../infrastructure/cache/lru-cache.js';
import { ClockService } from '../../infrastructure/redis/clock.service.js';
import {
  CREDENTIAL_VERIFIERS,
  type CredentialVerifier,
  type PrincipalResolver,
} from './credential-verifier.js';
import { type Authorization, canAccessWorkspace, type Principal } from './principal.js';

const BEARER_PATTERN = /^bearer\s+(.+)$/i;
/** Enough for about 150,000 browser sessions. */
const MAX_CACHE_BYTES = 128 * 1024 * 1024;
const ENTRY_OVERHEAD_BYTES = 600;
/** A principal is resolved again after this time, even if no row was invalidated. */
const PRINCIPAL_TTL_MS = 15_000;

interface CachedCredential {
  resolvePrincipal: PrincipalResolver;
  principal: Principal | null;
  /** One for each cached row that `principal` was resolved from. */
  dependencies: RowDependency[];
  freshUntilMs: number;
}

const isCurrent = ({ isStale }: RowDependency): boolean => !isStale;

/** Resolves an `Authorization` header to a principal. Only verified credentials are cached. */
@Injectable()
export class AuthenticationService {
  private readonly cache = createLruCache<CachedCredential>({
    maxSize: MAX_CACHE_BYTES,
    sizeCalculation: (_credential, header) => ENTRY_OVERHEAD_BYTES + header.length,
  });

  constructor(
    private readonly clock: ClockService,
    @Inject(CREDENTIAL_VERIFIERS) private readonly verifiers: CredentialVerifier[],
  ) {}

  /** Returns null for an invalid credential. A cache hit returns synchronously. */
  authenticate(header = ''): Principal | null | Promise<Principal | null> {
    const cached = this.cache.get(header);
    return cached?.dependencies.every(isCurrent) && cached.freshUntilMs > this.clock.nowMs()
      ? this.discardIfExpired(cached.principal)
      : this.loadPrincipal(header, cached?.resolvePrincipal);
  }

  /** For streams: whether `header` is still valid, for the same workspace and scopes. */
  async isStillAuthorized({ header, principal, workspace }: Authorization): Promise<boolean> {
    const current = await Promise.resolve(this.authenticate(header)).catch((error: unknown) => {
      if (error instanceof ApiError && error.code === 'unauthorized') return null;
      throw error;
    });
    if (!current || (workspace && !canAccessWorkspace(current, workspace))) return false;
    return principal.scopes.isSubsetOf(current.scopes);
  }

  private async loadPrincipal(
    header: string,
    cachedResolver?: PrincipalResolver,
  ): Promise<Principal | null> {
    const resolvePrincipal = cachedResolver ?? (await this.verifyHeader(header));
    if (!resolvePrincipal) return null;
    const { value: principal, dependencies } = await trackRowDependencies(resolvePrincipal);
    this.cache.set(header, {
      resolvePrincipal,
      principal,
      dependencies,
      freshUntilMs: this.clock.nowMs() + PRINCIPAL_TTL_MS,
    });
    return this.discardIfExpired(principal);
  }

  private async verifyHeader(header: string): Promise<PrincipalResolver | undefined> {
    const token = BEARER_PATTERN.exec(header)?.[1];
    if (token === undefined) return undefined;
    for (const verifier of this.verifiers) {
      const resolvePrincipal = await verifier.verify(token);
      if (resolvePrincipal) return resolvePrincipal;
    }
    return undefined;
  }

  private discardIfExpired(principal: Principal | null): Principal | null {
    return principal?.expiresMs !== undefined && principal.expiresMs <= this.clock.nowMs()
      ? null
      : principal;
  }
}
