import { signal } from '@preact/signals';
import type { PrincipalResponseDto } from '../../../src/modules/auth/dto/principal.dto.js';
import type { Scope } from '../../../src/common/scopes.js';
import { readStorage, writeStorage } from '../shared/storage.js';
import { ApiError, sendRequest } from '../shared/request.js';
import { queryClient, usePolling } from '../shared/use-polling.js';

const PRINCIPAL_POLL_MS = 5000;

/** The server sends the same document for `/console` and `/portal`. */
export const IS_PORTAL = /\/portal\/?$/.test(location.pathname);
/** Separate, so that the portal never opens with the console's key, or replaces it. */
const KEY_STORAGE_NAME = IS_PORTAL ? 'portal-token' : 'key';

export interface Session {
  key: string;
  me: PrincipalResponseDto;
  /** The selected workspace. An account key has several. */
  workspaceId?: string;
}

export const session = signal<Session | undefined>();
/** Why the last session ended, unless the user signed out. */
export const signOutReason = signal<string | undefined>();

/** The key is stored in `sessionStorage` only: never in a URL, a cookie or `localStorage`. */
export function getSavedKey(): string | null {
  return readStorage('sessionStorage', KEY_STORAGE_NAME);
}

export function saveKey(key: string | null): void {
  writeStorage('sessionStorage', KEY_STORAGE_NAME, key);
}

function fetchPrincipal(key: string): Promise<PrincipalResponseDto> {
  return sendRequest('GET', 'api/v1/me', { headers: createAuthHeaders(key) });
}

/** Keeps the selected workspace if `me` can still access it. */
function setSession(key: string, me: PrincipalResponseDto): void {
  const selectedId = session.peek()?.workspaceId ?? readStorage('sessionStorage', 'workspace');
  const workspace = me.workspaces.find(({ id }) => id === selectedId) ?? me.workspaces[0];
  session.value = { key, me, workspaceId: workspace?.id };
}

export async function signIn(input: string): Promise<void> {
  const key = input.trim().replace(/^bearer\s+|^"|",?$/gi, '');
  // `fetch` throws on such a header value, which would be reported as a network error.
  if (/[^ -~]/.test(key)) throw new ApiError('unauthorized', 'That is not a key.');
  const me = await fetchPrincipal(key);
  queryClient.clear();
  saveKey(key);
  signOutReason.value = undefined;
  setSession(key, me);
}

export function signOut(reason?: string): void {
  saveKey(null);
  signOutReason.value = reason;
  session.value = undefined;
}

/** Signs out if `error` is a 401 for the key that is still in use. */
export function signOutIfRejected(key: string, error: ApiError): void {
  if (error.code === 'unauthorized' && key === session.peek()?.key)
    signOut('This key was revoked or has expired.');
}

/** Keeps the session's scopes and workspaces current, and ends it when its key stops working. */
export function usePrincipalRefresh(key: string): void {
  async function refreshPrincipal(): Promise<null> {
    try {
      const me = await fetchPrincipal(key);
      if (key === session.peek()?.key) setSession(key, me);
    } catch (error) {
      signOutIfRejected(key, error as ApiError);
    }
    return null;
  }
  usePolling('principal', refreshPrincipal, () => PRINCIPAL_POLL_MS);
}

export function selectWorkspace(workspaceId: string): void {
  writeStorage('sessionStorage', 'workspace', workspaceId);
  session.value &&= { ...session.value, workspaceId };
}

export function hasScope(scope: Scope): boolean {
  return session.value?.me.scopes.includes(scope) ?? false;
}

export function createAuthHeaders(key: string): Record<string, string> {
  return { authorization: `Bearer ${key}` };
}
