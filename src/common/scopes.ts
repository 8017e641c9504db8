/** The scopes that a key can be given. */
export const KEY_SCOPES = [
  'sessions:write',
  'session:connect',
  'webhooks:manage',
  'queues:manage',
  'queues:call',
  'queues:join',
  'keys:manage',
  'fleet',
  'operator',
  'metrics:read',
] as const;

/** `session:own` is granted only to a session's own token. */
export const SCOPES = [...KEY_SCOPES, 'session:own'] as const;

export type Scope = (typeof SCOPES)[number];

const IMPLIED_SCOPES: Partial<Record<Scope, Scope>> = {
  'sessions:write': 'session:connect',
  'queues:manage': 'queues:call',
};

/** Returns `scopes` plus the scopes that they imply. */
export function expandScopes(scopes: readonly Scope[]): ReadonlySet<Scope> {
  return new Set(scopes.flatMap((scope) => [scope, IMPLIED_SCOPES[scope] ?? scope]));
}

/** Returns the scopes in `required` that are not in `granted`. */
export function getMissingScopes(granted: ReadonlySet<Scope>, required: readonly Scope[]): Scope[] {
  return required.filter((scope) => !granted.has(scope));
}
