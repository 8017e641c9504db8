import { session } from './session.js';

export const ACCOUNTS_PATH = 'api/v1/admin/accounts';
export const ISSUERS_PATH = 'api/v1/admin/issuers';
export const FLEETS_PATH = 'api/v1/admin/fleets';
export const WORKSPACES_PATH = 'api/v1/admin/workspaces';
export const ADMIN_KEYS_PATH = 'api/v1/admin/keys';
export const WORKSPACE_KEYS_PATH = 'api/v1/keys';
export const ENDPOINTS_PATH = 'api/v1/webhook-endpoints';
export const QUEUES_PATH = 'v1/queues';
export const OWN_WORKSPACE_PATH = 'api/v1/workspace';
export const PORTAL_SESSIONS_PATH = 'api/v1/portal-sessions';

/** The path of a workspace's route, or of its `admin/` form for an operator's key. */
export function getTenantPath(route: string): string {
  return `api/v1/${session.value?.me.kind === 'operator' ? 'admin/' : ''}${route}`;
}
