const RECOVERY = { since: '2027-01-01T00:00:00Z' };

/**
 * The request body that `/docs` prefills, by operation id. Without one, Swagger UI would invent a
 * value for every optional field. An operation that is not listed gets `{}`. A value in angle
 * brackets is an id that the reader fills in, as for a path parameter: this document is public,
 * so it cannot hold an installation's ids, and no default may choose a tenant or a queue.
 */
export const REQUEST_EXAMPLES: Record<string, object> = {
  Accounts_create: { name: 'Acme' },
  Accounts_update: { name: 'Acme Inc.' },
  AdminKeys_create: { kind: 'operator', name: 'Prometheus', scopes: ['metrics:read'] },
  AdminKeys_update: { name: 'Backend' },
  BrowserSessions_create: { subject: 'user-42' },
  WorkspaceKeys_create: { kind: 'publishable', name: 'Website' },
  WorkspaceKeys_update: { name: 'Website' },
  Workspaces_create: { name: 'Acme' },
  Workspaces_update: { weight: 2 },
  Fleets_create: { name: 'Avatars' },
  Fleets_update: { max_session_s: 900 },
  Lookup_updateTicket: { priority: 0 },
  AdminLookup_updateTicket: { priority: 0 },
  Pods_put: { seats: 4 },
  Endpoints_create: { url: 'https://example.com/webhooks', events: ['queue.*'] },
  Endpoints_update: { events: ['*'] },
  Endpoints_rotateSecret: { overlap_s: 3600 },
  EndpointDeliveries_recover: RECOVERY,
  Queues_create: { name: 'Pharmacy', self_join: true },
  Queues_update: { typical_service_s: 300 },
  Entries_join: { metadata: { reason: 'Prescription' } },
  Entries_requeue: { to: 'back' },
  Entries_complete: { outcome: 'served' },
  Entries_transfer: { queue_id: '<queue_id>' },
  Entries_dequeue: { counter: 'Desk 1' },
  QueueDeliveries_recover: RECOVERY,
  Issuers_create: {
    account_id: '<account_id>',
    issuer: 'urn:example:login',
    audience: 'your-client-id',
    jwks: {
      keys: [{ kty: 'OKP', crv: 'Ed25519', x: 'xC3rJWwSQ3n0USfBUqCkzJmY5qYXJ27DuE6-luY7Kb0' }],
    },
  },
  Issuers_update: { joins_per_minute: 120 },
};
