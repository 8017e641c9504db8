import { Injectable } from '@nestjs/common';
import { AccountsService } from '../accounts/accounts.service.js';
import { WorkspacesService } from '../workspaces/workspaces.service.js';
import type { Principal } from '../auth/principal.js';
import type { PrincipalResolver, CredentialVerifier } from '../auth/credential-verifier.js';
import { expandScopes } from '../../common/scopes.js';
import { ApiKeyFormatService } from './api-key-format.service.js';
import { KEY_KIND_CONFIGS } from './api-key-kinds.js';
import type { ApiKeyEntity } from './api-key.entity.js';
import { ApiKeysService } from './api-keys.service.js';

@Injectable()
export class ApiKeyVerifier implements CredentialVerifier {
  constructor(
    private readonly format: ApiKeyFormatService,
    private readonly keys: ApiKeysService,
    private readonly workspaces: WorkspacesService,
    private readonly accounts: AccountsService,
  ) {}

  verify(token: string): PrincipalResolver | undefined {
    if (!this.format.isWellFormed(token)) return undefined;
    const hash = this.format.hash(token);
    return () => this.resolvePrincipal(hash);
  }

  async resolvePrincipal(hash: string): Promise<Principal | null> {
    const key = await this.keys.findCachedByHash(hash);
    const owner = key && (await this.resolveOwner(key));
    if (!key || !owner) return null;
    const { id, kind, joinsPerMinute: perMinute } = key;
    return {
      id,
      kind,
      name: key.name,
      scopes: expandScopes(key.scopes),
      apiKey: { hash, allowedOrigins: key.allowedOrigins, joinsPerMinute: perMinute },
      joinLimit: KEY_KIND_CONFIGS[kind].isJoinRateLimited ? { id, perMinute } : undefined,
      expiresMs: key.expiresMs ?? undefined,
      ...owner,
    };
  }

  /** Returns null if the owner is gone: a key deleted by cascade may still be cached. */
  private async resolveOwner({
    workspaceId,
    accountId,
    fleetId,
  }: ApiKeyEntity): Promise<Partial<Principal> | null> {
    if (workspaceId) {
      const workspace = await this.workspaces.get(workspaceId);
      return workspace && { workspace };
    }
    if (accountId) {
      const account = await this.accounts.get(accountId);
      return account && { grants: [{ accountId, workspaceIds: null }] };
    }
    return fleetId ? { fleetId } : {};
  }
}
