import type { Scope } from '../../../../src/common/scopes.js';

export const SCOPE_DESCRIPTIONS: Record<Scope, string> = {
  operator: 'Manage fleets, workspaces and every key.',
  'metrics:read': 'Read metrics, fleets and usage.',
  'sessions:write': 'Ask for seats, with webhooks and priorities, and end sessions.',
  'session:connect': 'Ask for a seat and wait for it.',
  'session:own': 'Read, keep alive and end one session.',
  'webhooks:manage': 'Manage webhook endpoints, and read and replay their deliveries.',
  'queues:manage': 'Create, change and delete walk-in queues.',
  'queues:call': 'See the line, and call, put back and remove people.',
  'queues:join': 'Add people to a walk-in queue.',
  'keys:manage': 'Create and revoke the workspace’s keys.',
  fleet: 'Manage one fleet’s pods and sessions.',
};
